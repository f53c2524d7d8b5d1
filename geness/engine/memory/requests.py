"""Asking the user about a lesson, and carrying out the answer. No task is needed for either."""

from attrs import evolve

from geness.engine.memory.lookup import add_events, find_lesson, lesson_named, memory_optional
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.approvals.card import Reply
from geness.model.approvals.kinds import lesson_card
from geness.model.approvals.requests import lesson_request
from geness.model.codes import Code
from geness.model.guidance import answering
from geness.model.memory.events import LessonEvent, ending_at
from geness.model.request import NO_TASK, Answer, Request
from geness.model.result import Result, refusal
from geness.model.wording import phrase


def ask_about_lesson(workspace: Workspace, request: Request) -> Result[None]:
    """Raises a card about a lesson. It replaces an earlier unanswered card about the same lesson."""
    runtime, request = workspace.runtime, evolve(request, asked_by=workspace.caller)
    with workspace.transaction():
        for other in runtime.requests(NO_TASK):
            if other.answer is None and other.about[0] == request.about[0]:
                runtime.drop_request(NO_TASK, other.code)
        runtime.save_request(NO_TASK, request)
    return Result(None, (request.reason,), next=(answering(request),))


def still_pending(workspace: Workspace, requests: list[Request]) -> list[Request]:
    """Returns the lesson cards that still apply, each with its current text.

    If memory is damaged it returns none, so that other cards can still be answered.
    """
    with memory_optional(workspace):
        return [current for request in requests if (current := _as_of_now(workspace, request))]
    return []


def answer_lesson_request(workspace: Workspace, request: Request, answer: Answer, channel: str, note: str) -> None:
    with workspace.transaction():
        stored = workspace.runtime.requests(NO_TASK)
        is_open = any(other.code == request.code and other.answer is None for other in stored)
        if not (is_open and _as_of_now(workspace, request)):
            raise refusal(
                Code.REQUEST_STALE,
                request.code,
                phrase("What the {own_kind} card showed has changed since.", own_kind=request.kind),
            )
        lesson, reply = lesson_named(workspace, request.about[0]), Reply(request, channel, timestamp())
        add_events(workspace, lesson_card(request.kind).answered(lesson, answer, reply))
        workspace.runtime.save_request(NO_TASK, evolve(request, answer=answer, note=workspace.portable(note)))


def ending_event(lesson_id: str, status: str, reason: str, successor: str) -> LessonEvent:
    return ending_at(timestamp(), lesson_id, status, reason, successor)


def _as_of_now(workspace: Workspace, request: Request) -> Request | None:
    lesson = find_lesson(workspace, request.about[0])
    current = lesson_request(request.kind, lesson, request.about) if lesson else None
    return evolve(request, card=current.card) if current and current.code == request.code else None
