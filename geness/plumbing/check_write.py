import os
from collections.abc import Sequence

import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.write_guard import guard_of, guarded_task
from geness.engine.workspace.context import Workspace
from geness.hosts import places
from geness.model.boundary.write_rule import Target, denial
from geness.model.result import Reason, Result
from geness.worktree.gits_view import GitsView
from geness.worktree.targets import locate


@frozen
class Writes:
    allowed: tuple[str, ...]
    denied: tuple[str, ...]


def check_write(workspace: Workspace, paths: Sequence[str]) -> Result[Writes]:
    task = guarded_task(workspace)
    guard = guard_of(workspace, task) if task else None
    targets = [_target(workspace, path) for path in paths]
    root = str(workspace.root)
    denials = {
        target.path: denial(guard, workspace.caller, target, GitsView(os.path.join(root, target.path), root))
        for target in targets
    }
    reasons = tuple(Reason(denied[0], path, denied[1]) for path, denied in denials.items() if denied)
    allowed = tuple(path for path, denied in denials.items() if not denied)
    return Result(Writes(allowed, tuple(reason.subject for reason in reasons)), reasons)


def _target(workspace: Workspace, path: str) -> Target:
    resolved, environment = os.path.realpath(workspace.folder / path), workspace.environment
    root = str(workspace.root)
    is_free, is_setting = places.is_free(resolved, root, environment), places.is_hook_setting(resolved, environment)
    return locate(resolved, root, str(workspace.home), is_free=is_free, is_setting=is_setting)


@command("check-write")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
def cli(workspace: Workspace, paths: tuple[str, ...]) -> Result[Writes]:
    """Say whether the caller may write these paths now."""
    return check_write(workspace, paths)
