"""The gates between stages. Each gives every reason against passing, and changes nothing."""

from collections.abc import Collection, Iterator

from geness.model import lifecycle, scope
from geness.model.boundary.tree import violations
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.situation import Situation, Written
from geness.model.spec.contract import Criterion
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.model.spec.ledger import brief_reasons
from geness.model.spec.plan import Step
from geness.model.task import Task, wrong_state
from geness.model.wording import listed


def state_reasons(task: Task, allowed: Collection[State], action: str) -> Iterator[Reason]:
    if task.state in allowed:
        return
    yield from list(block_reasons(task)) or [wrong_state(task, f"{action} does not apply")]


def block_reasons(task: Task) -> Iterator[Reason]:
    if task.state is State.BLOCKED and task.blocker:
        yield Reason(Code.BLOCKED, task.blocker.category, f"{task.blocker.note} {task.blocker.action}")


def contract_change_reasons(task: Task, written: Written) -> Iterator[Reason]:
    yield from written.contract_problems
    receipt = task.contract_receipt
    if not (written.contract and receipt and task.is_approved):
        return
    if receipt.profile != PROFILE:
        message = f"It was approved under the digest profile {receipt.profile}. Upgrade Geness."
        yield Reason(Code.FORMAT_TOO_NEW, "spec.md", message)
    elif contract_digest(written.contract) != receipt.digest:
        message = "The contract is not the approved one. Restore it, or run `geness contract` to ask the user."
        yield Reason(Code.CONTRACT_CHANGED, "spec.md", message)


def plan_change_reasons(task: Task, written: Written) -> Iterator[Reason]:
    if task.state not in {*lifecycle.PLANNED, State.BLOCKED}:
        return
    yield from written.plan_problems
    if written.plan and plan_digest(written.plan, task.contract) != task.digests[1]:
        message = "The plan is not the approved one. Restore it, or run `geness plan` to have it approved."
        yield Reason(Code.PLAN_CHANGED, "plan.md", message)


def document_reasons(task: Task, written: Written) -> Iterator[Reason]:
    yield from contract_change_reasons(task, written)
    yield from plan_change_reasons(task, written)


def work_reasons(situation: Situation, action: str) -> Iterator[Reason]:
    """What stands against working under the approved contract and plan."""
    yield from state_reasons(situation.task, lifecycle.WORKING, action)
    yield from document_reasons(situation.task, situation.written)


def scope_reasons(situation: Situation) -> Iterator[Reason]:
    execution = situation.contract.execution
    for path in violations(situation.work, situation.contract):
        outside = scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
        way_out = "Undo that, or run `geness adopt` to ask the user."
        yield Reason(Code.OUT_OF_SCOPE, path, f"{outside}, and was {situation.work.what_happened(path)}. {way_out}")


def bent_test_reasons(situation: Situation) -> Iterator[Reason]:
    for change in situation.changed_tests:
        way_out = "Restore it. If the task needs this change, run `geness adopt` to ask the user."
        yield Reason(Code.TESTS_CHANGED, change.subject, f"{change.sentence} {way_out}")


def proof_reasons(situation: Situation) -> Iterator[Reason]:
    for name, proof in situation.unproven.items():
        lack = proof.lack if proof else "Run `geness verify`, which tries it on the old code."
        yield Reason(Code.NEVER_FAILED, name, f"Its check has never been seen to fail without the work. {lack}")


def finish_reasons(situation: Situation, step: Step, *, unchanged: bool) -> Iterator[Reason]:
    for other in situation.task.open_steps:
        if other.id in step.depends_on:
            yield Reason(Code.STEP_OPEN, other.id, f"{step.id} depends on it. Finish it first.")
    if step.paths and not unchanged and not any(scope.matches(step.paths, path) for path in situation.work.changes):
        message = f"Nothing changed in {listed(step.paths)}. Do the step, or add --unchanged if none was needed."
        yield Reason(Code.STEP_UNTOUCHED, step.id, message)


def step_reasons(task: Task) -> Iterator[Reason]:
    if not task.plan.is_derived:
        for step in task.open_steps:
            yield Reason(Code.STEP_OPEN, step.id, f"This step is not finished: {step.outcome}")


def evidence_reasons(situation: Situation) -> Iterator[Reason]:
    for standing in situation.standings:
        if standing.holds_completion and standing.reason:
            yield standing.reason


def evidence_notices(situation: Situation) -> Iterator[Reason]:
    for path, cause in situation.tests.unparsed:
        yield Reason(Code.TESTS_UNPARSED, path, f"It {cause}, so it was compared line by line.")
    for standing in situation.standings:
        if standing.flaky:
            yield flaky(standing.criterion.id)
        elif standing.evidence and standing.reason and not standing.holds_completion:
            yield standing.reason


def is_premature(situation: Situation, criterion: Criterion, *, is_named: bool) -> bool:
    """What someone observes holds for one tree, so nobody is asked while that tree is sure to change."""
    if any(work_reasons(situation, "observing")):
        return True
    checks = [other for other in situation.standings if other.method == "mechanical" and other.holds_completion]
    if is_named:
        return any(other.criterion == criterion for other in checks)
    is_unsettled = checks or situation.changed_tests or situation.unproven
    return bool(is_unsettled) or any(scope_reasons(situation)) or any(step_reasons(situation.task))


def flaky(criterion: str) -> Reason:
    return Reason(Code.FLAKY, criterion, "It has both passed and failed on this same tree.")


def completion_reasons(situation: Situation) -> Iterator[Reason]:
    task = situation.task
    if task.state is State.COMPLETED:
        return
    yield from situation.lost
    yield from state_reasons(task, {State.VERIFYING}, "completion")
    if task.state in lifecycle.APPROVED:
        yield from _unfinished_work(situation)


def holding_reasons(situation: Situation) -> Iterator[Reason]:
    """What would hold the task at the gate that it stands before."""
    task, written = situation.task, situation.written
    yield from situation.lost
    if task.state in lifecycle.DRAFTING:
        from geness.model.spec.contract_gate import contract_reasons

        yield from brief_reasons(situation.ledger, quick=task.quick)
        yield from written.contract_problems
        yield from contract_reasons(written.contract, situation.ledger) if written.contract else ()
    elif task.state in {*lifecycle.WORKING, State.BLOCKED}:
        yield from block_reasons(task)
        yield from _unfinished_work(situation)
    elif task.state in lifecycle.APPROVED:
        yield from document_reasons(task, written)
        yield from scope_reasons(situation)


def _unfinished_work(situation: Situation) -> Iterator[Reason]:
    yield from document_reasons(situation.task, situation.written)
    yield from scope_reasons(situation)
    yield from bent_test_reasons(situation)
    yield from step_reasons(situation.task)
    yield from evidence_reasons(situation)
    yield from proof_reasons(situation)
