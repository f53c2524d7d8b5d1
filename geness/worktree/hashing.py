"""Hashing the files that git names, behind a stat cache."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

from geness.model.tree import StatCache

# A file can change again within its clock's tick, so the hash of one that just changed is not kept.
_SETTLED_NS = 2_000_000_000
_CHUNK = 1024 * 1024


class Hasher:
    """For one look at the tree."""

    def __init__(self, root: Path, cache: StatCache) -> None:
        self.cache = cache
        self.cache_changed = False
        self._root = f"{root}/"
        self._settled_before = time.time_ns() - _SETTLED_NS
        self._is_real_folder = {"": True}

    def contents(self, paths: Iterable[str], folders: list[str] | None = None) -> dict[str, str]:
        """Skips what is missing, is neither file nor link, or lies under a linked folder.

        Paths that turn out to be folders are appended to `folders`.
        """
        found: dict[str, str] = {}
        cached, real_folders, lstat = self.cache.get, self._is_real_folder, os.lstat
        root = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            # This loop runs once for each file of the tree, so it calls as little as it can.
            for path in paths:
                folder = path.rpartition("/")[0]
                if not (real_folders.get(folder) or self._is_real(folder)):
                    continue
                try:
                    status = lstat(path, dir_fd=root)
                except (FileNotFoundError, NotADirectoryError, PermissionError):
                    continue
                signature = (
                    status.st_mtime_ns,
                    status.st_ctime_ns,
                    status.st_size,
                    status.st_ino,
                    status.st_mode,
                )
                known = cached(path)
                if known and known[0] == signature:
                    found[path] = known[1]
                elif content := self._hash(path, status):
                    found[path] = content
                    if status.st_ctime_ns < self._settled_before:
                        self.cache[path] = (signature, content)
                        self.cache_changed = True
                elif folders is not None and stat.S_ISDIR(status.st_mode):
                    folders.append(path)
        finally:
            os.close(root)
        return found

    def _is_real(self, folder: str) -> bool:
        if folder not in self._is_real_folder:
            parent_is_real = self._is_real(folder.rpartition("/")[0])
            self._is_real_folder[folder] = parent_is_real and not os.path.islink(self._root + folder)
        return self._is_real_folder[folder]

    def _hash(self, path: str, status: os.stat_result) -> str | None:
        try:
            if stat.S_ISLNK(status.st_mode):
                return content_of("l", os.fsencode(os.readlink(self._root + path)))
            if stat.S_ISREG(status.st_mode):
                return ("x" if status.st_mode & stat.S_IXUSR else "f") + file_sha256(self._root + path)
        except FileNotFoundError:
            pass
        except PermissionError:
            # What cannot be read can still be seen to change.
            return content_of("u", f"{status.st_ctime_ns} {status.st_size}".encode())
        return None


def content_of(kind: str, content: bytes) -> str:
    return kind + hashlib.sha256(content).hexdigest()


def file_sha256(path: str | Path) -> str:
    digest = hashlib.sha256()
    file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        while chunk := os.read(file, _CHUNK):
            digest.update(chunk)
    finally:
        os.close(file)
    return digest.hexdigest()
