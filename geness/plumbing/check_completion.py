from attrs import frozen

from geness.model.gates import completion_reasons, evidence_notices
from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.criteria import CriterionStatus, criterion_statuses
from geness.plumbing.observe import observe
from geness.plumbing.workspace import Workspace


@frozen
class Completion:
    tree: str
    criteria: tuple[CriterionStatus, ...]
    changed: tuple[str, ...]


def check_completion(workspace: Workspace) -> Result[Completion]:
    situation = observe(workspace)
    return Result(
        Completion(situation.work.tree, criterion_statuses(situation), tuple(situation.work.changes)),
        tuple(completion_reasons(situation)),
        tuple(evidence_notices(situation)),
    )


@command("check-completion")
def cli(workspace: Workspace) -> Result[Completion]:
    """Say whether `done` would complete the task."""
    return check_completion(workspace)
