"""Stores each change to a task as a checkpoint with a line of history, in one transaction. There is no other way."""

from attrs import evolve

from geness.engine.task.write_guard import list_workspace
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Next, Refusal, refusal
from geness.model.task import Event, Task


def record(workspace: Workspace, task: Task, kind: str, summary: str, operation: str | None = None) -> Task:
    """Stores `task`, an evolved copy of the current one, with its change counter raised, and returns what it stored."""
    runtime = workspace.runtime
    with workspace.transaction():
        if task.revision:
            require_tenure(workspace, task)
            if (current := runtime.task(task.id).revision) != task.revision:
                raise stale_revision(task.revision, current)
        task = evolve(task, revision=task.revision + 1)
        note_event(workspace, task, kind, summary, operation)
        removed = workspace.removed_root and runtime.workspace_of(task.id)
        runtime.save_task(removed or runtime.claim_workspace(workspace.root), task)
        if task.state in lifecycle.ACTIVE:
            list_workspace(workspace)
        else:
            runtime.save_lease(task.id, runtime.lease(task.id).released())
    return task


def change_state(workspace: Workspace, task: Task, target: State, summary: str, *, by_user: bool = False) -> Task:
    return record(workspace, task.moved_to(target, by_user=by_user), "state", summary)


def note_event(workspace: Workspace, task: Task, kind: str, summary: str, operation: str | None = None) -> None:
    """Adds a line to the task's history, without changing the task itself."""
    event = Event(task.revision, timestamp(), task.state, kind, workspace.portable(summary))
    workspace.runtime.add_event(task.id, event, operation)


def require_tenure(workspace: Workspace, task: Task) -> None:
    workspace.writer.require_tenure(workspace.runtime.lease(task.id))


def stale_revision(expected: int, current: int) -> Refusal:
    message = f"The task's change counter has moved on to {current}. Read it again, then repeat the command."
    return refusal(Code.STALE_REVISION, str(expected), message, Next("agent", "geness status"))
