"""Whether a task may complete, and the transaction that completes it."""

from itertools import islice

from attrs import evolve, frozen

from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.memory.learning import learn_from_completion
from geness.engine.task.changed_tests import tests_of
from geness.engine.task.changes import change_state
from geness.engine.task.documents import write_projections
from geness.engine.task.observe import observe
from geness.engine.task.trees import keep_files, keep_moved_originals
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.holds.criteria import evidence_notices
from geness.model.holds.gates import completion_reasons
from geness.model.lifecycle import State
from geness.model.result import Result
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.wording import phrase

_MOST_KEPT = 1000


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
    """Completes the task, or refuses if the completion gate holds it.

    The gate, the final checkpoint and the release of the lease share one transaction, so all happen or none does.
    """
    with workspace.transaction():
        ready = check_completion(workspace)
        ready.require()
        # A task whose record cannot be written does not complete.
        write_projections(workspace)
        situation = observe(workspace)
        task = _for_later_tasks(workspace, situation)
        summary = (
            phrase("Renewed, on fresh evidence for every required criterion.")
            if task.is_renewing
            else phrase("Completed, on fresh evidence for every required criterion.")
        )
        task = evolve(task.with_revision_closed(now := timestamp()), completed_at=task.completed_at or now)
        # The user may edit them before any commit has them.
        keep_files(workspace, task.id, dict(islice(task.verified_changes.items(), _MOST_KEPT)))
        keep_moved_originals(workspace, task.id, situation.work)
        change_state(workspace, task, State.COMPLETED, summary)
        learn_from_completion(workspace, task)
    if task.findings:
        from geness.engine.guarantees.last_results import note_results

        note_results(workspace, task.findings)
    return ready


def _for_later_tasks(workspace: Workspace, situation: Situation) -> Task:
    """Returns the verified task, with what its record must say of its tests."""
    tests = tests_of(workspace, situation.task, situation.contract, situation.work)
    if not tests.changed:
        return evolve(situation.verified_task, moves=(), added_tests={})
    from geness.engine.guarantees.moved_tests import with_tests_noted

    return with_tests_noted(situation.verified_task, situation, tests)
