"""run.md: how the task went."""

from collections.abc import Iterator, Sequence

from geness.model.boundary.manifest import ABSENT
from geness.model.checks.recovery import successors_spent
from geness.model.documents.drafts import title
from geness.model.documents.markdown import (
    WRITTEN_BY_GENESS,
    bullets,
    code,
    document,
    inline,
    moment,
    section,
    table,
)
from geness.model.documents.usage import usage_section
from geness.model.formats.blocks import fenced
from geness.model.record import Record, record_body
from geness.model.task import Event, Task, revision_in_words

HISTORY_LINES = 200


# The kinds of event that tell a reviewer something which no other document has.
_NOTABLE = ("note", "step", "takeover")


def run(task: Task, request: str, events: Sequence[Event], record: Record) -> str:
    if task.has_short_record:
        return _short(task, request, events, record)
    blocker = task.blocker
    steps = (
        f"[{' ' if step in task.open_steps else 'x'}] **{inline(step.id)}** {inline(step.outcome)}"
        for step in task.steps
    )
    history = ([moment(event.at), event.state, inline(event.summary)] for event in events)
    return document(
        f"# Run: {title(request)}",
        WRITTEN_BY_GENESS,
        task.headline,
        section("## Blocked", f"{blocker.category}: {inline(blocker.note)} {blocker.action}" if blocker else ""),
        section("## Steps", bullets(steps)),
        section("## Approvals", table(["What", "By", "Channel", "When (UTC)", "Digest"], _approvals(task))),
        section("## Attempts", *_attempts(task)),
        section("## Revisions", bullets(_revisions(task))),
        usage_section(task.usage),
        section("## Changes that are not this task's", table(["Path", "Why", "Content"], _others(task))),
        section(
            "## History",
            "Only the latest events are here; `geness log` has them all." if len(events) == HISTORY_LINES else "",
            table(["When (UTC)", "State", "What happened"], history),
        ),
        section(
            "## Record",
            "`geness audit` reads this: the hash of each file that was verified, or that is not this task's.",
            fenced("toml geness:record", record_body(record)).rstrip(),
        ),
    )


def _short(task: Task, request: str, events: Sequence[Event], record: Record) -> str:
    notable = (f"{moment(event.at)} UTC: {inline(event.summary)}" for event in events if event.kind in _NOTABLE)
    failed = (
        f"Attempt {item.number} failed {inline(', '.join(item.failed))}." for item in task.attempts if item.failed
    )
    return document(
        f"# Run: {title(request)}",
        f"{task.headline} {WRITTEN_BY_GENESS} `geness audit` reads the block, and `geness log` has the history.",
        bullets([*notable, *failed, *_revisions(task)]),
        usage_section(task.usage),
        section("## Changes that are not this task's", table(["Path", "Why", "Content"], _others(task))),
        fenced("toml geness:record", record_body(record)).rstrip(),
    )


def _revisions(task: Task) -> Iterator[str]:
    for number, item in enumerate(task.revisions, 1):
        when = f"completed {moment(item.completed_at)} UTC" if item.completed_at else "open"
        yield f"Revision {number}, {when}. {inline(revision_in_words(item.kind, item.note))}"


def _approvals(task: Task) -> Iterator[list[str]]:
    for name, receipt in (("Contract", task.contract_receipt), ("Plan", task.plan_receipt)):
        if receipt:
            yield [name, receipt.actor, receipt.channel, moment(receipt.time), code(receipt.digest[:19])]


def _attempts(task: Task) -> Iterator[str]:
    yield table(
        ["Attempt", "Result", "Evidence", "Tree"],
        (
            [
                str(attempt.number),
                f"failed {inline(', '.join(attempt.failed))}" if attempt.failed else "passed",
                ", ".join(attempt.evidence_ids),
                code(attempt.tree[:19]),
            ]
            for attempt in task.attempts
        ),
    )
    if spent := successors_spent(task.counted_attempts):
        yield f"Retries spent: {spent} of {task.contract.execution.retry.max_successors}."


def _others(task: Task) -> Iterator[list[str]]:
    for why, contents in (("adopted by the user", task.adopted), ("another task's work", task.others_work)):
        for path, content in sorted(contents.items()):
            yield [code(path), why, "deleted" if content == ABSENT else code(f"sha256:{content[1:]}")]
    for path in task.set_aside:
        yield [code(path), "set aside by the user", "any"]
    for path, slug in sorted(task.inherited.items()):
        yield [code(path), f"changed before, under the unfinished task {inline(slug)}", ""]
