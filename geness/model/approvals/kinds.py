"""The one table of the kinds of card. A `Kind` that has no definition here fails the type check."""

from typing import TYPE_CHECKING, assert_never

from geness.model.approvals.card import TaskCard
from geness.model.approvals.course import CancelCard, ReopenCard, ReviseCard, TakeoverCard, UnblockCard
from geness.model.approvals.terms import ContractCard, PlanCard
from geness.model.approvals.work import AdoptCard, AttestCard
from geness.model.request import Kind

if TYPE_CHECKING:
    from geness.model.approvals.lessons import LessonCard


def card_of(kind: Kind) -> "TaskCard | LessonCard":
    match kind:
        case "contract":
            return ContractCard()
        case "plan":
            return PlanCard()
        case "adopt":
            return AdoptCard()
        case "attest":
            return AttestCard()
        case "takeover":
            return TakeoverCard()
        case "unblock":
            return UnblockCard()
        case "reopen":
            return ReopenCard()
        case "revise":
            return ReviseCard()
        case "cancel":
            return CancelCard()
        case "unconfined":
            from geness.model.approvals.unconfined import UnconfinedCard

            return UnconfinedCard()
        case "enforce" | "retire" | "reword":
            # A task's card must not wait for the rules of memory to load.
            from geness.model.approvals.lessons import EnforceCard, RetireCard, RewordCard

            return EnforceCard() if kind == "enforce" else RetireCard() if kind == "retire" else RewordCard()
        case _:
            assert_never(kind)


def task_card(kind: Kind) -> TaskCard:
    found = card_of(kind)
    assert isinstance(found, TaskCard), f"the {kind} card is about a lesson"
    return found


def lesson_card(kind: Kind) -> "LessonCard":
    found = card_of(kind)
    assert not isinstance(found, TaskCard), f"the {kind} card is about a task"
    return found
