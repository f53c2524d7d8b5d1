"""The folder in which the tools of a project's confined checks keep their caches. It is always safe to delete."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from geness.store import home


def caches_folder(geness_home: Path, project_id: str) -> Path:
    return geness_home / "caches" / project_id


@contextmanager
def using(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps `prune` from deleting it while the block runs."""
    with home.writing_in(folder.parent):
        lock = _lock_of(folder).open("a")
    with lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        home.make_folder(folder)
        yield


def prune(folder: Path, *, dry_run: bool) -> int:
    """Deletes the folder, and returns how many bytes that frees. With `dry_run`, it only counts them.

    It leaves the folder alone while a check uses it, and follows no link.
    """
    if folder.is_symlink() or not folder.is_dir():
        return 0
    with _lock_of(folder).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return 0
        size = 0
        for above, folders, files in os.walk(folder):
            for path in (f"{above}/{name}" for name in (*folders, *files)):
                with suppress(OSError):
                    if not stat.S_ISDIR((found := os.lstat(path)).st_mode):
                        size += found.st_size
                    elif not dry_run:
                        # Go leaves its modules read-only.
                        os.chmod(path, stat.S_IRWXU)
        if not dry_run:
            shutil.rmtree(folder)
    return size


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")
