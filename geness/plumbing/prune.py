"""Pruning what ended tasks keep in the home."""

import shutil
import time
from collections.abc import Iterator

from geness.model.task import Task
from geness.plumbing.clock import timestamp
from geness.plumbing.workspace import Workspace
from geness.store.locks import lock_folder


def tasks_past_retention(workspace: Workspace) -> Iterator[tuple[Task, int]]:
    """Each with the bytes that it keeps."""
    runtime = workspace.runtime
    cutoff = timestamp(max(time.time() - workspace.config.retention_days * 86_400, 0))
    for task in runtime.ended_tasks():
        folder = runtime.task_folder(task.id)
        if folder.is_dir() and runtime.events(task.id, 1)[0].at <= cutoff:
            yield task, sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def prune_task(workspace: Workspace, task: Task) -> None:
    """Its verdicts, approvals and history stay; its baseline and its checks' output go."""
    runtime = workspace.runtime
    with workspace.transaction():
        runtime.drop_trees(task.id)
    shutil.rmtree(lock_folder(runtime.folder, task.id), ignore_errors=True)
    shutil.rmtree(runtime.task_folder(task.id))
