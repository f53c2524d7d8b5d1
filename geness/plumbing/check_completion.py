from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.completion import Completion, check_completion
from geness.plumbing.workspace import Workspace


@command("check-completion")
def cli(workspace: Workspace) -> Result[Completion]:
    """Say whether `done` would complete the task."""
    return check_completion(workspace)
