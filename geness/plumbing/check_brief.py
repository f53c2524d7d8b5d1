from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model.result import Result
from geness.model.spec.ledger import brief_reasons, open_entries


@frozen
class Brief:
    entries: int
    open: tuple[str, ...]
    closed: bool


def check_brief(workspace: Workspace) -> Result[Brief]:
    task = workspace.task()
    ledger = workspace.runtime.ledger(task.id)
    reasons = tuple(brief_reasons(ledger, quick=task.quick))
    return Result(Brief(len(ledger), tuple(entry.id for entry in open_entries(ledger)), not reasons), reasons)


@command("check-brief")
def cli(workspace: Workspace) -> Result[Brief]:
    """Say whether the interview may close."""
    return check_brief(workspace)
