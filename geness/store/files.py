"""Reading within the limits, and replacing a file so that a crash leaves the old one or the new."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from geness.model import limits
from geness.model.formats.text import Text, decode

_STAGED = f".*.{'[0-9a-f]' * 8}.swp"


def read_text(path: Path, source: str) -> Text:
    with path.open("rb") as file:
        return decode(file.read(limits.DOCUMENT_BYTES + 1), source)


@contextmanager
def staged(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yields a temporary path beside `path`, at which to make its next content. Anything left there is removed."""
    # The name ends like an editor's swap file, so one that a crash leaves is not part of any tree.
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.swp")
    with _locked(path.parent, fcntl.LOCK_SH):
        try:
            yield temporary
        finally:
            with suppress(OSError):
                temporary.unlink()
    if durable:
        sync_folder(path.parent)


def replace(path: Path, content: bytes, *, durable: bool = True, mode: int = 0o666) -> None:
    with staged(path, durable=durable) as temporary:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(content)
            if durable:
                file.flush()
                sync(file.fileno())
        temporary.replace(path)


def holds(path: Path, content: bytes) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(len(content) + 1) == content
    return False


def replace_if_changed(path: Path, content: bytes, *, durable: bool = True) -> bool:
    if holds(path, content):
        return False
    replace(path, content, durable=durable)
    return True


def sync(descriptor: int) -> None:
    """Waits until the file would outlast a power cut. On macOS, `fsync` leaves it in the drive's own cache."""
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        # Some file systems, such as network ones, do not have it.
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Syncs a folder, so that a new name in it outlasts a power cut, as the commit that cites the name will.

    Not every file system can do that, so errors are ignored.
    """
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def remove_leftovers(folder: Path) -> None:
    """Removes the staged files that killed commands left. It does nothing while a live writer has the folder's lock."""
    with suppress(OSError):
        if leftovers := list(folder.glob(_STAGED)):
            with _locked(folder, fcntl.LOCK_EX) as is_idle:
                for leftover in leftovers if is_idle else ():
                    leftover.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path, kind: int) -> Iterator[bool]:
    """Tries to lock the folder, and yields whether it could.

    It never waits, since this same process may have the folder locked for another purpose.
    """
    with ExitStack() as held:
        is_locked = False
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            is_locked = True
        yield is_locked
