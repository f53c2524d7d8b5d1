import click
from attrs import evolve

from geness.engine.approvals.requests import ask_user
from geness.engine.command.decorator import command
from geness.engine.task.lease import Tenure, hand_lease, take_lease, take_turn
from geness.engine.workspace.context import Workspace
from geness.model.result import Result

# 0.1.0 offered these here.
__all__ = ["Tenure", "acquire_lease", "cli", "hand_lease", "take_turn"]


def acquire_lease(workspace: Workspace, *, takeover: bool = False) -> Result[Tenure]:
    """Takes the lease. A takeover from a session that is still active asks the user."""
    taken = take_lease(workspace, takeover=takeover)
    if taken.reasons and takeover:
        return evolve(taken, reasons=(*taken.reasons, ask_user(workspace, "takeover", workspace.caller)))
    return taken


@command("acquire-lease", changes=True)
@click.option(
    "--takeover", is_flag=True, help="Take it from another session. If that one was active lately, the user is asked."
)
def cli(workspace: Workspace, takeover: bool) -> Result[Tenure]:
    """Become the task's one writer."""
    return acquire_lease(workspace, takeover=takeover)
