from attrs import evolve

from geness.engine.checks.completion import Completion, check_completion, write_completion
from geness.engine.command.decorator import command
from geness.engine.task.begin import begin
from geness.engine.task.lease import take_turn
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.result import Next, Result, unchanged
from geness.model.wording import phrase


def done(workspace: Workspace) -> Result[Completion]:
    if take_turn(workspace).state is State.COMPLETED:
        return check_completion(workspace).noting(unchanged("task", phrase("The task is completed already.")))
    begin(workspace, lifecycle.APPROVED, "completion")
    result = write_completion(workspace)
    commit = phrase(
        "Commit {folder} with the change. For a pull request, write the task up: `--output FILE` saves it.",
        folder=workspace.task().folder,
    )
    return evolve(result, next=(Next("user", "geness report", commit),))


@command("done", changes=True)
def cli(workspace: Workspace) -> Result[Completion]:
    """Complete the task, if the evidence allows. Runs nothing."""
    return done(workspace)
