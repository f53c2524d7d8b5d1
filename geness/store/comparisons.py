"""The last comparison of a task's tests, and the last shortcuts found. A lost or damaged one is made again."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import astuple

from geness.model.result import Refusal
from geness.model.shortcuts.signs import Sign, Signs
from geness.model.testguard.changes import Change, Comparison, Rewrite
from geness.store import home
from geness.store.sealed import sealed, unsealed

_FORMAT = "geness.comparison/2"


def comparison_path(task_folder: Path) -> Path:
    return task_folder / "comparison"


def load_comparison(task_folder: Path, key: str) -> Comparison | None:
    try:
        rewrites, changes, *others = _load(comparison_path(task_folder), key)
        read = (Change(*change) for change in changes)
        return Comparison([Rewrite(*change) if change.key in rewrites else change for change in read], *others)
    except (OSError, ValueError, TypeError):
        return None


def save_comparison(task_folder: Path, key: str, comparison: Comparison) -> None:
    _save(comparison_path(task_folder), key, [comparison.rewrites, *comparison])


def load_signs(task_folder: Path, basis: str) -> Signs | None:
    try:
        return Signs(basis, tuple(Sign(*sign) for sign in _load(task_folder / "signs", basis)))
    except (OSError, ValueError, TypeError):
        return None


def save_signs(task_folder: Path, signs: Signs) -> None:
    _save(task_folder / "signs", signs.basis, list(map(astuple, signs.found)))


def _load(path: Path, key: str) -> Any:
    """Returns what is stored under this key, or None."""
    stored_key, body = json.loads(unsealed(_FORMAT, path.read_bytes()) or b"")
    return body if stored_key == key else None


def _save(path: Path, key: str, body: object) -> None:
    with suppress(OSError, Refusal):
        home.write(path, sealed(_FORMAT, json.dumps([key, body]).encode()), durable=False)
