from attrs import frozen

from geness import __version__
from geness.model.result import Reason, Refusal, Result
from geness.plumbing import health
from geness.plumbing.command import command
from geness.plumbing.workspace import Workspace

_EXAMINATIONS = {
    "git": health.examine_git,
    "bash": health.examine_bash,
    "home": health.examine_home,
    "project": health.examine_project,
    "database": health.examine_database,
    "task": health.examine_task,
}


@frozen
class Finding:
    name: str
    ok: bool
    detail: str


@frozen
class Diagnosis:
    version: str
    findings: tuple[Finding, ...]
    receipts: tuple[health.ReceiptStatus, ...]


def doctor(workspace: Workspace) -> Result[Diagnosis]:
    findings: list[Finding] = []
    problems: list[Reason] = []
    for name, examine in _EXAMINATIONS.items():
        try:
            findings.append(Finding(name, True, examine(workspace)))
        except Refusal as refused:
            findings.append(Finding(name, False, refused.result.reasons[0].code))
            problems += refused.result.reasons
    receipts = tuple(health.examine_receipts(workspace)) if workspace.find_root() else ()
    return Result(Diagnosis(__version__, tuple(findings), receipts), tuple(dict.fromkeys(problems)))


@command("doctor")
def cli(workspace: Workspace) -> Result[Diagnosis]:
    """Examine the installation, the state and the receipts."""
    return doctor(workspace)
