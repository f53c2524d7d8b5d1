"""The last comparison of a task's tests. It only saves time: a lost or damaged one is made again."""

import json
from contextlib import suppress
from pathlib import Path

from geness.model.result import Refusal
from geness.model.testguard.changes import Change, Comparison
from geness.store import home
from geness.store.sealed import sealed, unsealed

_FORMAT = "geness.comparison/1"


def comparison_path(task_folder: Path) -> Path:
    return task_folder / "comparison"


def load_comparison(task_folder: Path, key: str) -> Comparison | None:
    try:
        stored_key, (changes, *others) = json.loads(unsealed(_FORMAT, comparison_path(task_folder).read_bytes()) or b"")
        return Comparison([Change(*change) for change in changes], *others) if stored_key == key else None
    except (OSError, ValueError, TypeError):
        return None


def save_comparison(task_folder: Path, key: str, comparison: Comparison) -> None:
    with suppress(OSError, Refusal):
        home.write(comparison_path(task_folder), sealed(_FORMAT, json.dumps([key, comparison]).encode()), durable=False)
