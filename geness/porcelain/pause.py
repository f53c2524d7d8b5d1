from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.result import Result, unchanged
from geness.plumbing.begin import begin
from geness.plumbing.command import command
from geness.plumbing.lease import take_turn
from geness.plumbing.tasks import write_pause
from geness.plumbing.workspace import Workspace


def pause(workspace: Workspace) -> Result[None]:
    if take_turn(workspace).state is State.PAUSED:
        return Result(None, notices=(unchanged("task", "The task is paused already."),))
    write_pause(workspace, begin(workspace, lifecycle.ACTIVE, "`pause`").task)
    return Result(None)


@command("pause", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Put the task aside and release its lease."""
    return pause(workspace)
