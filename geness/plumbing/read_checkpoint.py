from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.history import read_events, read_note
from geness.engine.workspace.context import Workspace
from geness.model.lifecycle import State
from geness.model.result import Result


@frozen
class Checkpoint:
    revision: int
    state: State
    at: str
    # The latest note, which may be older than the checkpoint.
    note: str | None


def read_checkpoint(workspace: Workspace) -> Result[Checkpoint]:
    (event,) = read_events(workspace, 1)
    return Result(Checkpoint(event.revision, event.state, event.at, read_note(workspace)))


@command("read-checkpoint")
def cli(workspace: Workspace) -> Result[Checkpoint]:
    """Give the task's change counter, state and latest note."""
    return read_checkpoint(workspace)
