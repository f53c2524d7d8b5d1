import click

from geness.engine.checks.revisions import ask_to_revise
from geness.engine.command.decorator import command
from geness.engine.task.lease import take_turn
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model.approvals.course import may_revise
from geness.model.codes import Code
from geness.model.result import Result, refusal, require_none, unchanged
from geness.model.task import wrong_state

_LONGEST_NOTE = 1000


def revise(workspace: Workspace, note: str) -> Result[None]:
    if not note.strip() or len(note) > _LONGEST_NOTE:
        message = f"Say in `--note` what is to change and why, in at most {_LONGEST_NOTE:,} characters."
        raise refusal(Code.INVALID_INPUT, "--note", message)
    task = take_turn(workspace)
    if may_revise(task):
        return Result(None, (ask_to_revise(workspace, task, note),))
    require_none(() if task.open_revision else [wrong_state(task, "there is no completed work to revise")])
    return Result(None, notices=(unchanged("task", "The task is being revised already."),))


@command("revise", changes=True)
@click.option("--note", metavar="WHY", required=True, help="What is to change, such as a reviewer's comment.")
def cli(workspace: Workspace, note: str) -> Result[None]:
    """Ask the user to reopen a completed task for more work, under the same contract.

    After the approval, `impl`, `verify` and `done` go on as before. If only a formatter has run, use `verify`.
    """
    return revise(workspace, words(note, "--note"))
