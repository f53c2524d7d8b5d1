"""The one table of what holds an approved task. `verify`, `done`, `status`, `adopt`, `next` and the worker read it."""

from collections.abc import Iterator

from geness.model.holds.bent_tests import BENT_TESTS
from geness.model.holds.beyond_layout import BEYOND_LAYOUT
from geness.model.holds.criteria import CRITERIA, FAILURES
from geness.model.holds.documents import DOCUMENTS
from geness.model.holds.guarantees import GUARANTEES
from geness.model.holds.hold import Adoption, Hold, Verification
from geness.model.holds.shortcuts import SHORTCUTS
from geness.model.holds.steps import OPEN_STEPS
from geness.model.holds.strays import STRAYS
from geness.model.holds.unproven import UNPROVEN
from geness.model.result import Reason
from geness.model.situation import Situation

# Results and the card of `adopt` list their reasons in this order.
HOLDS: tuple[Hold, ...] = (
    DOCUMENTS,
    BEYOND_LAYOUT,
    STRAYS,
    BENT_TESTS,
    SHORTCUTS,
    OPEN_STEPS,
    CRITERIA,
    GUARANTEES,
    UNPROVEN,
)


def reasons_against_completion(situation: Situation) -> Iterator[Reason]:
    return (reason for hold in _that_apply(situation) for reason in hold.reasons(situation))


def reasons_against_work(situation: Situation) -> Iterator[Reason]:
    return (reason for hold in _that_apply(situation) if hold.precedes_work for reason in hold.reasons(situation))


def reasons_after_verify(situation: Situation, verification: Verification) -> Iterator[Reason]:
    return (
        reason
        for hold in _that_apply(situation)
        for reason in hold.reasons(situation)
        if hold.stops_verify(reason, verification)
    )


def notices_after_verify(situation: Situation) -> Iterator[Reason]:
    return (reason for hold in _that_apply(situation) if hold.is_notice_of_verify for reason in hold.reasons(situation))


def holds_in_force(situation: Situation, *, only_before_work: bool = False) -> list[Hold]:
    return [
        hold
        for hold in _that_apply(situation)
        if (hold.precedes_work or not only_before_work) and any(hold.reasons(situation))
    ]


def adoptions(situation: Situation) -> list[Adoption]:
    """Returns the adoption of each hold that has something for the user to accept now."""
    return [
        hold.adoption for hold in _that_apply(situation) if hold.adoption and list(hold.adoption.subjects(situation))
    ]


def is_adoptable(reason: Reason) -> bool:
    return any(hold.adoption and reason.code in hold.codes for hold in HOLDS)


def worker_can_mend(reason: Reason) -> bool:
    return any(hold.worker_can_mend and reason.code in hold.codes for hold in HOLDS)


def reasons_for_worker(situation: Situation) -> list[Reason]:
    """Returns what a worker is told to mend. Failed checks come first, since a long list loses its end."""
    holds = (hold for hold in _that_apply(situation) if hold.worker_can_mend)
    told = (reason for hold in holds for reason in hold.reasons(situation) if hold.tells_worker(reason, situation))
    return sorted(told, key=lambda reason: reason.code not in FAILURES)


def _that_apply(situation: Situation) -> tuple[Hold, ...]:
    """Returns the holds to consider: all, or only the one on the documents while git has put those out of reach.

    git has then taken the work away too, so what is left in the tree says nothing about the task.
    """
    return (DOCUMENTS,) if situation.written.way_back else HOLDS
