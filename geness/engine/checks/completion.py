"""Whether a task may complete, and the transaction that completes it."""

from attrs import frozen

from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.memory.learning import learn_from_completion
from geness.engine.task.changes import change_state
from geness.engine.task.documents import write_projections
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.holds.criteria import evidence_notices
from geness.model.holds.gates import completion_reasons
from geness.model.lifecycle import State
from geness.model.result import Result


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


def write_completion(workspace: Workspace) -> Result[Completion]:
    """The gate, the final checkpoint and the release of the lease: all of them, or none."""
    with workspace.transaction():
        ready = check_completion(workspace)
        ready.require()
        # A task whose record cannot be written does not complete.
        write_projections(workspace)
        task = observe(workspace).verified_task
        change_state(workspace, task, State.COMPLETED, "Completed, on fresh evidence for every required criterion.")
        learn_from_completion(workspace, task)
    return ready
