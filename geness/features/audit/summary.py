"""An audit's result as Markdown, for a CI job's summary."""

from collections.abc import Iterator, Sequence

from geness.features.audit.findings import Audit, AuditedCriterion, AuditedTask
from geness.model.checks.keeping import fates_in_words
from geness.model.codes import Code, exit_status
from geness.model.documents.markdown import block, code, document, inline, section, table, with_code
from geness.model.result import Reason, Result
from geness.model.strength.outcome import tally_of
from geness.model.wording import counted, shortened

# GitHub drops a summary that is larger than 1 MiB.
_MOST_BYTES = 150_000
_TO_VOUCH_FOR = (Code.TO_VOUCH_FOR, Code.FAILURE_TOLERATED)
_FAILS_ON_BASE = {True: "yes", False: "**not shown**", None: ""}


def audit_summary(result: Result[object]) -> str:
    status = max((exit_status(reason.code) for reason in result.reasons), default=0)
    decision = ("CLEAR", "HOLD", "ERROR")[min(status, 2)]
    audit = result.data if isinstance(result.data, Audit) else None
    fates = [item.status for item in audit.guarantees] if audit else []
    vouched = [notice for notice in result.notices if notice.code in _TO_VOUCH_FOR]
    unproven = [notice for notice in result.notices if notice.code not in _TO_VOUCH_FOR]
    return document(
        f"## Geness audit: {decision}",
        _extent(audit) if audit else "",
        f"Guarantees of the base that it reaches: {fates_in_words(fates)}." if fates else "",
        section("### What holds" if status == 1 else "### What went wrong", _reasons(result.reasons)),
        section("### For the reviewer to vouch for", _reasons(vouched)),
        section("### What the audit could not prove", _reasons(unproven)),
        _bounded([_task(task) for task in audit.audited], "\n\n") if audit else "",
    )


def _extent(audit: Audit) -> str:
    return (
        f"{counted(len(audit.audited), 'task')} and {counted(len(audit.changed), 'changed file')} at "
        f"{code(audit.head[:12])}, against {code(audit.base)} from {code(audit.fork[:12])}."
    )


def _task(task: AuditedTask) -> str:
    scopes = {"May change": task.allowed_scope, "Must not change": task.forbidden_scope}
    return section(
        f"### {code(task.dir.rpartition('/')[2])}: {task.state}",
        f"Goal: {inline(shortened(task.goal, 1000))}" if task.goal else "",
        *(f"{name}: {', '.join(map(code, patterns))}" for name, patterns in scopes.items() if patterns),
        table(["Criterion", "Rerun", "Fails on the base", "Outcome", "Command"], map(_criterion, task.criteria)),
        tally_of(task.caught, task.wrong_versions) if task.wrong_versions else "",
    )


def _criterion(row: AuditedCriterion) -> list[str]:
    name = inline(row.id) + ("" if row.required else " (optional)")
    command = code(shortened(row.command.strip().replace("\n", " ⏎ "), 500)) if row.command else ""
    return [name, row.verdict, _FAILS_ON_BASE[row.fails_on_base], inline(shortened(row.outcome, 500)), command]


def _reasons(reasons: Sequence[Reason]) -> str:
    return _bounded(["\n".join(_reason(reason)) for reason in reasons], "\n")


def _reason(reason: Reason) -> Iterator[str]:
    first, _, quoted = reason.message.partition("\n")
    subject = "" if f"`{reason.subject}`" in first or not reason.subject else f"{code(reason.subject)}: "
    label = "" if reason.code in (Code.TO_VOUCH_FOR, Code.NOT_PROVEN, Code.NOT_AUDITED) else f"**{reason.code}** "
    # The item starts with a word of Geness's own or a code span, so that no text can open a block.
    yield f"- {label}{subject}{with_code(first)}"
    if quoted:
        language = "diff" if reason.code in (Code.TESTS_CHANGED, Code.TO_VOUCH_FOR) else "text"
        yield from (f"  {line}" for line in block(quoted, language).split("\n"))


def _bounded(items: Sequence[str], between: str) -> str:
    size = 0
    for at, item in enumerate(items):
        if (size := size + len(item.encode())) > _MOST_BYTES:
            return between.join([*items[:at], f"- and {len(items) - at:,} more, which `--json` lists"])
    return between.join(items)
