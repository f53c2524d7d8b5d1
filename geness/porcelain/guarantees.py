from collections.abc import Sequence

import click

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.features.guarantees.listing import Guarantees, list_guarantees
from geness.model.result import Result


def guarantees(
    workspace: Workspace, paths: Sequence[str] = (), *, check: bool = False, every: bool = False
) -> Result[Guarantees]:
    if not check:
        return list_guarantees(workspace, paths, every=every)
    from geness.features.guarantees.checking import check_guarantees

    return check_guarantees(workspace, paths, every=every)


@command("guarantees")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--check", is_flag=True, help="Run their checks on today's files, and hold if one fails.")
@click.option("--all", "every", is_flag=True, help="Also list those that have ended.")
def cli(workspace: Workspace, paths: tuple[str, ...], check: bool, every: bool) -> Result[Guarantees]:
    """List what completed tasks proved, and later ones must keep.

    With paths, only the guarantees of the tasks that changed those files. It reads the task folders, and needs no
    GENESS_HOME. `--check` runs commands from the repository: unconfined for you, as any CI does, and for an agent
    confined, with no grant.
    """
    return guarantees(workspace, paths, check=check, every=every)
