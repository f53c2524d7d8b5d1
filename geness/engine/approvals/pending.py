"""The cards about lessons that await the user, found without loading memory where there are none."""

from geness.engine.workspace.context import Workspace
from geness.model.request import NO_TASK, Request


def pending_about_lessons(workspace: Workspace) -> list[Request]:
    if unanswered := [request for request in workspace.runtime.requests(NO_TASK) if request.answer is None]:
        from geness.engine.memory.requests import still_pending

        return still_pending(workspace, unanswered)
    return []
