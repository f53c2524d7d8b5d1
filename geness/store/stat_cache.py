"""Where a workspace's stat cache is kept. It only saves time: a lost or damaged one is made again."""

import marshal
import os
import zlib
from contextlib import suppress
from pathlib import Path

from geness.model.result import Refusal
from geness.model.tree import StatCache
from geness.store import home


def cache_path(runtime_folder: Path, root: Path) -> Path:
    return runtime_folder / "cache" / f"{zlib.crc32(os.fsencode(root)):08x}.v1.{marshal.version}"


def load_cache(path: Path) -> StatCache:
    with suppress(OSError, EOFError, ValueError):
        content = memoryview(path.read_bytes())
        if content[:4] == zlib.crc32(content[4:]).to_bytes(4):
            cache: StatCache = marshal.loads(content[4:])
            return cache
    return {}


def save_cache(path: Path, cache: StatCache) -> None:
    content = marshal.dumps(cache)
    with suppress(OSError, Refusal):
        home.write(path, zlib.crc32(content).to_bytes(4) + content, durable=False)
