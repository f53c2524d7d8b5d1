"""How each command's `data` reads in a terminal."""

from collections.abc import Callable, Iterator
from typing import Any

from geness.entry.audit_view import audited
from geness.entry.layout import badge, bold, dim, paragraph, tinted
from geness.model.lifecycle import STAGES
from geness.model.speech import retold, tr
from geness.model.wording import columns, counted, listed, padded, shortened, visible, visible_lines

_MARKS = {"PASS": "✓", "FAIL": "✗", "INDETERMINATE": "?", "NOT_RUN": "·"}
_ADDED_TO_ANY = ("request", "requests", "blocker", "lessons", "lesson", "history", "earlier_decisions")
# Of no use to a person who is about to read a card.
_WITH_A_CARD = ("digest", "profile")


def body(result: Any) -> Iterator[str]:
    hidden = (*_ADDED_TO_ANY, *(_WITH_A_CARD if result["command"] in ("contract", "plan") else ()))
    data = {name: value for name, value in result["data"].items() if name not in hidden}
    # A command that was refused may carry the data of the gate that refused it.
    for field, view in _VIEWS.items():
        if field in data:
            yield from view(data, result)
            break
    else:
        yield from _fields(data)
    if earlier := result["data"].get("earlier_decisions"):
        from geness.entry.guarantee_views import earlier_lines

        yield from ("", *earlier_lines(earlier))
    if result["data"].get("lessons") or "lesson" in result["data"]:
        from geness.entry.lesson_views import lesson_lines

        yield from [""] if data else []
        yield from lesson_lines(result["data"])


def _fields(data: Any) -> Iterator[str]:
    shown = {name: value for name, value in data.items() if value not in (None, "", [])}
    width = max(map(columns, shown), default=0)
    for name, value in shown.items():
        text = listed(map(str, value), 20) if isinstance(value, list) else str(value)
        text = ("yes" if value else "no") if isinstance(value, bool) else text
        yield from paragraph(visible(text), f"{dim(padded(name, width))}  ")


def _status(data: Any, result: Any) -> Iterator[str]:
    task = result["task"]
    yield from paragraph(visible(shortened(data["goal"], 300)))
    yield ""
    reached = STAGES.index(task["stage"]) + (task["state"] == "COMPLETED")
    passed = [tinted(f"✓ {retold(stage)}", "PASS") for stage in STAGES[:reached]]
    current = [bold(tinted(f"● {retold(stage)}", task["state"])) for stage in STAGES[reached : reached + 1]]
    yield "  ".join([*passed, *current, *(dim(f"○ {retold(stage)}") for stage in STAGES[reached + 1 :])])
    if data["criteria"]:
        yield from ("", bold(tr("Criteria")), *_criteria(data, result))
    if len(data["steps"]) > 1:
        yield from ("", bold(tr("Steps")))
        for step in data["steps"]:
            mark = tinted("✓", "PASS") if step["finished"] else dim("○")
            yield from paragraph(visible(step["outcome"]), f"  {mark} {visible(step['id'])}  ")
    holder = None if data["holder"] == "terminal" else data["holder"]
    changed = tr("{path_list}", path_list=listed(data["changed"]))
    if facts := list(_fields({tr("changed"): changed, tr("writer"): holder, tr("note"): data["note"]})):
        yield from ("", *facts)


def _criteria(data: Any, _: Any) -> Iterator[str]:
    criteria = data["criteria"]
    id_width = max((columns(visible(row["id"])) for row in criteria), default=0)
    verdict_width = max((columns(retold(row["verdict"])) for row in criteria), default=0)
    for row in criteria:
        verdict = row["verdict"]
        mark, name = tinted(_MARKS[verdict], verdict), padded(visible(row["id"]), id_width)
        lead = f"  {mark} {name}  {badge(verdict, verdict_width)}  "
        yield from paragraph(visible(row["outcome"] or "…") + ("" if row["required"] else " " + tr("(optional)")), lead)


def _progress(data: Any, _: Any) -> Iterator[str]:
    scope = {tr("may change"): data["allowed_scope"], tr("must not change"): data["forbidden_scope"]}
    yield from _fields({**scope, tr("finished"): data["finished"]})
    if data["ready"]:
        yield from ("", bold(tr("Ready")))
    for step in data["ready"]:
        yield from paragraph(visible(step["outcome"]), f"  {visible(step['id'])}  ")


def _board(data: Any, _: Any) -> Iterator[str]:
    for task in data["tasks"]:
        yield f"  {dim(task['id'])}  {badge(task['state'], 13)}  {visible(task['slug'])}"
        place = tr("{folder} (removed)", folder=task["worktree"]) if task["worktree_removed"] else task["worktree"]
        facts = (
            [task["branch"] or tr("detached HEAD"), place]
            if task["verified_here"]
            else [tr("a record, not verified here")]
        )
        yield from (dim(line) for line in paragraph(visible(" · ".join([task["date"], *facts])), " " * 12))
        for card in task["cards"]:
            answer = tinted(f"geness approve {card['code']}", "command")
            yield " " * 12 + bold(tr("{own_kind} card waits:", own_kind=card["kind"])) + f" {answer}"
    if not data["tasks"]:
        yield "  " + tr("None yet.")


def _log(data: Any, _: Any) -> Iterator[str]:
    day = None
    for event in data["events"]:
        if day != (day := event["at"][:10]):
            yield bold(f"{day} (UTC)")
        yield from paragraph(
            visible(event["summary"]), f"  {dim(event['at'][11:19])}  {tinted(event['state'].ljust(13))}  "
        )


def _evidence(data: Any, _: Any) -> Iterator[str]:
    evidence = data["evidence"]
    age = evidence["purpose"] if evidence["purpose"] != "verify" else "fresh" if data["fresh"] else "stale"
    yield f"{bold(evidence['id'])}  {visible(evidence['criterion'])}  {tinted(evidence['verdict'])}  {dim(age)}"
    is_run = evidence["method"] == "mechanical"
    when = evidence["started_at"] + (f", for {evidence['seconds']:.1f} s" if is_run else "")
    facts = {
        "why": evidence["detail"],
        "by": evidence["observer"],
        "when": when,
        "exit": evidence["exit_status"],
        "tests": ", ".join(f"{count:,} {outcome}" for outcome, count in (evidence["test_counts"] or {}).items()),
        "tolerated": list(evidence["tolerated"]),
        "tree": evidence["tree"][:19],
    }
    yield from _fields({**facts, "artifacts": list(evidence["artifacts"])})
    yield ""
    yield from (bold(line) for line in visible_lines(f"{'$ ' if is_run else ''}{evidence['command']}"))
    if data["truncated"]:
        yield dim("… only the end is shown; --full gives all")
    yield from visible_lines(data["output"].rstrip("\n")) if data["output"] else ()


def _diagnosis(data: Any, _: Any) -> Iterator[str]:
    yield f"geness {data['version']}"
    for finding in data["findings"]:
        mark = tinted("✓", "PASS") if finding["ok"] else tinted("✗", "FAIL")
        yield from paragraph(visible(finding["detail"]), f"  {mark} {finding['name']:15}")
    doubtful = [receipt for receipt in data["receipts"] if receipt["status"] != "current"]
    yield from (
        "",
        f"{counted(len(data['receipts']), 'receipt')}, {len(data['receipts']) - len(doubtful)} current",
    )
    yield from (f"  {tinted(receipt['status'])}  {visible(receipt['document'])}" for receipt in doubtful)


def _answers(data: Any, _: Any) -> Iterator[str]:
    for item in data["answered"]:
        fields = {"own_answer": item["answer"], "own_kind": item["kind"], "code": item["code"]}
        yield tr("You {own_answer} the {own_kind} card {code}.", **fields)


def _changes(data: Any, _: Any) -> Iterator[str]:
    for change in data["changes"]:
        yield from paragraph(visible(change), "- ")


def _hashed(data: Any, _: Any) -> Iterator[str]:
    yield data["canonical"] or data["digest"]


def _guarantees(data: Any, _: Any) -> Iterator[str]:
    from geness.entry.guarantee_views import guarantee_lines

    return guarantee_lines(data)


def _demo(data: Any, _: Any) -> Iterator[str]:
    yield f"The task is {tinted(data['state'])}. Its five documents are in"
    yield f"  {visible(data['documents'])}"


_VIEWS: dict[str, Callable[[Any, Any], Iterator[str]]] = {
    "attempts": _status,
    "audited": lambda data, _: audited(data, _criteria),
    "criteria": _criteria,
    "guarantees": _guarantees,
    "ready": _progress,
    "tasks": _board,
    "events": _log,
    "evidence": _evidence,
    "findings": _diagnosis,
    "answered": _answers,
    "changes": _changes,
    "canonical": _hashed,
    "documents": _demo,
}
