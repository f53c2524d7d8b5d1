from attrs import frozen

from geness.model.ledger import brief_reasons, open_entries
from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.workspace import Workspace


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
