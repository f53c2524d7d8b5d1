"""Reads the user's settings from GENESS_HOME, and writes files there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geness.model.codes import Code
from geness.model.config import Config
from geness.model.formats.readers import read_config
from geness.model.result import Refusal, refusal
from geness.model.wording import phrase
from geness.store import files

_FORBIDDEN = (errno.EROFS, errno.EACCES, errno.EPERM)


def load_config(home: Path) -> Config:
    path = home / "config.toml"
    return read_config(files.read_text(path, str(path))) if path.exists() else Config()


def read_only(place: Path) -> Refusal:
    message = phrase(
        "Geness cannot write its state in {place}. In an agent's sandbox, run `geness` as a plain command "
        "on its own, with no `cd`, pipe, redirect or odd quoting; if that fails too, the user must run "
        "`geness setup --host`. Anywhere else, make GENESS_HOME writable.",
        place=place,
    )
    return refusal(Code.HOME_READ_ONLY, str(place), message)


def is_read_only(path: Path) -> bool:
    """Whether writing at this path is forbidden.

    It tries a write, because what a sandbox forbids can look writable to `os.access`.
    """
    try:
        with files.staged(path, durable=False) as temporary:
            temporary.touch(mode=0o600)
    except OSError as error:
        return error.errno in _FORBIDDEN
    return path.exists() and not os.access(path, os.R_OK | os.W_OK)


def make_folder(folder: Path) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.is_dir()]):
        missing.mkdir(mode=0o700, exist_ok=True)
        files.sync_folder(missing.parent)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Makes a folder in the home, for its owner only, and turns a forbidden write in the block into a refusal."""
    try:
        make_folder(folder)
        yield
    except OSError as error:
        if error.errno in _FORBIDDEN:
            raise read_only(folder) from error
        raise


def write(path: Path, content: bytes, *, durable: bool = True) -> None:
    with writing_in(path.parent):
        files.replace(path, content, durable=durable, mode=0o600)
