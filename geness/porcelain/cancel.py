from geness.engine.approvals.requests import ask_user
from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.holds.gates import state_reasons
from geness.model.lifecycle import State
from geness.model.result import Result, require_none, unchanged


def cancel(workspace: Workspace) -> Result[None]:
    """It only asks, so it needs no lease: the user can cancel a task that an agent holds."""
    task = workspace.task()
    if task.state is State.CANCELLED:
        return Result(None, notices=(unchanged("task", "The task is cancelled already."),))
    require_none(state_reasons(task, lifecycle.UNFINISHED, "`cancel`"))
    return Result(None, (ask_user(workspace, "cancel"),))


@command("cancel", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Ask the user to end the task for good. No file is reverted."""
    return cancel(workspace)
