"""The user's answers to the forms that an MCP client showed. No command and no tool reaches this."""

from collections.abc import Sequence
from typing import NamedTuple

from geness.engine.approvals.answers import record_answer
from geness.engine.approvals.requests import requests_to_answer
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model.request import Answer
from geness.model.result import Reason, Refusal, Result, unchanged
from geness.porcelain.approve import Answered, Answers

CHANNEL = "mcp"


class FormAnswer(NamedTuple):
    code: str
    # None for a form that was left unanswered.
    answer: Answer | None
    note: str = ""


def record_forms(workspace: Workspace, answers: Sequence[FormAnswer]) -> Result[Answers]:
    """Records the user's answers to forms. Each is recorded separately, so one stale card does not lose the others."""
    answered: list[Answered] = []
    left: list[Reason] = []
    notices: list[Reason] = []
    for code, answer, note in answers:
        try:
            requests = requests_to_answer(workspace, code, answer or "approved")
            if not requests:
                notices.append(unchanged(code, "It was answered already."))
            elif answer is None:
                left.append(requests[0].reason)
            else:
                record_answer(workspace, requests[0], answer, CHANNEL, words(note, "note"))
                answered.append(Answered(requests[0].kind, code, answer))
        except Refusal as refused:
            left += refused.result.reasons
    return Result(Answers(CHANNEL, tuple(answered)), tuple(left), tuple(notices))
