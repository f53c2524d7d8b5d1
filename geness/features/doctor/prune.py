"""Pruning what ended tasks keep in the home."""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from geness.engine.memory.lookup import all_lessons
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.memory.learning import cited_evidence, evidence_ref
from geness.model.task import Task
from geness.store import tool_caches
from geness.store.evidence import evidence_folder
from geness.store.files import remove_leftovers
from geness.store.locks import lock_folder

_DAY = 86_400


class Prunable(NamedTuple):
    task: Task
    files: list[Path]
    size: int


def tasks_past_retention(workspace: Workspace) -> Iterator[Prunable]:
    """Yields each ended task that is past retention, with its files that no lesson cites.

    Damaged memory is a hold, since nobody can then tell which files those are.
    """
    runtime = workspace.runtime
    cited = cited_evidence(all_lessons(workspace))
    cutoff = timestamp(max(time.time() - workspace.config.retention_days * _DAY, 0))
    for task in runtime.ended_tasks():
        folder = runtime.task_folder(task.id)
        if folder.is_dir() and runtime.events(task.id, 1)[0].at <= cutoff:
            files = [
                file
                for file in folder.rglob("*")
                if file.is_file()
                and not (file.parent == evidence_folder(folder) and evidence_ref(task.id, file.stem) in cited)
            ]
            if files:
                yield Prunable(task, files, sum(file.stat().st_size for file in files))


def prune_leftovers(workspace: Workspace) -> None:
    """Removes what killed commands left: staged files, and the baseline of a task that was never recorded."""
    runtime, project_id = workspace.runtime, workspace.project.project_id
    recorded = set(runtime.task_ids())
    for folder in runtime.folder.glob("tasks/*"):
        # One with evidence was recorded once, and a younger one may be about to be.
        is_old = folder.stat().st_mtime < time.time() - _DAY
        if (
            folder.name not in recorded
            and is_old
            and runtime.database.path.exists()
            and not evidence_folder(folder).exists()
        ):
            shutil.rmtree(folder)
    for folder in (*runtime.folder.glob("**/"), workspace.home / "guards", workspace.home / "memory" / project_id):
        remove_leftovers(folder)


def prune_caches(workspace: Workspace, *, dry_run: bool) -> int:
    """Empties the tool caches of confined checks, and returns how many bytes that frees."""
    return tool_caches.prune(tool_caches.caches_folder(workspace.home, workspace.project.project_id), dry_run=dry_run)


def prune_task(workspace: Workspace, prunable: Prunable) -> None:
    """Removes a task's baseline and its checks' output. Its verdicts, approvals and history stay."""
    runtime, task = workspace.runtime, prunable.task
    with workspace.transaction():
        runtime.drop_trees(task.id)
    shutil.rmtree(lock_folder(runtime.folder, task.id), ignore_errors=True)
    for file in prunable.files:
        file.unlink(missing_ok=True)
    folder = runtime.task_folder(task.id)
    for path in sorted([folder, *folder.rglob("*")], reverse=True):
        with suppress(OSError):
            path.rmdir()
