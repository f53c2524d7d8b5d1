"""interview.md: the ledger, with each answer under what it settles."""

from collections.abc import Iterator, Sequence

from geness.model.documents.drafts import title
from geness.model.documents.markdown import (
    WRITTEN_BY_GENESS,
    bullets,
    code,
    document,
    inline,
    quoted,
    section,
)
from geness.model.spec.ledger import OPEN_KINDS, Entry, live_entries, open_entries
from geness.model.task import Task


def interview(task: Task, ledger: Sequence[Entry]) -> str:
    request, *entries = ledger
    standing = {entry.id for entry in live_entries(ledger)}
    live = [entry for entry in entries if entry.id in standing]
    asked = [entry for entry in live if entry.kind in (*OPEN_KINDS, "restatement")]
    asked_ids = {entry.id for entry in asked}
    loose = [entry for entry in live if entry.id not in asked_ids and asked_ids.isdisjoint(entry.resolves)]
    replaced_by = {name: entry.id for entry in entries for name in entry.supersedes}
    unasked = "This is a quick task: no questions were asked." if task.quick and not entries else ""
    return document(
        f"# Interview: {title(request.text)}",
        f"{WRITTEN_BY_GENESS} {unasked}".strip() if task.has_short_record else WRITTEN_BY_GENESS,
        section("## Request (R)", quoted(request.text)),
        "" if task.has_short_record else unasked,
        section("## Questions", "\n".join(_threads(asked, live, {entry.id for entry in open_entries(ledger)}))),
        section("## Also from the user", bullets(_line(entry) for entry in loose if entry.is_users)),
        section("## Facts", bullets(_line(entry) for entry in loose if entry.kind == "fact")),
        section("## Audits", bullets(_line(entry) for entry in loose if entry.kind == "audit")),
        section(
            "## Superseded",
            bullets(f"{_line(e)} Now {inline(replaced_by[e.id])}." for e in entries if e.id in replaced_by),
        ),
    )


def _threads(asked: Sequence[Entry], live: Sequence[Entry], waiting: set[str]) -> Iterator[str]:
    replies: dict[str, list[Entry]] = {}
    for entry in live:
        for name in entry.resolves:
            replies.setdefault(name, []).append(entry)
    for entry in asked:
        yield f"- {_line(entry)}{' **Still open.**' if entry.id in waiting else ''}"
        yield from (f"  - {_line(reply)}" for reply in replies.get(entry.id, ()))


def _line(entry: Entry) -> str:
    kind = (
        f"{entry.kind} from {'the ' if entry.source != 'research' else ''}{entry.source}"
        if entry.source
        else entry.kind
    )
    labels = ", ".join(filter(None, [kind, entry.lane, entry.topic, entry.ref and code(entry.ref)]))
    words = f' In their words: "{inline(entry.quote)}"' if entry.quote else ""
    # Only a real quote may read as one.
    text = inline(entry.text).replace("In their words:", r"In their words\:")
    return f"**{inline(entry.id)}** ({labels}): {text}{words}"
