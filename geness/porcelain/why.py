from collections.abc import Sequence

import click

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.features.guarantees.why import Why, explain
from geness.model.result import Result


def why(workspace: Workspace, paths: Sequence[str], *, every: bool = False) -> Result[Why]:
    return explain(workspace, paths, every=every)


@command("why")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--all", "every", is_flag=True, help="Also give what was superseded.")
def cli(workspace: Workspace, paths: tuple[str, ...], every: bool) -> Result[Why]:
    """Show what the user decided about these files.

    It gives the decisions in force, in the user's own words, and then the guarantees and the lessons.
    It follows renames.
    """
    return why(workspace, paths, every=every)
