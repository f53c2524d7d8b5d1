"""A result as text for people. It is drawn from the JSON, so it can never say anything else."""

import os
from collections.abc import Iterator
from typing import Any

from geness.engine.workspace.language import users_translation
from geness.entry import views
from geness.entry.layout import badge, bold, dim, paragraph, tinted, width
from geness.model.speech import retold, speaking, tr
from geness.model.wording import folded, visible, visible_lines

_MOST_REASONS = 20
# Their output is the answer itself, for a person or a shell to use as it is.
_BARE = ("hash-json", "hash-contract", "hash-plan", "hash-tree", "log", "show", "read-checkpoint")
_PLAIN_FROM_NEXT = ("approval_required",)
_PLAIN_FROM_STATUS = (*_PLAIN_FROM_NEXT, "evidence_missing", "step_open")


def render_for_user(result: Any) -> str:
    with speaking(users_translation(os.environ)):
        return render(result)


def render(result: Any) -> str:
    if markdown := result["data"].get("markdown"):
        return str(markdown).removesuffix("\n")
    body = list(views.body(result))
    if result["command"] in _BARE and result["decision"] == "CLEAR":
        sections = [body, list(_reasons(result["notices"], "note"))]
    else:
        is_status = "steps" in result["data"]
        sections = [
            [_headline(result)],
            body,
            list(_reasons(_without(result["notices"], _PLAIN_FROM_STATUS if is_status else _PLAIN_FROM_NEXT), "note")),
            list(_reasons(_without(result["reasons"], _PLAIN_FROM_NEXT), result["decision"])),
            list(_card(result)),
            list(_next(result["next"])),
        ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _without(reasons: Any, codes: tuple[str, ...]) -> Any:
    return [reason for reason in reasons if reason["code"] not in codes]


def _headline(result: Any) -> str:
    task, decision = result["task"], result["decision"]
    about = f"{bold(visible(task['slug']))} {dim(task['id'])}  {badge(task['state'])}" if task else ""
    if result["command"] == "status" and decision == "CLEAR":
        return bold(tr("Tasks of this project")) if "tasks" in result["data"] else about or tr("There is no task yet.")
    return f"{badge(decision)}  {about or result['command']}".rstrip()


def _reasons(reasons: Any, tone: str) -> Iterator[str]:
    for reason in reasons[:_MOST_REASONS]:
        first, *quoted = visible_lines(retold(reason["message"]))
        subject = visible(reason["subject"])
        is_said = f"`{subject}`" in first or first.startswith(f"{subject},")
        yield tinted(reason["code"], tone) + ("" if is_said else f"  {bold(subject)}")
        yield from paragraph(first, "  ")
        yield from (f"  {dim('│')} {line}" for line in quoted)
    if len(reasons) > _MOST_REASONS:
        yield dim(tr("and {count} more; --json lists them all", count=len(reasons) - _MOST_REASONS))


def _card(result: Any) -> Iterator[str]:
    raised = any(reason["code"] == "approval_required" for reason in result["reasons"])
    if raised and "request" in result["data"] and result["command"] not in ("approve", "reject"):
        yield from (f"{dim('│')} {line}".rstrip() for line in folded(result["data"]["request"]["card"], width() - 2))


def _next(steps: Any) -> Iterator[str]:
    for number, step in enumerate(steps):
        yield bold(tr("Next") if number == 0 else tr("Or")) + (dim(tr(", for you")) if step["actor"] == "user" else "")
        yield from paragraph(visible(retold(step.get("do", ""))), "  ")
        yield f"  {tinted('$ ' + visible(step['run']), 'command')}"
