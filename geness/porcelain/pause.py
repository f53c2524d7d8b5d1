from geness.engine.command.decorator import command
from geness.engine.task.begin import begin
from geness.engine.task.lease import take_turn
from geness.engine.task.tasks import write_pause
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.result import Result, unchanged


def pause(workspace: Workspace) -> Result[None]:
    if take_turn(workspace).state is State.PAUSED:
        return Result(None, notices=(unchanged("task", "The task is paused already."),))
    write_pause(workspace, begin(workspace, lifecycle.ACTIVE, "`pause`").task)
    return Result(None)


@command("pause", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Put the task aside and release its lease."""
    return pause(workspace)
