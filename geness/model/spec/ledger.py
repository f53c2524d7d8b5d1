"""The interview ledger: its entries and its closing rule."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from attrs import field

from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.spec.fields import Name, Verbatim
from geness.model.values import frozen
from geness.model.wording import phrase, shortened

Kind = Literal["question", "answer", "deferral", "fact", "assumption", "contradiction", "restatement", "audit"]
Topic = Literal["goal", "scope", "constraints", "outputs", "failure_cases", "verification"]
Lane = Literal["closer", "contrarian", "gap_hunter"]

REQUEST_ID = "R"
USER_KINDS = ("answer", "deferral")
OPEN_KINDS = ("question", "assumption", "contradiction")


@frozen
class Entry:
    id: Name
    kind: Kind
    text: Verbatim
    topic: Topic | None = None
    source: Literal["user", "code", "research"] | None = None
    resolves: tuple[Name, ...] = ()
    supersedes: tuple[Name, ...] = ()
    ref: Verbatim = ""
    quote: Verbatim = ""
    lane: Lane | None = None
    meant_for: Literal["user", "code"] = field(default="user", metadata={"key": "for"})

    @property
    def is_users(self) -> bool:
        return self.source == "user"

    def can_resolve(self, other: "Entry") -> bool:
        return self.is_users or (self.kind == "fact" and other.kind == "question" and other.meant_for == "code")


def request_entry(request: str) -> Entry:
    return Entry(REQUEST_ID, "answer", request, source="user")


def live_entries(ledger: Sequence[Entry]) -> list[Entry]:
    superseded = {name for entry in ledger for name in entry.supersedes}
    return [entry for entry in ledger if entry.id not in superseded]


def open_entries(ledger: Sequence[Entry]) -> list[Entry]:
    live = live_entries(ledger)
    by_id = {entry.id: entry for entry in live}
    resolved = {name for entry in live for name in entry.resolves if name in by_id and entry.can_resolve(by_id[name])}
    restatements = [entry.id for entry in live if entry.kind == "restatement"]
    return [
        entry
        for entry in live
        if (entry.kind in OPEN_KINDS or entry.id in restatements[-1:]) and entry.id not in resolved
    ]


def brief_reasons(ledger: Sequence[Entry], *, quick: bool) -> Iterator[Reason]:
    for entry in open_entries(ledger):
        by = (
            phrase("a fact or the user's answer")
            if entry.meant_for == "code"
            else phrase("the user's answer or deferral")
        )
        yield Reason(
            Code.ENTRY_OPEN,
            entry.id,
            phrase(
                "This {own_kind} awaits {own_answer}: {text}",
                own_kind=entry.kind,
                own_answer=by,
                text=shortened(entry.text, 200),
            ),
        )
    if quick:
        return
    live = live_entries(ledger)
    covered = {entry.topic for entry in live if entry.is_users}
    for topic in get_args(Topic):
        if topic not in covered:
            yield Reason(Code.TOPIC_UNCOVERED, topic, phrase("No answer or deferral from the user has this topic."))
    last_decision = max((at for at, entry in enumerate(live) if entry.is_users and entry.topic), default=0)
    audited = {entry.lane for entry in live[last_decision:] if entry.kind == "audit"}
    for lane in get_args(Lane):
        if lane not in audited:
            yield Reason(
                Code.AUDIT_MISSING, lane, phrase("This lane has had no self-review since the user's last decision.")
            )
    if not any(entry.kind == "restatement" for entry in live):
        yield Reason(Code.RESTATEMENT_MISSING, "restatement", phrase("Restate the task, and have a person confirm it."))


def user_is_due(ledger: Sequence[Entry]) -> bool:
    """Whether the last three questions were settled without the user."""
    by_id = {entry.id: entry for entry in ledger}
    settled: set[str] = set()
    for entry in reversed(ledger):
        if entry.is_users:
            break
        settled.update(name for name in entry.resolves if entry.can_resolve(by_id[name]))
    return len(settled) >= 3
