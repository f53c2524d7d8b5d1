"""A result as text for people. It is drawn from the JSON, so it can never say anything else."""

from collections.abc import Iterator
from typing import Any

from geness.entry import views
from geness.entry.layout import bold, dim, paragraph, tinted
from geness.model.wording import visible, visible_lines

_MOST_REASONS = 20
# Their output is the answer itself, for a person or a shell to use as it is.
_BARE = ("hash-json", "hash-contract", "hash-plan", "hash-tree", "log", "show", "read-checkpoint")


def render(result: Any) -> str:
    body = list(views.body(result))
    if result["command"] in _BARE and result["decision"] == "CLEAR":
        sections = [body, list(_reasons(result["notices"], "note"))]
    else:
        sections = [
            [_headline(result)],
            body,
            list(_reasons(result["notices"], "note")),
            list(_reasons([r for r in result["reasons"] if r["code"] != "approval_required"], result["decision"])),
            list(_card(result)),
            list(_next(result["next"])),
        ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _headline(result: Any) -> str:
    task, decision = result["task"], result["decision"]
    about = f"{bold(visible(task['slug']))} {dim(task['id'])}  {tinted(task['state'])}" if task else ""
    if result["command"] == "status" and decision == "CLEAR":
        return bold("Tasks of this workspace") if "tasks" in result["data"] else about or "There is no task yet."
    return f"{tinted(decision)}  {about or result['command']}".rstrip()


def _reasons(reasons: Any, tone: str) -> Iterator[str]:
    for reason in reasons[:_MOST_REASONS]:
        first, *quoted = visible_lines(reason["message"])
        subject = "" if reason["subject"] in first else f"  {bold(visible(reason['subject']))}"
        yield f"{tinted(reason['code'], tone)}{subject}"
        yield from paragraph(first, "  ")
        yield from (f"  {dim('│')} {line}" for line in quoted)
    if len(reasons) > _MOST_REASONS:
        yield dim(f"and {len(reasons) - _MOST_REASONS} more; --json lists them all")


def _card(result: Any) -> Iterator[str]:
    raised = any(reason["code"] == "approval_required" for reason in result["reasons"])
    if raised and "request" in result["data"] and result["command"] not in ("approve", "reject"):
        yield from (f"{dim('│')} {line}".rstrip() for line in result["data"]["request"]["card"].split("\n"))


def _next(steps: Any) -> Iterator[str]:
    for number, step in enumerate(steps):
        yield bold("Next" if number == 0 else "Or") + (dim(", for the user") if step["actor"] == "user" else "")
        yield from paragraph(visible(step.get("do", "")), "  ")
        yield f"  {tinted('$ ' + visible(step['run']), 'command')}"
