"""`events.jsonl`, the authority for every lesson that earned its place. Callers hold the memory's lock."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from geness.model.codes import Code
from geness.model.formats.text import unmarked
from geness.model.memory.events import LessonEvent, event_in_line, line_of
from geness.model.result import Refusal
from geness.store import files


class Log(NamedTuple):
    # Each sound event, with its line.
    lines: list[tuple[LessonEvent, str]]
    # What is wrong with each of the other lines.
    damage: list[str]
    # The start of a last line that a crash cut short.
    torn: bytes


def stamp(path: Path) -> str:
    """Returns a text that changes whenever the file does."""
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def read(path: Path) -> Log:
    *whole, last = unmarked(path.read_bytes()).split(b"\n")
    torn = last if _is_torn(last) else b""
    log = Log([], [], torn)
    for number, raw in enumerate(whole if torn else [*whole, last], 1):
        try:
            if line := raw.decode().strip():
                log.lines.append((event_in_line(line, path.name, number), line))
        except UnicodeDecodeError:
            log.damage.append(f"{path.name}, line {number}: this is not UTF-8.")
        except Refusal as refused:
            reason = refused.result.reasons[0]
            if reason.code is Code.FORMAT_TOO_NEW:
                raise
            log.damage.append(reason.message)
    return log


def append(path: Path, events: Sequence[LessonEvent]) -> None:
    is_new = not path.exists()
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "a+b") as file:
        size = os.fstat(file.fileno()).st_size
        if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
            # A reader that had no room leaves a torn line, and with another after it, it would be damage.
            if torn := read(path).torn:
                cut_torn_line(path, torn)
            else:
                file.write(b"\n")
        file.write("".join(f"{line_of(event)}\n" for event in events).encode())
        file.flush()
        files.sync(file.fileno())
    if is_new:
        files.sync_folder(path.parent)


def cut_torn_line(path: Path, torn: bytes) -> None:
    with open(os.open(path.with_suffix(".torn"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as kept:
        kept.write(torn + b"\n")
    os.truncate(path, path.stat().st_size - len(torn))


def _is_torn(last: bytes) -> bool:
    """Whether the log's last line is one that a crash cut short.

    Only the beginning of an event counts. A power cut may have padded it with zeros.
    """
    if not last or not re.match(rb'\{\s*(?:"|\0*\Z)|\0+\Z', last):
        return False
    try:
        json.JSONDecoder().raw_decode(last.decode(errors="replace"))
    except (ValueError, RecursionError):
        return True
    return False
