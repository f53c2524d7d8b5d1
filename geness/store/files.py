"""Reading within the limits, and replacing a file so that a crash leaves the old one or the new."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from geness.model import limits
from geness.model.formats.text import Text, decode


def read_text(path: Path, source: str) -> Text:
    with path.open("rb") as file:
        return decode(file.read(limits.DOCUMENT_BYTES + 1), source)


def replace(path: Path, content: bytes, *, durable: bool = True, mode: int = 0o666) -> None:
    # The name ends like an editor's swap file, so one that a crash leaves is not part of any tree.
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.swp")
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def replace_if_changed(path: Path, content: bytes, *, durable: bool = True) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        if file.read(len(content) + 1) == content:
            return False
    replace(path, content, durable=durable)
    return True
