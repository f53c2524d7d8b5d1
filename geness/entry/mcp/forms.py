"""A card as a form, and what counts as an answer to one."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mcp import types

from geness.engine.workspace.language import users_translation
from geness.entry.mcp.answers import FormAnswer
from geness.model.codes import Code
from geness.model.request import Answer
from geness.model.speech import retold, speaking, tr
from geness.model.wording import phrase

_ANSWERS: dict[str, Answer] = {phrase("Approve"): "approved", phrase("Reject"): "rejected"}
Form = types.ElicitRequestFormParams


def form_of(pages: Sequence[str]) -> Form:
    """Returns the form for a card. Each of several pages gets a field, since such a client shows one at a time."""
    *earlier, last = pages
    with speaking(users_translation(os.environ)):
        # Named so that they are in order also for a client that sorts them.
        fields = {
            f"about_{number}": _choice(tr("Page {count}", count=number), [tr("Read on")]) | {"description": page}
            for number, page in enumerate(earlier, 1)
        }
        # No default, and the harmless choice first: a host that answers by itself, or a stray Enter, approves nothing.
        answer = _choice(tr("Your answer"), [tr("Decide later"), *map(retold, _ANSWERS)])
        note = {"type": "string", "title": tr("Note"), "description": tr("Your reason, for the agent and the record.")}
        message = tr("Geness asks:") if earlier else last
    fields["answer"] = answer | {"description": last} if earlier else answer
    schema = {"type": "object", "properties": fields | {"note": note}, "required": list(fields)}
    return Form(message=message, requested_schema=schema)


def _choice(title: str, choices: list[str]) -> dict[str, object]:
    return {"type": "string", "title": title, "enum": choices}


def raised_cards(result: Mapping[str, Any]) -> dict[str, str]:
    """Returns the text of each card that the command is held for, by code.

    A command that only mentions a card, as `status` does, raises none.
    """
    data = result["data"]
    # That hold offers its card in a notice, since mending the cause ends it too.
    is_offered = any(reason["code"] == Code.CONFINEMENT_UNAVAILABLE for reason in result["reasons"])
    said = (*result["reasons"], *(result["notices"] if is_offered else ()))
    raised = {reason["subject"] for reason in said if reason["code"] == Code.APPROVAL_REQUIRED}
    requests = data.get("requests") or ([data["request"]] if "request" in data else [])
    return {request["code"]: request["card"] for request in requests if request["code"] in raised}


def answer_in(code: str, reply: object) -> FormAnswer:
    content = reply.content if isinstance(reply, types.ElicitResult) and reply.action == "accept" else None
    choice, note = ((content or {}).get(name) for name in ("answer", "note"))
    with speaking(users_translation(os.environ)):
        answers = _ANSWERS | {retold(label): answer for label, answer in _ANSWERS.items()}
    answer = answers.get(choice) if isinstance(choice, str) else None
    return FormAnswer(code, answer, note if isinstance(note, str) else "")
