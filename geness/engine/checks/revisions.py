"""Opening a completed task again: for a revision that the user approves, or to renew it after a formatter."""

from attrs import evolve

from geness.engine.approvals.requests import ask_user
from geness.engine.task.away import require_within_reach
from geness.engine.task.begin import check_no_active_task
from geness.engine.task.changed_tests import tests_of
from geness.engine.task.changes import change_state, record
from geness.engine.task.history import first_completion
from geness.engine.task.lease import take_lease
from geness.engine.task.observe import observe
from geness.engine.task.trees import compare_tree
from geness.engine.workspace.context import Workspace
from geness.model.approvals.requests import pending_requests
from geness.model.boundary.tree import Work
from geness.model.checks.proving import proof_subject
from geness.model.codes import Code
from geness.model.guidance import START
from geness.model.holds.bent_tests import with_tests_accepted
from geness.model.holds.beyond_layout import REVISE, beyond_layout_reasons
from geness.model.holds.documents import contract_change_reasons
from geness.model.lifecycle import State
from geness.model.result import Reason, Refusal, Result, refusal
from geness.model.strength.outcome import Strength
from geness.model.task import Task, wrong_state
from geness.model.wording import phrase
from geness.store.documents import read_written


def ask_to_revise(workspace: Workspace, task: Task, note: str) -> Reason:
    if task.state is State.COMPLETED:
        _work_now(workspace, task)
        check_no_active_task(workspace).require()
    note = " ".join(workspace.portable(note).split())
    with workspace.transaction():
        is_asked = any(request.about == (note,) for request in pending_requests(observe(workspace)))
        if task.state is State.COMPLETED and not is_asked:
            # As the latest task, it is the one whose card a chat shows.
            record(workspace, task, "checkpoint", "A revision was proposed.")
        return ask_user(workspace, "revise", note)


def require_revision_for_amendment(workspace: Workspace, task: Task) -> None:
    """Refuses, with `revise` as the way on, if the task is completed and its contract has been edited since."""
    if task.state is State.COMPLETED and any(contract_change_reasons(task, read_written(workspace.root, task))):
        do = phrase("To amend a completed task, ask for a revision first. WHY says what is to change.")
        held = wrong_state(task, phrase("its contract can change only in a revision"))
        raise Refusal(Result(None, (held,), next=(evolve(REVISE, do=do),)))


def begin_renewal(workspace: Workspace, task: Task) -> bool:
    """Opens a completed task for renewal, and returns whether it did.

    It returns False if the tree is still the one that was completed, and refuses if more than layout has changed.
    """
    from geness.engine.task.since_completion import changes_beyond_layout

    work = _work_now(workspace, task)
    if work.tree == task.verified_tree:
        return False
    terms = contract_change_reasons(task, read_written(workspace.root, task))
    if reasons := (*terms, *beyond_layout_reasons(changes_beyond_layout(workspace, task, work))):
        raise Refusal(Result(None, reasons, next=(REVISE,)))
    with workspace.transaction():
        check_no_active_task(workspace).require()
        opened = evolve(_with_waivers_kept(workspace, task, work), completed_at=first_completion(workspace, task))
        opened = evolve(opened.with_revision("layout"), branch=workspace.repository.branch)
        # Lines that were only laid out anew are no new work to try wrong versions of.
        opened = evolve(
            opened,
            strength=task.strength_on(task.verified_tree) or Strength(),
            strength_basis=(work.tree, task.digests[0]),
        )
        opened = change_state(workspace, opened, State.VERIFYING, "Only layout has changed since the completion.")
        take_lease(workspace).require()
        situation = observe(workspace)
        # What the user accepted is known by its text, and the same code now has another.
        subjects = set(task.adopted_subjects.values())
        changed = [one for one in situation.changed_tests if one.subject in subjects or one not in situation.rewrites]
        if changed and all(change.subject in subjects for change in changed):
            accepted = with_tests_accepted(opened, changed)
            record(workspace, accepted, "checkpoint", "The accepted changes to tests have a new layout.")
    return True


def _with_waivers_kept(workspace: Workspace, task: Task, work: Work) -> Task:
    tests = tests_of(workspace, task, task.contract, work)
    waived = (
        item for item in task.contract.acceptance_criteria if task.is_waived(task.proof_of(item.id, task.verified_tree))
    )
    return evolve(
        task, waived=(*task.waived, *(proof_subject(item.check, tests.changed) for item in waived if item.check))
    )


def _work_now(workspace: Workspace, task: Task) -> Work:
    require_within_reach(workspace, task)
    work = compare_tree(workspace, task, task.contract)
    if work is None:
        message = phrase("The task's baseline is gone, as after `geness gc`, so later changes need a new task.")
        raise refusal(Code.RECORD_LOST, "baseline", message, START)
    return work
