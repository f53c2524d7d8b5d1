"""A card as a form, and what counts as an answer to one."""

from collections.abc import Mapping, Sequence
from typing import Any

from mcp import types

from geness.entry.mcp.answers import FormAnswer
from geness.model.codes import Code
from geness.model.request import Answer

_ANSWERS: dict[str, Answer] = {"Approve": "approved", "Reject": "rejected"}
# No default, and the harmless choice first: a host that answers by itself, or a stray Enter, approves nothing.
_ANSWER = {"type": "string", "title": "Your answer", "enum": ["Decide later", *_ANSWERS]}
_NOTE = {"type": "string", "title": "Note", "description": "Your reason, for the agent and the record."}
Form = types.ElicitRequestFormParams


def form_of(pages: Sequence[str]) -> Form:
    """A card of several pages gets a field for each, since such a client shows one field at a time."""
    *earlier, last = pages
    # Named so that they are in order also for a client that sorts them.
    fields = {
        f"about_{number}": {"type": "string", "title": f"Page {number}", "description": page, "enum": ["Read on"]}
        for number, page in enumerate(earlier, 1)
    }
    fields["answer"] = _ANSWER | {"description": last} if earlier else _ANSWER
    schema = {"type": "object", "properties": fields | {"note": _NOTE}, "required": list(fields)}
    return Form(message="Geness asks:" if earlier else last, requested_schema=schema)


def raised_cards(result: Mapping[str, Any]) -> dict[str, str]:
    """By code, those that the command holds for. One that only mentions a card, as `status` does, asks nothing."""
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
    answer = _ANSWERS.get(choice) if isinstance(choice, str) else None
    return FormAnswer(code, answer, note if isinstance(note, str) else "")
