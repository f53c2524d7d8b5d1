"""The gates between stages. Each gives every reason against passing, and changes nothing."""

from collections.abc import Collection, Iterator

from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.holds.criteria import CRITERIA
from geness.model.holds.documents import document_reasons
from geness.model.holds.table import holds_in_force, reasons_against_completion, reasons_against_work
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion
from geness.model.spec.ledger import brief_reasons
from geness.model.task import Task, wrong_state
from geness.model.wording import as_sentence, phrase


def state_reasons(task: Task, allowed: Collection[State], action: str) -> Iterator[Reason]:
    if task.state in allowed:
        return
    yield from list(block_reasons(task)) or [
        wrong_state(task, phrase("{own_action} does not apply", own_action=action))
    ]


def block_reasons(task: Task) -> Iterator[Reason]:
    if task.state is State.BLOCKED and task.blocker:
        yield Reason(Code.BLOCKED, task.blocker.category, f"{as_sentence(task.blocker.note)} {task.blocker.action}")


def work_reasons(situation: Situation, action: str) -> Iterator[Reason]:
    """Yields every reason against working under the approved contract and plan."""
    yield from state_reasons(situation.task, lifecycle.WORKING, action)
    yield from document_reasons(situation.task, situation.written)


def is_premature(situation: Situation, criterion: Criterion, *, is_named: bool) -> bool:
    """Whether it is too early to ask a verifier or the user to observe a criterion.

    An observation holds for one tree, so nobody is asked while that tree is sure to change.
    """
    if any(work_reasons(situation, "observing")):
        return True
    checks = [other for other in situation.standings if other.method == "mechanical" and other.holds_completion]
    if is_named:
        return any(other.criterion == criterion for other in checks)
    return bool(checks) or any(hold is not CRITERIA for hold in holds_in_force(situation))


def completion_reasons(situation: Situation) -> Iterator[Reason]:
    task = situation.task
    if task.state is State.COMPLETED:
        return
    yield from situation.lost
    yield from state_reasons(task, {State.VERIFYING}, phrase("completion"))
    if task.state in lifecycle.APPROVED:
        yield from reasons_against_completion(situation)


def holding_reasons(situation: Situation) -> Iterator[Reason]:
    """Yields every reason that would hold the task at its next gate."""
    task, written = situation.task, situation.written
    yield from situation.lost
    if task.state in lifecycle.DRAFTING:
        from geness.model.spec.contract_gate import contract_reasons

        yield from brief_reasons(situation.ledger, quick=task.quick)
        yield from written.contract_problems
        yield from contract_reasons(written.contract, situation.ledger) if written.contract else ()
    elif task.state in {*lifecycle.WORKING, State.BLOCKED}:
        yield from block_reasons(task)
        yield from reasons_against_completion(situation)
    elif task.state in lifecycle.APPROVED:
        yield from reasons_against_work(situation)
