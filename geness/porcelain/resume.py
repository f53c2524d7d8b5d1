import click

from geness.engine.approvals.requests import ask_user
from geness.engine.checks.attempts import ask_to_unblock
from geness.engine.command.decorator import command
from geness.engine.task.away import require_within_reach
from geness.engine.task.begin import begin
from geness.engine.task.lease import take_turn
from geness.engine.task.observe import observe
from geness.engine.task.tasks import end_pause, select_paused_task
from geness.engine.task.transitions import lift_dependency, open_successor, reopen_interview
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.holds import gates
from geness.model.holds.documents import document_reasons
from geness.model.lifecycle import State
from geness.model.result import Reason, Result
from geness.model.task import Task
from geness.plumbing.acquire_lease import acquire_lease
from geness.porcelain.status import Status, status_of


def resume(workspace: Workspace, *, takeover: bool = False) -> Result[Status]:
    select_paused_task(workspace)
    task = take_turn(workspace)
    # A task that is resumed on the wrong branch would take that branch's files for its own work.
    if task.state is State.PAUSED:
        require_within_reach(workspace, task)
    end_pause(workspace)
    acquire_lease(workspace, takeover=takeover).require()
    asked = _go_on(workspace, begin(workspace, lifecycle.ACTIVE, "`resume`").task)
    situation = observe(workspace)
    reasons = (*situation.lost, *document_reasons(situation.task, situation.written), *asked)
    notices = tuple(reason for reason in gates.holding_reasons(situation) if reason not in reasons)
    return Result(status_of(workspace, situation), reasons, notices)


def _go_on(workspace: Workspace, task: Task) -> tuple[Reason, ...]:
    if task.state is State.FAILED:
        return (ask_user(workspace, "reopen"),)
    if task.state is State.BLOCKED and task.blocker:
        if task.blocker.owner == "user":
            return ask_to_unblock(workspace)
        task = lift_dependency(workspace, task)
    if task.state is State.REOPENED:
        reopen_interview(workspace, task)
    open_successor(workspace, task)
    return ()


@command("resume", changes=True)
@click.option(
    "--takeover",
    is_flag=True,
    help="Take the task from another session. If that one was active lately, the user is asked.",
)
def cli(workspace: Workspace, takeover: bool) -> Result[Status]:
    """Pick the task up where it was left."""
    return resume(workspace, takeover=takeover)
