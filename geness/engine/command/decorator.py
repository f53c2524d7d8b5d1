"""The decorator that all click commands share. It adds the common options, and passes the call to `respond`."""

import os
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from geness.engine.command.respond import Report, respond
from geness.engine.command.tab_completion import offer_paths, task_names
from geness.engine.workspace.context import Workspace
from geness.model.result import Result

Action = Callable[..., Result[object]]

_COMMON_OPTIONS = (
    click.option(
        "--task",
        metavar="ID|SLUG",
        shell_complete=task_names,
        help="The task. Default: the active one, else the latest.",
    ),
    click.option(
        "-C", "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False), help="Run as if in DIR."
    ),
    click.option("--json", "output", flag_value="json", help="Print JSON. The default when piped."),
    click.option("--text", "output", flag_value="text", help="Print text. The default in a terminal."),
)


def command(name: str, *, changes: bool = False) -> Callable[[Action], click.Command]:
    """Returns a decorator that turns a function, which takes a workspace, into a click command.

    With `changes`, the command writes the task's documents afterwards.
    """

    def decorate(action: Action) -> click.Command:
        @wraps(action)
        def callback(
            task: str | None, folder: str | None, output: str | None, **arguments: Any
        ) -> tuple[Report, str | None]:
            if folder:
                os.chdir(folder)
            workspace = Workspace(Path.cwd(), os.environ, task, click.get_current_context().obj)
            return respond(name, workspace, partial(action, **arguments), changes=changes), output

        made = click.command(name.split()[-1])(callback)
        offer_paths(made)
        for option in _COMMON_OPTIONS:
            option(made)
        return made

    return decorate
