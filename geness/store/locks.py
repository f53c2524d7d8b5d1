"""The lock under which one session's commands on a task take turns."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from geness.store import home


def lock_folder(runtime_folder: Path, task_id: str) -> Path:
    return runtime_folder / "locks" / task_id


@contextmanager
def turn(runtime_folder: Path, task_id: str, caller: str, on_wait: Callable[[], None]) -> Iterator[None]:
    """Holds the lock that makes one session's commands on a task run one at a time.

    Other sessions are kept out by the lease instead, so a hung holder cannot delay its own takeover.
    """
    from filelock import FileLock, Timeout

    folder = lock_folder(runtime_folder, task_id)
    lock = FileLock(folder / hashlib.sha256(caller.encode("utf-8", "replace")).hexdigest()[:16], mode=0o600)
    with home.writing_in(folder):
        try:
            lock.acquire(timeout=2)
        except Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
