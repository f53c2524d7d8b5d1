"""The cards about lessons that await the user, found without loading memory where there are none."""

from geness.model.request import NO_TASK, Request
from geness.plumbing.workspace import Workspace


def pending_about_lessons(workspace: Workspace) -> list[Request]:
    if unanswered := [request for request in workspace.runtime.requests(NO_TASK) if request.answer is None]:
        from geness.plumbing.lesson_requests import still_pending

        return still_pending(workspace, unanswered)
    return []
