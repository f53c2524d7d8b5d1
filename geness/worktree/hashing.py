"""Hashing the files that git names, behind a stat cache."""

import hashlib
import os
import stat
import threading
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from geness.model.boundary.manifest import ABSENT, BLOCK, WIDTH, pack, unpack

# A file can change again within its clock's tick, so the hash of one that just changed is not kept.
_SETTLED_NS = 2_000_000_000
_CHUNK = 1024 * 1024
# The key of a path that is gone, and one that matches no file.
_GONE, _NOT_KEPT = 0, 1
# With fewer files than this for each, another process costs more than it saves.
_FILES_FOR_A_CORE, _MOST_CORES = 10_000, 8


class Hasher:
    """Hashes files for one look at the tree.

    The cache is the last look: for each file in the order in which it was asked for, a key (a hash of its name, times,
    size, inode and mode) and its packed content.
    """

    def __init__(self, root: Path, cached_keys: "array[int]", cached_contents: bytes) -> None:
        self.keys = array("q")
        self._contents: list[bytes] = []
        self._cached_keys = cached_keys
        self._cached_contents = cached_contents
        self._root = f"{root}/"
        self._settled_before = time.time_ns() - _SETTLED_NS
        self._is_real_folder = {"": True}

    def contents(self, paths: Iterable[str], folders: list[str] | None = None) -> dict[str, str]:
        """Returns the content hash of each path, and leaves out those that are ABSENT."""
        paths = list(paths)
        packed = self.packed(paths, folders)
        return {path: content for at, path in enumerate(paths) if (content := unpack(packed, at))}

    def packed(self, paths: Sequence[str], folders: list[str] | None = None) -> bytes:
        """Returns the content hashes of the paths, packed in their order.

        A path is ABSENT if it is missing, is neither file nor link, or lies under a linked folder. Paths that turn out
        to be folders are appended to `folders`.
        """
        keys, cached = _on_all_cores(self._present_keys, paths), memoryview(self._cached_contents)
        pieces: list[bytes | memoryview] = []
        for start in range(0, len(paths), BLOCK):
            block, at = keys[start : start + BLOCK], len(self.keys)
            if block == self._cached_keys[at : at + len(block)]:
                pieces.append(cached[at * WIDTH : (at + len(block)) * WIDTH])
                self.keys += block
            else:
                pairs = zip(paths[start : start + BLOCK], block, strict=True)
                pieces.append(b"".join([pack(self._content(path, key, folders)) for path, key in pairs]))
        self._contents.append(b"".join(pieces))
        return self._contents[-1]

    def contents_to_cache(self) -> bytes | None:
        """Returns the packed contents that go with `keys`, or None where the cache has them all already."""
        return None if self.keys == self._cached_keys[: len(self.keys)] else b"".join(self._contents)

    def _present_keys(self, paths: Sequence[str]) -> "array[int]":
        keys = array("q")
        folder, is_real = "", True
        root = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            # This loop runs once for each file of the tree, so it calls as little as it can.
            for path in paths:
                if (parent := path.rpartition("/")[0]) != folder:
                    folder, is_real = parent, self._is_real(parent)
                name = path.encode("utf-8", "surrogateescape")
                try:
                    now = os.lstat(name, dir_fd=root)
                    key = hash((crc32(name), now.st_mtime_ns, now.st_ctime_ns, now.st_size, now.st_ino, now.st_mode))
                except (FileNotFoundError, NotADirectoryError, PermissionError):
                    key = _GONE
                keys.append(key if is_real else _GONE)
        finally:
            os.close(root)
        return keys

    @cached_property
    def _cached_positions(self) -> dict[int, int]:
        return dict(zip(self._cached_keys, range(len(self._cached_keys)), strict=True))

    def _content(self, path: str, key: int, folders: list[str] | None) -> str:
        at = len(self.keys)
        self.keys.append(key)
        if key == _GONE:
            return ABSENT
        if at < len(self._cached_keys) and self._cached_keys[at] == key:
            return unpack(self._cached_contents, at)
        if key in self._cached_positions:
            return unpack(self._cached_contents, self._cached_positions[key])
        self.keys[at] = _NOT_KEPT
        try:
            status = os.lstat(self._root + path)
        except OSError:
            return ABSENT
        content = self._hash(path, status)
        # A file that changed since its key was taken has a new ctime, so it is not kept either.
        if content and status.st_ctime_ns < self._settled_before:
            self.keys[at] = key
        if folders is not None and stat.S_ISDIR(status.st_mode):
            folders.append(path)
        return content

    def _is_real(self, folder: str) -> bool:
        if folder not in self._is_real_folder:
            parent_is_real = self._is_real(folder.rpartition("/")[0])
            self._is_real_folder[folder] = parent_is_real and not os.path.islink(self._root + folder)
        return self._is_real_folder[folder]

    def _hash(self, path: str, status: os.stat_result) -> str:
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
        return ABSENT


def _on_all_cores(keys_of: Callable[[Sequence[str]], "array[int]"], paths: Sequence[str]) -> "array[int]":
    """Returns the keys of the paths. A large tree is shared out to forks, since threads would only take turns."""
    cores = min(os.cpu_count() or 1, _MOST_CORES, len(paths) // _FILES_FOR_A_CORE)
    # A fork is safe only where no other thread may hold a lock.
    if cores < 2 or threading.active_count() > 1:
        return keys_of(paths)
    size = -(-len(paths) // cores)
    own, *others = (paths[start : start + size] for start in range(0, len(paths), size))
    with ExitStack() as held:
        pipes = [held.enter_context(_forked(partial(keys_of, share))) for share in others]
        keys = keys_of(own)
        for share, pipe in zip(others, pipes, strict=True):
            sent = pipe.read()
            keys += array("q", sent) if len(sent) == len(share) * keys.itemsize else keys_of(share)
    return keys


@contextmanager
def _forked(work: Callable[[], "array[int]"]) -> Iterator[BinaryIO]:
    """Gives a pipe with what a fork made. It is empty if the fork could not start, or failed."""
    reading, writing = os.pipe()
    child = None
    with suppress(OSError):
        child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(work())
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as given:
            yield given
    finally:
        if child:
            os.waitpid(child, 0)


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
