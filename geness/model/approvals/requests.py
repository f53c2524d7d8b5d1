"""Requests as they stand now: their codes, their cards, and which still await an answer.

The kinds of card are imported on first use, since most commands meet no request.
"""

from typing import TYPE_CHECKING

from attrs import evolve

from geness.model.request import Kind, Request
from geness.model.situation import Situation

if TYPE_CHECKING:
    from geness.model.approvals.card import TaskCard
    from geness.model.memory.evaluator import Lesson


def request_code(situation: Situation, kind: Kind, about: tuple[str, ...]) -> str | None:
    """Returns the code that such a request has now, or None where there is no such thing to ask."""
    found = _about_a_task(kind)
    return found.code(situation, kind, about) if found else None


def pending_requests(situation: Situation) -> list[Request]:
    return [
        request
        for request in situation.requests
        if request.answer is None and request.code == request_code(situation, request.kind, request.about)
    ]


def card(situation: Situation, kind: Kind, about: tuple[str, ...], code: str) -> str:
    from geness.model.approvals.kinds import task_card

    return task_card(kind).text(situation, about, code)


def with_card(situation: Situation, request: Request) -> Request:
    """Returns the request with its card as of now, in the language that is spoken."""
    return evolve(request, card=card(situation, request.kind, request.about, request.code))


def asks_again(request: Request, command: str) -> bool:
    """Whether the command would put the same kind of card before the user."""
    found = _about_a_task(request.kind)
    return found is not None and found.asked_by == command


def lesson_request(kind: Kind, lesson: "Lesson", about: tuple[str, ...]) -> Request | None:
    """Returns the request with its card, or None where there is no such thing to ask now."""
    from geness.model.approvals.kinds import lesson_card

    found = lesson_card(kind)
    code = found.code(lesson, kind, about)
    return Request(kind, code, found.text(lesson, about, code), about) if code else None


def _about_a_task(kind: Kind) -> "TaskCard | None":
    from geness.model.approvals.card import TaskCard
    from geness.model.approvals.kinds import card_of

    return found if isinstance(found := card_of(kind), TaskCard) else None
