"""Reading the folders of completed tasks, behind a cache. A lost or damaged cache is made again."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

import geness
from geness.model.guarantees.guarantee import DOCUMENTS, PastTask, past_task_from
from geness.model.result import Refusal
from geness.model.scope import TASKS_FOLDER
from geness.store import home
from geness.store.sealed import sealed, unsealed
from geness.store.stat_cache import cache_named

FOLDER_NAME = r"(?s).+--[0-9a-f]{8}"
# A file that changed this recently may change again within the same tick of its file system's clock.
_SETTLED_NANOSECONDS = 2 * 10**9


class Reading(NamedTuple):
    # None where it was never completed, or is damaged.
    task: PastTask | None
    damage: str = ""


class Notes:
    """A cache file in the home about a worktree's guarantees. Without a home, it reads as empty and is never saved."""

    def __init__(self, runtime_folder: Path, root: Path, name: str) -> None:
        self._path = cache_named(runtime_folder, root, name)
        self._format, self._home = f"geness.{name}/{geness.__version__}", runtime_folder.parent.parent

    def load(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return dict(json.loads(unsealed(self._format, self._path.read_bytes()) or b""))
        return {}

    def save(self, content: Mapping[str, object]) -> None:
        with suppress(OSError, Refusal):
            if self._home.is_dir():
                home.write(self._path, sealed(self._format, json.dumps(content).encode()), durable=False)


def read_folders(root: Path, cache: Notes, without: str = "") -> dict[str, Reading]:
    """Reads each task folder, from the cache if it is unchanged, and returns the readings by folder name.

    `without` is the id of a task to leave out.
    """
    tasks = f"{root}/{TASKS_FOLDER}"
    names = sorted(os.listdir(tasks)) if os.path.isdir(tasks) else []
    names = [name for name in names if re.fullmatch(FOLDER_NAME, name) and name[-8:] != without]
    known, settled, readings = cache.load() if names else {}, time.time_ns() - _SETTLED_NANOSECONDS, {}
    learnt = {}
    for name in names:
        stamps = _stamps(f"{tasks}/{name}")
        if name in known and known[name][0] == stamps:
            _, task, damage = known[name]
            readings[name] = Reading(task and past_task_from(task), damage)
        # A switch of branches may leave an empty folder behind.
        elif stamps:
            readings[name] = _read_folder(Path(tasks, name), stamps)
            if all(stamp[0] < settled for stamp in stamps.values()):
                learnt[name] = [stamps, *readings[name]]
    if learnt:
        cache.save({name: row for name, row in (known | learnt).items() if name in readings})
    return readings


def reading_of(name: str, documents: Mapping[str, bytes]) -> Reading:
    from geness.model.guarantees.reading import read_past_task

    try:
        return Reading(read_past_task(name, documents))
    except Refusal as refused:
        return Reading(None, refused.result.reasons[0].message)


def _read_folder(folder: Path, names: Mapping[str, object]) -> Reading:
    try:
        return reading_of(folder.name, {name: (folder / name).read_bytes() for name in names})
    except OSError as error:
        return Reading(None, f"It cannot be read ({error.strerror}).")


def _stamps(folder: str) -> dict[str, list[int]]:
    stamps = {}
    for name in DOCUMENTS:
        with suppress(OSError):
            # A link could lead to a file that the agent's sandbox keeps from it.
            if S_ISREG((status := os.lstat(f"{folder}/{name}")).st_mode):
                stamps[name] = [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]
    return stamps
