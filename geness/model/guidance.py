"""What to do next. From any situation, following it leads to completion or to the user."""

from collections.abc import Iterator, Sequence
from shlex import quote

from geness.model import lifecycle
from geness.model.approvals.requests import asks_again
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.holds.beyond_layout import REVISE
from geness.model.holds.documents import document_reasons
from geness.model.holds.hold import Hold
from geness.model.holds.table import holds_in_force
from geness.model.lease import lease_reasons
from geness.model.lifecycle import State
from geness.model.request import Request
from geness.model.result import Next, Reason
from geness.model.situation import Situation
from geness.model.spec.ledger import brief_reasons, open_entries, user_is_due
from geness.model.wording import as_argument, listed, phrase

START = Next(
    "agent",
    "geness brief start REQUEST",
    phrase("In place of REQUEST, put what is to change, in quotes and word for word."),
)
_RECORD = "geness brief record FILE"
_AS_ENTRIES = phrase("as ledger entries in a FILE outside the project (`geness brief record --help` has the format)")


def next_steps(situation: Situation, pending: Sequence[Request]) -> tuple[Next, ...]:
    """Returns what to do next in an unfinished task: answer its pending cards, or else take the most urgent step."""
    if pending and not situation.written.way_back:
        return tuple(map(answering, pending))
    return (*map(answering, pending), _heeding_rejection(situation, next(_agents_steps(situation))))


def answering(request: Request) -> Next:
    do = phrase("A person must read the {own_kind} card and answer it.", own_kind=request.kind)
    return Next("user", f"geness approve {request.code}", do)


def after_outage(command: str, reasons: Sequence[Reason]) -> tuple[Next, ...]:
    """Returns a step for the user if a host is unavailable. An agent that only tried again would never stop."""
    hosts = listed(f"`{reason.subject}`" for reason in reasons if reason.code is Code.HOST_UNAVAILABLE)
    do = phrase(
        "See that {host_list} is installed and logged in, or wait. Or change the contract's `profile` or method.",
        host_list=hosts,
    )
    return (Next("user", f"geness {command}{' --delegate' if command == 'impl' else ''}", do),) if hosts else ()


def _heeding_rejection(situation: Situation, step: Next) -> Next:
    """Returns the step, changed if it would put the card that was just rejected straight back."""
    last = situation.requests[-1] if situation.requests else None
    if last is None or last.answer != "rejected":
        return step
    if last.kind == "unblock" and situation.task.state is State.BLOCKED and step.run == "geness resume":
        return Next(
            "user", "geness cancel", phrase("Or change the contract, or run `geness resume` to be asked again.")
        )
    if last.kind == "unconfined" and step.run in ("geness impl", "geness plan", "geness verify"):
        return Next(
            "user", step.run, phrase("Mend what keeps checks from being confined first; `geness doctor` names it.")
        )
    if last.kind == "revise" and step == REVISE:
        return Next(
            "user", "geness cancel", phrase("The task then stays as it was completed. Or undo the later changes.")
        )
    if not asks_again(last, step.run):
        return step
    if last.note:
        why = phrase("The last {own_kind} card was rejected: {note}.", own_kind=last.kind, note=last.note.rstrip("."))
    else:
        why = phrase("The last {own_kind} card was rejected. Ask why.", own_kind=last.kind)
    return Next(step.actor, step.run, f"{why} {step.do or ''}".strip())


def _agents_steps(situation: Situation) -> Iterator[Next]:
    """Yields the steps that apply, the most urgent first.

    Only the first is taken, so each may assume that those before it do not apply.
    """
    task = situation.task
    if situation.written.way_back:
        then = f"geness resume --task {task.id}" if task.state is State.PAUSED else "geness status"
        yield Next("agent", then, situation.written.way_back)
    if task.state is State.PAUSED:
        yield Next("agent", f"geness resume --task {task.id}")
    if any(lease_reasons(situation.lease, situation.caller)):
        yield Next("agent", "geness resume --takeover", phrase("Make sure that the other session has stopped."))
    if task.state is State.FAILED or situation.lost:
        yield Next("agent", "geness reopen")
    for reason in document_reasons(task, situation.written):
        yield _document_step(situation, reason)
    if task.state not in lifecycle.PLANNED:
        yield from (_document_step(situation, reason) for reason in situation.written.plan_problems)
    if task.state in lifecycle.DRAFTING:
        yield from _brief_steps(situation)
    if task.is_renewing and (situation.beyond_layout or task.awaits_successor or task.blocker):
        yield REVISE
    if task.blocker:
        yield Next("agent", "geness resume", task.blocker.action if task.blocker.owner == "agent" else None)
    if early := _advised(situation, only_before_work=True):
        yield Next("agent", _way_out(early), _advice(situation, early))
    if task.state not in lifecycle.WORKING:
        yield from _plan_steps(situation)
    if situation.lease.holder is None:
        yield Next("agent", "geness impl" if task.open_revision and task.state is State.RUNNING else "geness resume")
    yield from _work_steps(situation)


def _document_step(situation: Situation, reason: Reason) -> Next:
    if reason.code is Code.DOCUMENT_MISSING:
        return Next("agent", "geness write-documents")
    if reason.code is Code.FORMAT_TOO_NEW:
        return Next("user", "geness doctor", phrase("Upgrade Geness."))
    path = f"{situation.task.folder}/{reason.subject.rpartition('/')[2]}"
    is_changed = reason.code in (Code.CONTRACT_CHANGED, Code.PLAN_CHANGED)
    do = (
        phrase("If the change to {path} is meant, ask for approval. If not, restore the file.", path=path)
        if is_changed
        else phrase("Correct {path}.", path=path)
    )
    if not path.endswith("plan.md") or situation.task.state in lifecycle.DRAFTING:
        return Next("agent", "geness contract", do)
    # A blocked task is not planned anew; the block comes first.
    return Next("agent", "geness resume" if situation.task.blocker else "geness plan", do)


def _brief_steps(situation: Situation) -> Iterator[Next]:
    task, ledger = situation.task, situation.ledger
    waiting = open_entries(ledger)
    for_code = [entry.id for entry in waiting if entry.meant_for == "code"]
    if for_code and not user_is_due(ledger):
        yield Next(
            "agent",
            _RECORD,
            phrase(
                "Settle {name_list} from the code. Write the facts {own_form}.",
                name_list=listed(for_code),
                own_form=_AS_ENTRIES,
            ),
        )
    if waiting:
        do = phrase(
            "A person must answer {name_list}. Write their answers {own_form}.",
            name_list=listed(entry.id for entry in waiting),
            own_form=_AS_ENTRIES,
        )
        yield Next("user", _RECORD, do)
    reasons = list(brief_reasons(ledger, quick=task.quick))
    if topics := listed((reason.subject for reason in reasons if reason.code is Code.TOPIC_UNCOVERED), 6):
        if user_is_due(ledger):
            yield Next(
                "user",
                _RECORD,
                phrase(
                    "A person must say what they want about {topic_list}. Write their answers {own_form}.",
                    topic_list=topics,
                    own_form=_AS_ENTRIES,
                ),
            )
        do = phrase(
            "Read the code, then ask about {topic_list}. Write questions and answers {own_form}.",
            topic_list=topics,
            own_form=_AS_ENTRIES,
        )
        yield Next("agent", _RECORD, do)
    if lanes := [reason.subject for reason in reasons if reason.code is Code.AUDIT_MISSING]:
        do = phrase(
            "Review the interview as {name_list}. Write each review as an `audit`, "
            "and each finding as a question, {own_form}.",
            name_list=listed(lanes),
            own_form=_AS_ENTRIES,
        )
        yield Next("agent", _RECORD, do)
    if reasons:
        yield Next(
            "agent", _RECORD, phrase("Restate the task for a person to confirm, {own_form}.", own_form=_AS_ENTRIES)
        )
    do = phrase("Complete the contract in {folder}/spec.md.", folder=task.folder)
    if not task.quick:
        do += " " + phrase("Write the steps in plan.md now, and one approval covers both.")
    yield Next("agent", "geness contract", do)


def _plan_steps(situation: Situation) -> Iterator[Next]:
    task = situation.task
    path = f"{task.folder}/plan.md"
    if situation.written_digests == task.digests:
        yield Next("agent", "geness impl")
    yield Next(
        "agent", "geness plan", phrase("Write the steps in {path}, or leave it with none for a single step.", path=path)
    )


def _work_steps(situation: Situation) -> Iterator[Next]:
    task = situation.task
    revision, within = task.open_revision, listed(task.contract.execution.allowed_scope)
    is_unrevised = revision is not None and situation.work.tree == revision.earlier_tree
    is_untouched = task.state is State.RUNNING and (is_unrevised or not situation.work.changes)
    has_steps = task.ready_steps and not task.plan.is_derived
    if situation.is_for_a_worker and (is_untouched or has_steps or task.awaits_successor):
        yield Next(
            "agent",
            "geness impl --delegate",
            phrase("The profile gives the work to the other agent. This takes a while."),
        )
    if not task.plan.is_derived:
        for step in task.ready_steps:
            yield Next(
                "agent",
                f"geness impl --finish{'=' if step.id.startswith('-') else ' '}{quote(step.id)}",
                phrase("Do {step}: {outcome}", step=step.id, outcome=step.outcome),
            )
    holding = [standing for standing in situation.standings if standing.holds_completion]
    if failed := [standing.criterion.id for standing in holding if standing.verdict is not Verdict.NOT_RUN]:
        yield Next(
            "agent",
            "geness verify",
            phrase(
                "Mend {name_list}. `geness show {criterion}` has the output.",
                name_list=listed(failed),
                criterion=as_argument(failed[0]),
            ),
        )
    if task.state is State.RUNNING and revision and revision.note:
        yield Next(
            "agent",
            "geness verify",
            phrase("Finish the revision, changing only {path_list}: {note}", path_list=within, note=revision.note),
        )
    if task.state is State.RUNNING and task.plan.is_derived:
        yield Next("agent", "geness verify", phrase("Finish the work, changing only {path_list}.", path_list=within))
    if task.state is State.VERIFYING and all(standing.method != "mechanical" for standing in holding):
        yield from _mending_steps(situation)
    attested = (standing.criterion for standing in holding if standing.method != "mechanical")
    if missing := [path for criterion in attested for path in situation.missing_artifacts(criterion)]:
        yield Next(
            "agent", "geness verify", phrase("Make {name_list}, unless a check does.", name_list=listed(missing))
        )
    yield Next("agent", "geness verify" if holding or task.state is State.RUNNING else "geness done")


def _mending_steps(situation: Situation) -> Iterator[Next]:
    """Yields the steps that mend what still holds the task.

    They come after the checks, so that one card covers all that is left.
    """
    if len(situation.waivable) < len(situation.unproven) or situation.awaits_guarantees or situation.untried_rewrites:
        yield Next("agent", "geness verify")
    if holds := _advised(situation):
        is_for_user = any(hold.adoption for hold in holds)
        then = (" " + phrase("Then verify again, and ask for approval only for what is left.")) if is_for_user else ""
        yield Next("agent", _way_out(holds), _advice(situation, holds) + then)


def _advised(situation: Situation, *, only_before_work: bool = False) -> list[Hold]:
    """Returns the holds to mend next. What the user cannot accept comes first, so that no card is asked in vain."""
    holds = [hold for hold in holds_in_force(situation, only_before_work=only_before_work) if hold.advice]
    return [hold for hold in holds if not hold.adoption] or holds


def _advice(situation: Situation, holds: Sequence[Hold]) -> str:
    return " ".join(hold.advice(situation) for hold in holds if hold.advice)


def _way_out(holds: Sequence[Hold]) -> str:
    if holds[0].adoption:
        return "geness adopt"
    return "geness status" if holds[0].precedes_work else "geness verify"
