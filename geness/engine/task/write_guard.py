"""A workspace's write guard: what the write rule knows of its task, and the copy of that which the hooks read."""

import os
from pathlib import Path

from geness.engine.task.away import moved_by_git
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.boundary.write_rule import Guard
from geness.model.codes import Code
from geness.model.holds.documents import DOCUMENTS, document_reasons
from geness.model.lifecycle import State
from geness.model.task import Task
from geness.store import guards, home
from geness.store.documents import read_written


def guarded_task(workspace: Workspace) -> Task | None:
    """Returns the task by which the hooks judge writes, or None.

    That is the active task, or the latest one if an agent paused it and the user has not spoken since. A completed task
    restricts nobody, but is returned while its `revise` card waits, so that a chat shows the card.
    """
    task = workspace.runtime.default_task(workspace.id)
    if task is None or task.state in lifecycle.ACTIVE or workspace.runtime.awaits_revision(task):
        return task
    return task if task.state is State.PAUSED and task.paused_by else None


def guard_of(workspace: Workspace, task: Task) -> Guard:
    # Whether git is busy is asked at each write, since the hooks' copy of the guard would outlast that.
    written = moved_by_git(workspace, task) or read_written(workspace.root, task)
    changed = next(document_reasons(task, written), None) if task.state in lifecycle.APPROVED else None
    shut_by = changed and (changed.code, changed.message)
    if changed and changed.code not in DOCUMENTS.codes:
        # A document that no longer parses is a changed one, as far as the guard is concerned.
        shut_by = Code.CONTRACT_CHANGED if written.contract_problems else Code.PLAN_CHANGED, changed.message
    if task.is_renewing and not shut_by:
        shut_by = Code.WRONG_STATE, "The task's record is being renewed. To change code, run `geness revise` first."
    is_working = task.state in lifecycle.WORKING and not changed
    return Guard(
        state=task.state,
        folder=task.folder,
        holder=task.paused_by if task.state is State.PAUSED else workspace.runtime.lease(task.id).holder,
        allowed=task.contract.execution.allowed_scope,
        forbidden=task.contract.execution.forbidden_scope,
        set_aside=task.set_aside,
        effects=[effect for step in task.steps for effect in step.effects] if is_working else [],
        shut_by=shut_by or None,
    )


def list_workspace(workspace: Workspace) -> None:
    """Creates the workspace's guard file if it has none.

    Call it before the database commit that makes a task active, so that no crash leaves the task unguarded.
    """
    if not (path := guard_path(workspace)).exists():
        home.write(path, os.fsencode(workspace.root) + b"\n")


def unlist_removed(workspace: Workspace, task: Task) -> None:
    if task.state in lifecycle.ENDED:
        name = f"{workspace.project.project_id}.{workspace.runtime.workspace_of(task.id)}"
        (workspace.home / "guards" / name).unlink(missing_ok=True)


def write_guard(workspace: Workspace) -> Guard | None:
    runtime, path = workspace.runtime, guard_path(workspace)
    for listed in guards.list_guards(str(workspace.home)):
        # Left by a project or a database that this folder no longer has.
        if listed.root == str(workspace.root) and listed.path != str(path):
            Path(listed.path).unlink(missing_ok=True)
    if workspace.id is None:
        return None
    # The transaction keeps a slower process from removing the file of a newer task.
    with workspace.transaction():
        task = guarded_task(workspace)
        if task is None:
            path.unlink(missing_ok=True)
            return None
        # Taken before what is made from them, so a change in between only makes the copy stale.
        made_from = [runtime.database.commit_counter(), *guards.documents(str(workspace.root / task.folder))]
        guard = guard_of(workspace, task)
        renewed_at = runtime.lease(task.id).renewed_at
        renewal = [renewed_at, renewed_at + workspace.config.lease_grace_seconds / 3]
        content = guards.guard_file(str(workspace.root), guard, str(runtime.database.path), made_from, renewal)
        home.write(path, content, durable=False)
    return guard


def guard_path(workspace: Workspace) -> Path:
    return workspace.home / "guards" / f"{workspace.project.project_id}.{workspace.id}"
