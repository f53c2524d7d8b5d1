"""Where a workspace's stat cache is kept. It only saves time: a lost or damaged one is made again."""

import os
import sys
import zlib
from array import array
from contextlib import suppress
from pathlib import Path

from geness.model.boundary.manifest import WIDTH
from geness.model.result import Refusal
from geness.store import home


def cache_path(runtime_folder: Path, root: Path) -> Path:
    # Its keys are the interpreter's own hashes.
    return cache_named(runtime_folder, root, str(sys.implementation.cache_tag))


def cache_named(runtime_folder: Path, root: Path, name: str) -> Path:
    """Returns the path of one of a workspace's caches."""
    return runtime_folder / "cache" / f"{zlib.crc32(os.fsencode(root)):08x}.v1.{name}"


def load_cache(path: Path) -> "tuple[array[int], bytes]":
    """Returns the cache's keys, and the packed content for each. Both are empty if the cache is lost or damaged."""
    keys = array("q")
    with suppress(OSError, EOFError, ValueError), path.open("rb") as file:
        count = os.fstat(file.fileno()).st_size // (keys.itemsize + WIDTH)
        keys.fromfile(file, count)
        packed = file.read(count * WIDTH)
        if file.read() == _checksum(keys, packed):
            return keys, packed
    return array("q"), b""


def is_damaged(path: Path) -> bool:
    return path.is_file() and not load_cache(path)[0] and path.read_bytes() != _checksum(array("q"), b"")


def save_cache(path: Path, keys: "array[int]", packed: bytes) -> None:
    with suppress(OSError, Refusal):
        home.write(path, b"".join([keys, packed, _checksum(keys, packed)]), durable=False)


def _checksum(keys: "array[int]", packed: bytes) -> bytes:
    return zlib.crc32(packed, zlib.crc32(keys)).to_bytes(4)
