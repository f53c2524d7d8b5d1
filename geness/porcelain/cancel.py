from geness.engine.approvals.answers import record_answer
from geness.engine.approvals.channels import confirm_in_terminal, is_users_terminal
from geness.engine.approvals.requests import ask_user, requests_to_answer
from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.holds.gates import state_reasons
from geness.model.lifecycle import State
from geness.model.result import Result, require_none, unchanged
from geness.model.speech import speaking
from geness.model.wording import phrase


def cancel(workspace: Workspace) -> Result[None]:
    """Raises the card that asks the user to cancel the task.

    It only asks, so it needs no lease: the user can cancel a task that an agent has.
    """
    if elsewhere := workspace.named_elsewhere():
        workspace.go_to(elsewhere[0], elsewhere[1].id)
    task = workspace.task()
    if task.state is State.CANCELLED:
        return Result(None, notices=(unchanged("task", phrase("The task is cancelled already.")),))
    require_none(state_reasons(task, lifecycle.UNFINISHED, "`cancel`"))
    return Result(None, (ask_user(workspace, "cancel"),))


@command("cancel", changes=True)
def cli(workspace: Workspace) -> Result[None]:
    """Ask the user to end the task for good. No file is reverted.

    In your own terminal it shows the card and asks. With `--task`, it also reaches the task of another
    worktree, or of a removed one. A revision that is cancelled leaves the task completed, as it was.
    """
    asked = cancel(workspace)
    if not (asked.reasons and is_users_terminal(workspace)):
        return asked
    (request,) = requests_to_answer(workspace, asked.reasons[0].subject, "approved")
    with speaking(workspace.translation):
        is_approved = confirm_in_terminal(request.card, phrase("Cancel it?"))
    record_answer(workspace, request, "approved" if is_approved else "rejected", "terminal")
    return Result(None, notices=() if is_approved else (unchanged("task", phrase("The task was not cancelled.")),))
