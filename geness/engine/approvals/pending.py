"""Finds the cards that await the user, in the user's language."""

from geness.engine.workspace.context import Workspace
from geness.model.approvals.requests import pending_requests, with_card
from geness.model.request import NO_TASK, Request
from geness.model.situation import Situation
from geness.model.speech import speaking


def pending_about_task(workspace: Workspace, situation: Situation) -> list[Request]:
    pending = pending_requests(situation)
    # A card is stored in English, since the session that shows it may have another locale than the one that asked.
    if not (pending and workspace.translation):
        return pending
    with speaking(workspace.translation):
        return [with_card(situation, request) for request in pending]


def pending_about_lessons(workspace: Workspace) -> list[Request]:
    """Returns the waiting cards about lessons. It loads memory only if such a card was raised."""
    if unanswered := [request for request in workspace.runtime.requests(NO_TASK) if request.answer is None]:
        from geness.engine.memory.requests import still_pending

        with speaking(workspace.translation):
            return still_pending(workspace, unanswered)
    return []
