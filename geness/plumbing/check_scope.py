from attrs import frozen

from geness.model.gates import contract_change_reasons, scope_reasons
from geness.model.result import Result
from geness.model.tree import violations
from geness.plumbing.command import command
from geness.plumbing.observe import observe
from geness.plumbing.workspace import Workspace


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
