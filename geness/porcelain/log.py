import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.history import read_events
from geness.engine.workspace.context import Workspace
from geness.model.result import Result
from geness.model.task import Event


@frozen
class Log:
    events: tuple[Event, ...]


def log(workspace: Workspace, latest: int | None = None) -> Result[Log]:
    return Result(Log(tuple(read_events(workspace, latest))))


@command("log")
@click.option("-n", "--max-count", type=click.IntRange(1, 10**9), metavar="N", help="Only the latest N events.")
def cli(workspace: Workspace, max_count: int | None) -> Result[Log]:
    """Show the task's history, oldest first."""
    return log(workspace, max_count)
