from collections.abc import Sequence

import click

from geness.engine.approvals.requests import ask_user
from geness.engine.command.decorator import command
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import from_root
from geness.model import lifecycle, scope
from geness.model.holds import gates
from geness.model.holds.table import adoptions, is_adoptable
from geness.model.result import Result, require_none, unchanged
from geness.model.wording import phrase
from geness.plumbing.check_scope import check_scope


def adopt(workspace: Workspace) -> Result[None]:
    """Raises the card that asks the user to adopt what holds the task.

    It only asks, so it needs no lease: the user can adopt while an agent has the task.
    """
    require_none(gates.state_reasons(workspace.task(), lifecycle.APPROVED, "adopting changes"))
    require_none(reason for reason in check_scope(workspace).reasons if not is_adoptable(reason))
    if not adoptions(observe(workspace)):
        return Result(None, notices=(unchanged("scope", phrase("There is nothing to adopt.")),))
    return Result(None, (ask_user(workspace, "adopt"),))


def set_aside(workspace: Workspace, given: Sequence[str]) -> Result[None]:
    task = workspace.task()
    require_none(gates.state_reasons(task, lifecycle.ACTIVE, "setting paths aside"))
    paths = sorted({from_root(workspace, path, may_be_root=False) for path in given})
    paths = [path for path in paths if not scope.is_under(task.set_aside, path)]
    if not paths:
        return Result(None, notices=(unchanged("scope", "These paths are set aside already."),))
    return Result(None, (ask_user(workspace, "adopt", *paths),))


@command("adopt", changes=True)
@click.argument("paths", metavar="[PATH]...", nargs=-1)
def cli(workspace: Workspace, paths: tuple[str, ...]) -> Result[None]:
    """Ask the user to accept what holds the task.

    With no PATH, one card has the changes outside the scope, the changes to existing tests, the code that
    looks like a shortcut, the broken guarantees, and the checks that were never seen to fail, as they are now.
    With paths, those are set aside for other work: later changes there are not held against the task, and
    its writer may not make them.
    """
    return set_aside(workspace, paths) if paths else adopt(workspace)
