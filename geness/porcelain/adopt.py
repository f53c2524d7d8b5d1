import os
from collections.abc import Sequence

import click

from geness.engine.approvals.requests import ask_user
from geness.engine.command.decorator import command
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle, scope
from geness.model.codes import Code
from geness.model.holds import gates
from geness.model.holds.table import adoptions, is_adoptable
from geness.model.result import Result, refusal, require_none, unchanged
from geness.plumbing.check_scope import check_scope


def adopt(workspace: Workspace) -> Result[None]:
    """It only asks, so it needs no lease: the user can adopt while an agent holds the task."""
    require_none(gates.state_reasons(workspace.task(), lifecycle.APPROVED, "adopting changes"))
    require_none(reason for reason in check_scope(workspace).reasons if not is_adoptable(reason))
    if not adoptions(observe(workspace)):
        return Result(None, notices=(unchanged("scope", "There is nothing to adopt."),))
    return Result(None, (ask_user(workspace, "adopt"),))


def set_aside(workspace: Workspace, given: Sequence[str]) -> Result[None]:
    task = workspace.task()
    require_none(gates.state_reasons(task, lifecycle.ACTIVE, "setting paths aside"))
    paths = sorted({_from_root(workspace, path) for path in given})
    paths = [path for path in paths if not scope.is_under(task.set_aside, path)]
    if not paths:
        return Result(None, notices=(unchanged("scope", "These paths are set aside already."),))
    return Result(None, (ask_user(workspace, "adopt", *paths),))


def _from_root(workspace: Workspace, given: str) -> str:
    folder, name = os.path.split(os.path.normpath(workspace.folder / given))
    path = os.path.relpath(os.path.join(os.path.realpath(folder), name), workspace.root)
    if path == "." or scope.pattern_problem(path):
        raise refusal(Code.INVALID_INPUT, given, f"`{given}` is not a file or folder below the project root. Name one.")
    return path


@command("adopt", changes=True)
@click.argument("paths", metavar="[PATH]...", nargs=-1)
def cli(workspace: Workspace, paths: tuple[str, ...]) -> Result[None]:
    """Ask the user to accept what holds the task.

    With no PATH, one card has the changes outside the scope, the changes to existing tests, the code that
    looks like a shortcut, and the checks that were never seen to fail, as they are now. With paths, those are set
    aside for other work: later changes there are not held against the task, and its writer may not make them.
    """
    return set_aside(workspace, paths) if paths else adopt(workspace)
