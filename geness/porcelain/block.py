import click

from geness.engine.checks.attempts import ask_to_unblock, write_block
from geness.engine.command.decorator import command
from geness.engine.task.begin import begin
from geness.engine.task.lease import take_turn
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model import lifecycle
from geness.model.checks.recovery import RAISED_CATEGORIES, raised_blocker
from geness.model.result import Result, unchanged


def block(workspace: Workspace, category: str, note: str) -> Result[None]:
    note = workspace.portable(note)
    standing = take_turn(workspace).blocker
    if standing and (standing.category, standing.note) == (category, note):
        return Result(None, notices=(unchanged(category, "The task has this blocker already."),))
    task = begin(workspace, lifecycle.WORKING, "`block`").task
    blocker = raised_blocker(category, note, task.attempts[-1].evidence_ids if task.attempts else ())
    with workspace.transaction():
        write_block(workspace, task, blocker)
        return Result(None, notices=ask_to_unblock(workspace) if blocker.owner == "user" else ())


@command("block", changes=True)
@click.option("--category", type=click.Choice(RAISED_CATEGORIES), required=True, help="What is missing.")
@click.option("--note", metavar="TEXT", required=True, help="What exactly, and from whom.")
def cli(workspace: Workspace, category: str, note: str) -> Result[None]:
    """Stop for something that the work cannot supply itself.

    `resume` lifts a dependency. A decision or an authority needs the user.
    """
    if not note.strip():
        raise click.UsageError("--note is empty. Say what the task is waiting for.")
    return block(workspace, category, words(note, "--note"))
