from collections.abc import Sequence

import click
from attrs import frozen

from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.gates import document_reasons
from geness.model.result import Reason, Result
from geness.model.write_rule import Guard, denial
from geness.plumbing.command import command
from geness.plumbing.workspace import Workspace
from geness.store.documents import read_written
from geness.worktree.targets import locate


@frozen
class Writes:
    allowed: tuple[str, ...]
    denied: tuple[str, ...]


def check_write(workspace: Workspace, paths: Sequence[str]) -> Result[Writes]:
    guard = _guard(workspace)
    targets = [locate(str(workspace.folder / path), str(workspace.root), str(workspace.home)) for path in paths]
    denials = {target.path: denial(guard, workspace.caller, target) for target in targets}
    reasons = tuple(Reason(denied[0], path, denied[1]) for path, denied in denials.items() if denied)
    allowed = tuple(path for path, denied in denials.items() if not denied)
    return Result(Writes(allowed, tuple(reason.subject for reason in reasons)), reasons)


def _guard(workspace: Workspace) -> Guard | None:
    task = workspace.active_task()
    if task is None:
        return None
    written = read_written(workspace.root, task)
    shut_by = next(document_reasons(task, written), None) if task.state in lifecycle.APPROVED else None
    # A document that no longer parses is a changed one, as far as the guard is concerned.
    changed = Code.CONTRACT_CHANGED if written.contract_problems else Code.PLAN_CHANGED
    return Guard(
        state=task.state,
        folder=task.folder,
        holder=workspace.runtime.lease(task.id).holder,
        allowed=task.contract.execution.allowed_scope,
        forbidden=task.contract.execution.forbidden_scope,
        set_aside=task.set_aside,
        shut_by=(changed if shut_by.code is Code.INVALID_INPUT else shut_by.code, shut_by.message) if shut_by else None,
    )


@command("check-write")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
def cli(workspace: Workspace, paths: tuple[str, ...]) -> Result[Writes]:
    """Say whether the caller may write these paths now."""
    return check_write(workspace, paths)
