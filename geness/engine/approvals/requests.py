"""Raises a card for the user, and finds it again when they answer."""

from geness.engine.approvals.pending import pending_about_lessons
from geness.engine.task.changes import note_event
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.approvals.requests import pending_requests, request_code, with_card
from geness.model.codes import Code
from geness.model.request import NO_TASK, Answer, Kind, Request
from geness.model.result import Reason, Refusal, refusal
from geness.model.speech import speaking
from geness.model.wording import phrase


def ask_user(workspace: Workspace, kind: Kind, *about: str) -> Reason:
    """Raises a card, and returns the reason that says it is waiting. It replaces an earlier card for the same thing."""
    situation, runtime = observe(workspace), workspace.runtime
    task = situation.task
    code = request_code(situation, kind, about)
    if code is None:
        raise stale(kind, phrase("What this was to ask changed meanwhile. Run the command again."))
    with speaking(None):
        request = with_card(situation, Request(kind, code, "", about, asked_by=workspace.caller))
    with workspace.transaction():
        unanswered = [other for other in runtime.requests(task.id) if other.answer is None]
        for other in unanswered:
            # A revision's note is only another wording of the same request.
            if other.kind == kind and (other.about == about or kind == "revise") and other.code != code:
                runtime.drop_request(task.id, other.code)
        if request not in unanswered:
            runtime.save_request(task.id, request)
        if all(other.code != code for other in unanswered):
            note_event(workspace, task, "request", f"Asked the user: {request.label} ({code}).")
    return request.reason


def requests_to_answer(workspace: Workspace, code: str | None, answer: Answer) -> list[Request]:
    """Returns the waiting card with this code, or all waiting cards if no code is given, each with its current text.

    The list is empty if the user has already given this same answer.
    """
    about_lessons = [request for request in pending_about_lessons(workspace) if code in (None, request.code)]
    asked = [request for request in workspace.runtime.requests(NO_TASK) if code in (None, request.code)]
    if asked and (code or workspace.find_task() is None):
        return about_lessons or _answered_already(asked[-1], answer)
    if code:
        task_id = workspace.runtime.task_that_asked(workspace.id, code) or _go_to_asker(workspace, code)
        if task_id is None or (workspace.selector and workspace.task().id != task_id):
            raise stale(code, phrase("No request has this code. `geness status --all` shows what is pending."))
        workspace.select(task_id)
    situation = observe(workspace)
    pending = [request for request in pending_requests(situation) if code in (None, request.code)]
    if pending or about_lessons:
        with speaking(workspace.translation):
            return [*(with_card(situation, request) for request in pending), *about_lessons]
    last = next((request for request in reversed(situation.requests) if code in (None, request.code)), None)
    if last is None:
        raise stale("request", phrase("No card is waiting."))
    return _answered_already(last, answer)


def _go_to_asker(workspace: Workspace, code: str) -> str | None:
    for other in workspace.other_worktrees():
        if task_id := workspace.runtime.task_that_asked(other.id, code):
            workspace.go_to(other, task_id)
            return task_id
    return None


def _answered_already(last: Request, answer: Answer) -> list[Request]:
    if last.answer is None:
        raise stale(
            last.code,
            phrase("What the {own_kind} card showed has changed since. It must be asked again.", own_kind=last.kind),
        )
    if last.answer != answer:
        raise stale(
            last.code,
            phrase("The {own_kind} request was {own_answer} already.", own_kind=last.kind, own_answer=last.answer),
        )
    return []


def stale(subject: str, message: str) -> Refusal:
    return refusal(Code.REQUEST_STALE, subject, message)
