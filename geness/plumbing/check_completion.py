from geness.engine.checks.completion import Completion, check_completion
from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model.result import Result


@command("check-completion")
def cli(workspace: Workspace) -> Result[Completion]:
    """Say whether `done` would complete the task."""
    return check_completion(workspace)
