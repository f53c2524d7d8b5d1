from geness.engine.approvals.requests import ask_user
from geness.engine.command.decorator import command
from geness.engine.task.begin import begin
from geness.engine.task.transitions import withdraw_approval
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.result import Result, unchanged


def reopen(workspace: Workspace) -> Result[None]:
    task = begin(workspace, lifecycle.ACTIVE, "`reopen`").task
    if task.state is State.FAILED:
        return Result(None, (ask_user(workspace, "reopen"),))
    if task.state is State.REOPENED:
        return Result(None, notices=(unchanged("task", "The task is reopened already."),))
    withdraw_approval(workspace, task)
    return Result(None)


@command("reopen", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Withdraw the approval, and go back to the interview."""
    return reopen(workspace)
