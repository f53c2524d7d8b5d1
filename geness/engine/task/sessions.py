"""What a host's session leaves in the runtime: its heartbeat, what it was shown, and its end."""

from attrs import evolve

from geness.engine.task.changes import note_event, record
from geness.engine.task.documents import write_projections
from geness.engine.task.lease import renew_lease
from geness.engine.task.write_guard import guarded_task, write_guard
from geness.engine.workspace.context import Workspace
from geness.model.boundary.write_rule import Guard
from geness.model.request import NO_TASK, Request
from geness.model.result import Next
from geness.model.situation import Situation


def refresh_guard(workspace: Workspace) -> Guard | None:
    """Renews the caller's lease, if it has one, and makes the hooks' copy of the guard anew."""
    if (task := guarded_task(workspace)) and workspace.runtime.lease(task.id).holder == workspace.caller:
        renew_lease(workspace)
    return write_guard(workspace)


def note_users_message(workspace: Workspace) -> None:
    """Stops the hooks from judging writes for a task that an agent paused, now that the user has spoken."""
    with workspace.transaction():
        task = guarded_task(workspace)
        if task and task.paused_by:
            record(
                workspace, evolve(task, paused_by=None), "checkpoint", "The hooks stopped judging writes for the pause."
            )
    write_projections(workspace)
    write_guard(workspace)


def end_session(workspace: Workspace) -> None:
    runtime = workspace.runtime
    with workspace.transaction():
        task = workspace.task()
        lease = runtime.lease(task.id)
        if lease.holder == workspace.caller:
            record(workspace, task, "checkpoint", "The session ended.")
            runtime.save_lease(task.id, lease.released())
    write_projections(workspace)
    write_guard(workspace)


def mark_shown(workspace: Workspace, request: Request) -> None:
    with workspace.transaction():
        task_id = NO_TASK if request.is_about_a_lesson else workspace.task().id
        for stored in workspace.runtime.requests(task_id):
            if stored.code == request.code and not stored.answer:
                workspace.runtime.save_request(task_id, evolve(stored, shown_to=workspace.caller))


def note_sending_back(workspace: Workspace, situation: Situation, step: Next) -> bool:
    """Records that an agent which stopped early is sent back to work, and returns True.

    It returns False, and records nothing, if the agent was sent back over this same work before.
    """
    task = situation.task
    operation = f"stop {situation.work.tree} {' '.join(task.digests)} {step.run}"
    with workspace.transaction():
        if workspace.runtime.event_of(task.id, operation):
            return False
        note_event(workspace, task, "stop", "The agent stopped before the task was done, and was sent back.", operation)
    return True
