"""The guards of enforced lessons, as criteria of a contract."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from geness.model.codes import Code
from geness.model.memory.evaluator import Lesson
from geness.model.memory.paths import touch_scope
from geness.model.memory.retrieval import one_line
from geness.model.result import Reason
from geness.model.spec.contract import GUARD_PREFIX, Contract, Criterion, Mechanical
from geness.model.spec.digest import contract_digest


def guard_criterion(lesson: Lesson) -> Criterion:
    outcome = f'From the lesson {lesson.lesson_id}, which the user enforced: "{one_line(lesson.text)}"'
    check = lesson.guard and evolve(lesson.guard, regression=True)
    return Criterion(f"{GUARD_PREFIX}{lesson.lesson_id}", outcome, mechanical=check)


def restoring_guards(written: Contract, approved: Contract) -> list[Criterion] | None:
    """Returns the missing guards that would make `written` the approved contract again, or None for a real change.

    They go missing when, for example, the same FILE is given again.
    """
    names = {criterion.id for criterion in written.acceptance_criteria}
    lost = [item for item in approved.acceptance_criteria if item.is_guard and item.id not in names]
    restored = evolve(written, acceptance_criteria=(*written.acceptance_criteria, *lost))
    return lost if contract_digest(restored) == contract_digest(approved) else None


def missing_guards(contract: Contract, enforced: Sequence[Lesson]) -> list[Criterion]:
    missing: list[Criterion] = []
    for lesson in enforced:
        guard = guard_criterion(lesson)
        is_there = any(item.id == guard.id for item in contract.acceptance_criteria) or any(
            _checks_alike(item.mechanical, guard.mechanical)
            for item in (*contract.required_criteria, *missing)
            if not item.paths
        )
        if not is_there and touch_scope(lesson.paths, contract.execution):
            missing.append(guard)
    return missing


def guard_reasons(contract: Contract, approved: Contract, enforced: Sequence[Lesson]) -> Iterator[Reason]:
    """Yields a reason for each criterion that has a guard's id but is not that guard, so the card can be believed.

    Only its time limit may differ. It is a reason too if guards are all that the contract always requires.
    """
    current = {guard.id: guard for guard in map(guard_criterion, enforced)}
    known = {item.id: item for item in approved.acceptance_criteria} | current
    for criterion in contract.acceptance_criteria:
        guard = known.get(criterion.id)
        if criterion.is_guard and (guard is None or _untimed(criterion) != _untimed(guard)):
            message = (
                f"Ids that begin with `{GUARD_PREFIX}` are for the guards of enforced lessons, as Geness writes them. "
                "Remove this criterion or give it another id; `geness contract` adds the guards that apply."
            )
            yield Reason(Code.CONTRACT_INCOMPLETE, criterion.id, message)
    always = [item for item in contract.required_criteria if not item.paths]
    if always and all(item.is_guard for item in always):
        yield Reason(Code.CONTRACT_INCOMPLETE, "acceptance_criteria", "Add a required criterion of the task's own.")


def _checks_alike(one: Mechanical | None, other: Mechanical | None) -> bool:
    return bool(one and other and (one.command, one.expect) == (other.command, other.expect))


def _untimed(criterion: Criterion) -> Criterion:
    return evolve(criterion, mechanical=criterion.mechanical and evolve(criterion.mechanical, timeout_seconds=1))
