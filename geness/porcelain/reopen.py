from attrs import evolve

from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.result import Result, unchanged
from geness.plumbing.begin import begin
from geness.plumbing.changes import change_state
from geness.plumbing.command import command
from geness.plumbing.requests import ask_user
from geness.plumbing.workspace import Workspace


def reopen(workspace: Workspace) -> Result[None]:
    task = begin(workspace, lifecycle.ACTIVE, "`reopen`").task
    if task.state is State.FAILED:
        return Result(None, (ask_user(workspace, "reopen"),))
    if task.state is State.REOPENED:
        return Result(None, notices=(unchanged("task", "The task is reopened already."),))
    change_state(workspace, evolve(task, approval_withdrawn=True), State.REOPENED, "Reopened.")
    return Result(None)


@command("reopen", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Withdraw the approval, and go back to the interview."""
    return reopen(workspace)
