"""A result as text for people. It is drawn from the JSON, so it can never say anything else."""

from collections.abc import Iterator
from typing import Any

from geness.entry import views
from geness.entry.layout import bold, dim, paragraph, tinted, width
from geness.model.wording import folded, visible, visible_lines

_MOST_REASONS = 20
# Their output is the answer itself, for a person or a shell to use as it is.
_BARE = ("hash-json", "hash-contract", "hash-plan", "hash-tree", "log", "show", "read-checkpoint")
_PLAIN_FROM_NEXT = ("approval_required",)
_PLAIN_FROM_STATUS = (*_PLAIN_FROM_NEXT, "evidence_missing", "step_open")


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
    about = f"{bold(visible(task['slug']))} {dim(task['id'])}  {tinted(task['state'])}" if task else ""
    if result["command"] == "status" and decision == "CLEAR":
        return bold("Tasks of this project") if "tasks" in result["data"] else about or "There is no task yet."
    return f"{tinted(decision)}  {about or result['command']}".rstrip()


def _reasons(reasons: Any, tone: str) -> Iterator[str]:
    for reason in reasons[:_MOST_REASONS]:
        first, *quoted = visible_lines(reason["message"])
        subject = visible(reason["subject"])
        is_said = f"`{subject}`" in first or first.startswith(f"{subject},")
        yield tinted(reason["code"], tone) + ("" if is_said else f"  {bold(subject)}")
        yield from paragraph(first, "  ")
        yield from (f"  {dim('│')} {line}" for line in quoted)
    if len(reasons) > _MOST_REASONS:
        yield dim(f"and {len(reasons) - _MOST_REASONS} more; --json lists them all")


def _card(result: Any) -> Iterator[str]:
    raised = any(reason["code"] == "approval_required" for reason in result["reasons"])
    if raised and "request" in result["data"] and result["command"] not in ("approve", "reject"):
        yield from (f"{dim('│')} {line}".rstrip() for line in folded(result["data"]["request"]["card"], width() - 2))


def _next(steps: Any) -> Iterator[str]:
    for number, step in enumerate(steps):
        yield bold("Next" if number == 0 else "Or") + (dim(", for the user") if step["actor"] == "user" else "")
        yield from paragraph(visible(step.get("do", "")), "  ")
        yield f"  {tinted('$ ' + visible(step['run']), 'command')}"
