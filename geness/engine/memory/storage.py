"""`memory/` of one project: the log and its index, kept in step under one lock."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeVar

from geness.engine.memory import log as memory_log
from geness.engine.memory.index import Index
from geness.model.codes import Code
from geness.model.memory.events import LessonEvent, line_of
from geness.model.result import Next, Reason, Refusal, refusal
from geness.store import home

T = TypeVar("T")
State = Literal["UNINITIALIZED", "EMPTY", "AVAILABLE", "UNAVAILABLE"]
REPAIR = Next("user", "geness lesson repair", "It keeps a copy of the damaged log, and every sound line.")


class Memory:
    def __init__(self, folder: Path, notify: Callable[[Reason], None]) -> None:
        self.log = folder / "events.jsonl"
        self.index_path = folder / "index.sqlite"
        self._notify = notify
        self._index: Index | None = None
        self._is_locked = False

    def state(self) -> State:
        """Returns the state of memory. It raises a refusal instead of returning `UNAVAILABLE`."""
        return "AVAILABLE" if self.ask(Index.has_events) else "EMPTY" if self._exists() else "UNINITIALIZED"

    def ask(self, question: Callable[[Index], T]) -> T:
        try:
            return question(self._current_index())
        except (sqlite3.Error, ValueError, Refusal):
            # An index that opened may still be damaged further in.
            if self._index is None:
                raise
            return question(self._rebuild())

    def events(self) -> list[LessonEvent]:
        """Returns all events, read from the log itself and not from the index."""
        return [event for event, _ in self._read()]

    def append(self, events: Sequence[LessonEvent]) -> None:
        """Appends to the log those of the events that it does not have yet."""
        if new := self.ask(lambda index: [event for event in events if not index.holds(event.event_id)]):
            with home.writing_in(self.log.parent):
                memory_log.append(self.log, new)
            # An index that falls behind is built anew by whoever needs it next.
            with suppress(sqlite3.Error, Refusal):
                self._current_index().add(new, memory_log.stamp(self.log))
            self.close()

    def repair(self, copies: Sequence[LessonEvent], suffix: str) -> tuple[Path | None, list[str], int]:
        """Rewrites the log without its damaged lines and with the `copies` that it lacks, and rebuilds the index.

        Returns where the damaged log was kept, what was wrong with it, and how many of the copies it lacked.
        """
        log = memory_log.read(self.log) if self._exists() else memory_log.Log([], [], b"")
        present = {event.event_id for event, _ in log.lines}
        restored = [line_of(event) for event in copies if event.event_id not in present]
        kept = self.log.with_name(f"events.damaged-{suffix}.jsonl") if log.damage or log.torn else None
        if kept:
            home.write(kept, self.log.read_bytes())
        if kept or restored:
            lines = (*(line for _, line in log.lines), *restored)
            home.write(self.log, "".join(f"{line}\n" for line in lines).encode())
        self._rebuild()
        return kept, log.damage, len(restored)

    def has_damaged_index(self) -> bool:
        """Whether the stored index cannot be read, or differs from the log that it was made from.

        An index that is missing or behind the log is not damaged: whoever needs it next builds it.
        """
        if not (self._exists() and self.index_path.is_file()):
            return False
        lines = self._read()
        try:
            with closing(sqlite3.connect(self.index_path)) as connection:
                connection.execute("SELECT stamp FROM source").fetchall()
            stored = Index.open(self.index_path, memory_log.stamp(self.log))
            if stored is None:
                return False
            with closing(stored), closing(Index.build(lines, "")) as sound:
                return not stored.is_like(sound)
        except (sqlite3.Error, ValueError):
            return True

    def rebuild_index(self) -> None:
        with home.writing_in(self.log.parent):
            self.index_path.unlink(missing_ok=True)
        self._rebuild()

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    def _exists(self) -> bool:
        # With no folder there was nothing to lock, so a log that has appeared since is another command's to finish.
        return self._is_locked and os.path.lexists(self.log)

    def _current_index(self) -> Index:
        if self._index is None and self._exists():
            with suppress(OSError, sqlite3.Error):
                self._index = Index.open(self.index_path, memory_log.stamp(self.log))
        return self._index or self._rebuild()

    def _rebuild(self) -> Index:
        self.close()
        lines = self._read()
        if not self._exists():
            self._index = Index.build(lines, "")
            return self._index
        stamp = memory_log.stamp(self.log)
        self._index = Index.build(lines, stamp)
        with suppress(OSError, sqlite3.Error, Refusal):
            self._index.save(self.index_path)
            if saved := Index.open(self.index_path, stamp):
                self._index.close()
                self._index = saved
        return self._index

    def _read(self) -> list[tuple[LessonEvent, str]]:
        if not self._exists():
            return []
        try:
            log = memory_log.read(self.log)
        except OSError as error:
            raise _unreadable(self.log, error) from error
        if log.damage:
            message = (
                f"The project's memory is damaged, and was left as it is. {log.damage[0]} "
                f"Or run `{REPAIR.run}`, which keeps a copy and every sound line."
            )
            raise refusal(Code.MEMORY_UNAVAILABLE, str(self.log), message, REPAIR)
        if log.torn:
            with suppress(OSError):
                memory_log.cut_torn_line(self.log, log.torn)
            message = "A crash had cut the last line of the memory log short. It was left out; the rest is sound."
            self._notify(Reason(Code.MEMORY_RECOVERED, str(self.log), message))
        return log.lines


@contextmanager
def opened(folder: Path, notify: Callable[[Reason], None], *, create: bool = False) -> Iterator[Memory]:
    """Yields the memory in this folder, under an exclusive lock.

    The lock is on the folder itself, so a reader in a sandbox can take it too. A lock file would have to be written.
    """
    memory = Memory(folder, notify)
    with ExitStack() as held:
        if create:
            with home.writing_in(folder):
                pass
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            memory._is_locked = True
        except FileNotFoundError:
            pass
        except OSError as error:
            raise _unreadable(folder, error) from error
        held.callback(memory.close)
        yield memory


def _unreadable(path: Path, error: OSError) -> Refusal:
    fix = f"Make {path} readable, or move it aside."
    message = f"The project's memory cannot be read ({error.strerror}). {fix}"
    return refusal(Code.MEMORY_UNAVAILABLE, str(path), message, Next("user", "geness doctor", fix))
