"""What the shell offers on Tab, beyond the names of commands and options."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from geness.engine.workspace.context import Workspace
from geness.model.result import Refusal

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def task_names(context: click.Context, _: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Returns the task names to offer on Tab, newest first.

    A name is the task's slug, with its id added where the slug is shared. An id that the user has begun is completed.
    """
    from click.shell_completion import CompletionItem

    try:
        workspace = Workspace(Path(os.path.expanduser(context.params.get("folder") or ".")).resolve(), os.environ)
        with workspace.held:
            tasks = workspace.runtime.tasks(workspace.id)[::-1]
    except (Refusal, OSError):
        # Whatever is printed here lands in the middle of the user's command line.
        return []
    uses = Counter(task.slug for task in tasks)
    offers = []
    for task in tasks:
        names = (task.slug if uses[task.slug] == 1 else f"{task.slug}--{task.id}", task.id)
        if name := next((name for name in names if name.startswith(typed)), None):
            offers.append(CompletionItem(name, help=task.state))
    return offers


class _PathName(click.types.StringParamType):
    """A text parameter that Tab completes as a path. It takes any text: the command says what is wrong with it."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> "list[CompletionItem]":
        return click.Path().shell_complete(ctx, param, incomplete)


def offer_paths(command: click.Command) -> None:
    for parameter in command.params:
        if parameter.type is click.STRING and re.search(
            "FILE|PATH", parameter.human_readable_name + (parameter.metavar or "")
        ):
            parameter.type = _PathName()
