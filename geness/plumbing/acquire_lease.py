import click
from attrs import frozen

from geness.model import lifecycle
from geness.model.gates import state_reasons
from geness.model.lease import Lease, lease_reasons
from geness.model.result import Result, require_none
from geness.model.task import Task
from geness.plumbing.changes import note_event
from geness.plumbing.clock import lease_time
from geness.plumbing.command import command
from geness.plumbing.requests import ask_user
from geness.plumbing.workspace import Workspace
from geness.store import locks


@frozen
class Tenure:
    holder: str | None
    epoch: int


def take_turn(workspace: Workspace) -> Task:
    """Waits for this session's earlier commands on the task, and gives the task as they left it."""
    if not workspace.has_turn:
        task = workspace.task()
        notice = "Waiting for another command of this session to finish."
        turn = locks.turn(
            workspace.runtime.folder, task.id, workspace.caller, lambda: workspace.progress(notice, False)
        )
        workspace.held.enter_context(turn)
        workspace.has_turn = True
    return workspace.task()


def acquire_lease(workspace: Workspace, *, takeover: bool = False) -> Result[Tenure]:
    with workspace.transaction():
        task = workspace.task()
        require_none(state_reasons(task, lifecycle.ACTIVE, "taking the lease"))
        lease = workspace.runtime.lease(task.id)
        held = tuple(lease_reasons(lease, workspace.caller))
        if not held or (takeover and lease.has_lapsed(lease_time(), workspace.config.lease_grace_seconds)):
            lease = hand_lease(workspace, task, workspace.caller)
            # A command keeps the tenure that it began under.
            workspace.epoch = workspace.epoch or lease.epoch
            return Result(Tenure(lease.holder, lease.epoch))
    if takeover:
        held = (*held, ask_user(workspace, "takeover", workspace.caller))
    return Result(Tenure(lease.holder, lease.epoch), held)


def hand_lease(workspace: Workspace, task: Task, holder: str) -> Lease:
    runtime = workspace.runtime
    before = runtime.lease(task.id)
    if before.is_anothers(holder):
        note_event(workspace, task, "takeover", "Another session took the task over.")
    lease = before.held_by(holder, lease_time())
    runtime.save_lease(task.id, lease)
    runtime.claim_workspace(workspace.root)
    return lease


@command("acquire-lease", changes=True)
@click.option("--takeover", is_flag=True, help="Take it from another session. Within the grace, this asks the user.")
def cli(workspace: Workspace, takeover: bool) -> Result[Tenure]:
    """Become the task's one writer."""
    return acquire_lease(workspace, takeover=takeover)
