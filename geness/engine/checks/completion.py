"""Whether a task may complete, and the transaction that completes it."""

from attrs import evolve, frozen

from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.memory.learning import learn_from_completion
from geness.engine.task.changes import change_state
from geness.engine.task.documents import write_projections
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.gates import completion_reasons, evidence_notices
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
        situation = observe(workspace)
        task = evolve(situation.task, verified_tree=situation.work.tree, verified_changes=dict(situation.work.changes))
        task = evolve(task, verified_before=situation.work.before)
        change_state(workspace, task, State.COMPLETED, "Completed, on fresh evidence for every required criterion.")
        learn_from_completion(workspace, task)
    return ready
