from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.boundary.tree import violations
from geness.model.holds.documents import contract_change_reasons
from geness.model.holds.strays import scope_reasons
from geness.model.result import Result


@frozen
class Scope:
    changed: tuple[str, ...]
    violations: tuple[str, ...]


def check_scope(workspace: Workspace) -> Result[Scope]:
    situation = observe(workspace)
    return Result(
        Scope(tuple(situation.work.changes), tuple(violations(situation.work, situation.contract))),
        (
            *situation.lost,
            *contract_change_reasons(situation.task, situation.written),
            *scope_reasons(situation),
        ),
    )


@command("check-scope")
def cli(workspace: Workspace) -> Result[Scope]:
    """List the task's changes, and those outside its scope."""
    return check_scope(workspace)
