import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.features.doctor.prune import prune_caches, prune_leftovers, prune_task, tasks_past_retention
from geness.model.result import Result


@frozen
class Pruned:
    pruned: tuple[str, ...]
    bytes: int
    dry_run: bool


def gc(workspace: Workspace, *, dry_run: bool = False) -> Result[Pruned]:
    expired = list(tasks_past_retention(workspace))
    for prunable in () if dry_run else expired:
        prune_task(workspace, prunable)
    if not dry_run:
        prune_leftovers(workspace)
    freed = sum(item.size for item in expired) + prune_caches(workspace, dry_run=dry_run)
    return Result(Pruned(tuple(item.task.id for item in expired), freed, dry_run))


@command("gc")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
def cli(workspace: Workspace, dry_run: bool) -> Result[Pruned]:
    """Prune the output and baselines of long-ended tasks.

    How long is `retention_days` in config.toml. Verdicts, approvals and history are kept, and so
    is the output that a lesson cites. The tool caches of confined checks are emptied too.
    """
    return gc(workspace, dry_run=dry_run)
