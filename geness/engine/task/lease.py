"""The task's lease: waiting for a turn, taking it, handing it over and renewing it."""

import time
from collections.abc import Callable

from attrs import frozen

from geness.engine.task.changes import note_event, require_tenure
from geness.engine.workspace.clock import lease_time
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.holds.gates import state_reasons
from geness.model.lease import Lease, lease_reasons
from geness.model.result import Next, Result, refusal, require_none
from geness.model.task import Task
from geness.model.wording import phrase, shortened
from geness.store import locks


@frozen
class Tenure:
    holder: str | None
    epoch: int


def take_turn(workspace: Workspace) -> Task:
    """Waits for this session's earlier commands on the task, and gives the task as they left it."""
    if not workspace.writer.has_turn:
        task = workspace.task()
        notice = "Waiting for another command of this session to finish."
        turn = locks.turn(
            workspace.runtime.folder, task.id, workspace.caller, lambda: workspace.progress(notice, False)
        )
        workspace.held.enter_context(turn)
        workspace.writer.has_turn = True
    return workspace.task()


def take_lease(workspace: Workspace, *, takeover: bool = False) -> Result[Tenure]:
    """Makes the caller the task's writer, unless another session is. A `takeover` gets a lease that has lapsed."""
    with workspace.transaction():
        task = workspace.task()
        require_none(state_reasons(task, lifecycle.ACTIVE, phrase("taking the lease")))
        lease = workspace.runtime.lease(task.id)
        held = tuple(lease_reasons(lease, workspace.caller))
        if held and not (takeover and lease.has_lapsed(lease_time(), workspace.config.lease_grace_seconds)):
            return Result(Tenure(lease.holder, lease.epoch), held)
        lease = hand_lease(workspace, task, workspace.caller)
        workspace.writer.took(lease)
        return Result(Tenure(lease.holder, lease.epoch))


def hand_lease(workspace: Workspace, task: Task, holder: str) -> Lease:
    runtime = workspace.runtime
    before = runtime.lease(task.id)
    if before.is_anothers(holder):
        note_event(workspace, task, "takeover", phrase("Another session took the task over."))
    lease = before.held_by(holder, lease_time())
    runtime.save_lease(task.id, lease)
    runtime.claim_workspace(workspace.root)
    return lease


def renew_lease(workspace: Workspace) -> Result[Tenure]:
    with workspace.transaction():
        task = workspace.task()
        require_tenure(workspace, task)
        lease = workspace.runtime.lease(task.id)
        if lease.holder is None:
            message = phrase("Nobody holds the lease, so there is nothing to renew.")
            raise refusal(Code.LEASE_MISSING, "lease", message, Next("agent", "geness resume"))
        held = tuple(lease_reasons(lease, workspace.caller))
        if not held:
            workspace.runtime.save_lease(task.id, lease.held_by(workspace.caller, lease_time()))
    return Result(Tenure(lease.holder, lease.epoch), held)


def heartbeat(workspace: Workspace, title: str, doing: str) -> Callable[[float], None]:
    """Shows that a run has started, and returns a function to call while it runs.

    That function shows progress and renews the lease. Once the lease is lost it raises, which ends the run.
    """
    line = f"{title}: {shortened(workspace.portable(doing), 200)}"
    workspace.progress(line, True)
    interval = min(max(workspace.config.lease_grace_seconds / 3, 0.25), 5)
    renewed, shown = time.monotonic(), 0

    def beat(seconds: float) -> None:
        nonlocal renewed, shown
        if time.monotonic() - renewed > interval:
            renew_lease(workspace).require()
            renewed = time.monotonic()
        if int(seconds) > shown:
            shown = int(seconds)
            workspace.progress(f"{line}\t{shown} s", True)

    return beat
