"""Turns a task's situation into the contents of a report for a reviewer."""

from collections.abc import Callable, Iterator, Sequence

from geness.features.report.points import is_waived, judged_by, listing, method_words, points
from geness.features.report.review import (
    CriterionReview,
    DecisionReview,
    FileReview,
    Item,
    Lane,
    Moment,
    Point,
    Review,
    Run,
    StepReview,
    Summary,
    Tone,
)
from geness.model import lifecycle, scope
from geness.model.checks.evidence import Evidence, Standing, Verdict, deciding
from geness.model.codes import Code
from geness.model.documents.markdown import moment
from geness.model.holds.gates import completion_reasons, holding_reasons
from geness.model.lifecycle import State
from geness.model.situation import Situation
from geness.model.spec.contract import Contract
from geness.model.speech import retold, tr
from geness.model.task import Event
from geness.model.wording import counted, phrase

# A check's stored output, or None where it is gone.
OutputOf = Callable[[Evidence], str | None]

_FIRST_LINES, _LAST_LINES = 20, 60
_VERDICTS: dict[State, tuple[str, Tone]] = {
    State.COMPLETED: (phrase("Completed"), "good"),
    State.CANCELLED: (phrase("Cancelled"), "plain"),
    State.BLOCKED: (phrase("Blocked"), "bad"),
    State.FAILED: (phrase("Failed"), "bad"),
    State.PAUSED: (phrase("Paused"), "doubt"),
}
_LANES = {
    phrase("Stopped"): {State.BLOCKED, State.FAILED, State.PAUSED},
    phrase("Being agreed"): {State.INITIALIZING, *lifecycle.DRAFTING, *lifecycle.PLANNING},
    phrase("Under way"): lifecycle.PLANNED,
    phrase("Completed"): {State.COMPLETED},
    phrase("Cancelled"): {State.CANCELLED},
}


def summary(situation: Situation, first: Sequence[Point] = ()) -> Summary:
    task = situation.task
    required = [item for item in deciding(situation.standings) if item.criterion.required]
    has_failed = any(item.verdict is Verdict.FAIL for item in required)
    verdict, tone = _VERDICTS.get(task.state) or (phrase("Not completed"), "bad" if has_failed else "doubt")
    return Summary(
        id=task.id,
        request=situation.ledger[0].text,
        state=task.state,
        branch=task.branch or "",
        began=task.created_at[:10],
        verdict=retold(verdict),
        tone=tone,
        passed=sum(item.verdict is Verdict.PASS for item in required),
        required=len(required),
        attempts=len(task.attempts),
        points=(*first, *points(situation)),
    )


def lanes(summaries: Sequence[Summary]) -> tuple[Lane, ...]:
    every = (
        Lane(retold(title), tuple(item for item in summaries if item.state in states))
        for title, states in _LANES.items()
    )
    return tuple(lane for lane in every if lane.tasks)


def review(
    situation: Situation,
    *,
    files: Sequence[FileReview],
    events: Sequence[Event],
    output_of: OutputOf,
    first: Sequence[Point],
    gaps: Sequence[str],
) -> Review:
    task, contract = situation.task, situation.contract
    said = {entry.id: entry.quote or entry.text for entry in situation.ledger if entry.is_users}
    digests = zip((tr("Contract"), tr("Plan"), tr("Tree")), (*task.digests, situation.work.tree), strict=True)
    return Review(
        summary=summary(situation, first),
        goal=contract.goal,
        holds=tuple(_holds(situation)),
        terms=tuple(terms_of(contract)),
        decisions=tuple(
            DecisionReview(
                item.id, item.statement, tuple(Item(ref, said[ref]) for ref in item.source_refs if ref in said)
            )
            for item in contract.decisions
        ),
        criteria=tuple(_criteria(situation, output_of)),
        steps=tuple(_steps(situation, files)),
        files=tuple(files),
        timeline=tuple(_timeline(situation, events)),
        gaps=tuple(gaps),
        digests=tuple(Item(name, digest) for name, digest in digests if digest),
        strength=retold(strength.tally) if (strength := task.strength_on(situation.work.tree)) else "",
    )


def _holds(situation: Situation) -> Iterator[Item]:
    task = situation.task
    if task.state in lifecycle.ENDED:
        return
    if not task.is_approved:
        yield Item("spec.md", tr("The contract is a draft that the user has not approved."))
    for reason in sorted(holding_reasons(situation), key=lambda reason: reason.code is Code.STEP_OPEN):
        message = reason.message.split("\n")[0]
        yield Item("" if f"`{reason.subject}`" in message else reason.subject, retold(message))
    if task.state is State.VERIFYING and not any(completion_reasons(situation)):
        yield Item("", tr("Everything is verified, but `geness done` has not been run."))


def terms_of(contract: Contract) -> Iterator[Point]:
    yield from listing(tr("Scope"), "", map(Item, contract.execution.allowed_scope))
    yield from listing(tr("Forbidden"), "", map(Item, contract.execution.forbidden_scope))
    yield from listing(tr("Constraints"), "", (Item("", text) for text in contract.constraints))
    yield from listing(tr("Not a goal"), "", (Item("", text) for text in contract.non_goals))


def _criteria(situation: Situation, output_of: OutputOf) -> Iterator[CriterionReview]:
    contract = situation.contract
    verdicts = {item.criterion.id: item.verdict for item in deciding(situation.standings)}
    for criterion in contract.acceptance_criteria:
        own = [item for item in situation.standings if item.criterion.id == criterion.id]
        basis = "; ".join(_basis(situation, item) for item in own)
        yield CriterionReview(
            criterion.id,
            criterion.outcome,
            criterion.required,
            verdicts.get(criterion.id, Verdict.NOT_RUN),
            retold(criterion.why_not_needed) if criterion in situation.needless else basis,
            tuple(_run(title, run, output_of) for item in own for title, run in _runs(situation, item)),
            tuple(at for at, decision in enumerate(contract.decisions) if decision.id in criterion.source_refs),
        )


def _basis(situation: Situation, standing: Standing) -> str:
    criterion = standing.criterion
    if standing.evidence is None:
        return retold(standing.reason.message) if standing.reason else ""
    if method_words(standing).doubt and standing.verdict is not Verdict.PASS:
        return retold(standing.evidence.detail)
    words = [judged_by(standing.evidence)]
    if standing.method == "mechanical" and standing.verdict is Verdict.PASS and criterion.check:
        words += (
            [retold(counted(len(standing.evidence.tolerated), "known failure"))] if standing.evidence.tolerated else []
        )
        proof = situation.proof_of(criterion)
        if proof and proof.evidence_id:
            words.append(tr("failed without the work") + (" " + tr("(the weaker proof)")) * bool(proof.weakness))
        elif criterion.check.regression:
            words.append(tr("regression check"))
        elif criterion.required:
            words.append(tr("proof waived") if is_waived(situation, criterion.id) else tr("never seen to fail"))
    return ", ".join([*words, *([tr("flaky")] if standing.flaky else [])])


def _runs(situation: Situation, standing: Standing) -> Iterator[tuple[str, Evidence]]:
    """Yields the runs to show for a criterion, each with its title.

    They are the run that failed without the work, the last attempt that failed, and the run that counts.
    """
    key = (standing.criterion.id, standing.method)
    history = [item for item in situation.evidence if (item.criterion, item.method) == key]
    attempts = [item for item in history if item.purpose == "verify"]
    last = standing.evidence or next(reversed(attempts), None)
    proof = situation.proof_of(standing.criterion)
    red = next((item for item in situation.evidence if proof and item.id == proof.evidence_id), None)
    if red:
        yield tr("Without the work, in a scratch copy") if red.purpose == "proof" else tr("Without the work"), red
    failures = [item for item in attempts if item.verdict is not Verdict.PASS and item not in (red, last)]
    if failures and standing.verdict is Verdict.PASS and (standing.flaky or not red):
        yield tr("An earlier attempt"), failures[-1]
    if last:
        yield tr("With the work") if standing.evidence else tr("The last run, which no longer counts"), last


def _run(title: str, evidence: Evidence, output_of: OutputOf) -> Run:
    is_command, output = evidence.method == "mechanical", output_of(evidence)
    facts = [judged_by(evidence), f"{moment(evidence.started_at)} UTC"]
    facts += (
        [tr("exit {status}", status=evidence.exit_status), tr("{seconds} s", seconds=f"{evidence.seconds:.1f}")]
        if is_command
        else []
    )
    lines = (output or evidence.excerpt).strip("\n").split("\n")
    if (hidden := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [
            tr("… {count} lines; `geness show {evidence}` has them …", count=f"{hidden:,}", evidence=evidence.id)
        ]
    return Run(
        title,
        evidence.verdict,
        " · ".join([*facts, *([tr("confined")] if evidence.confined else []), evidence.id]),
        "" if is_command and evidence.verdict is Verdict.PASS else retold(evidence.detail),
        command=evidence.command.rstrip() if is_command else "",
        procedure="" if is_command else evidence.command,
        output="\n".join(lines) if is_command else evidence.excerpt,
        excerpt=evidence.excerpt,
        gap=tr("The full output is no longer kept; this is its excerpt.") if output is None else "",
        artifacts=tuple(Item(*pair) for pair in evidence.artifacts.items()),
    )


def _steps(situation: Situation, files: Sequence[FileReview]) -> Iterator[StepReview]:
    task, criteria = situation.task, situation.contract.acceptance_criteria
    waiting = set(task.open_steps)
    for step in task.steps:
        yield StepReview(
            step.id,
            step.outcome,
            step not in waiting or task.state is State.COMPLETED,
            tuple(at for at, criterion in enumerate(criteria) if criterion.id in step.ac_refs),
            tuple(at for at, file in enumerate(files) if scope.matches(step.paths, file.path)),
        )


def _gist(failure: Evidence) -> str:
    # pytest quotes the failing statement, marked with `>`, before it says what went wrong.
    lines = (line for line in failure.excerpt.split("\n") if line and not line.startswith(">"))
    return next(lines, retold(failure.detail))


def _timeline(situation: Situation, events: Sequence[Event]) -> Iterator[Moment]:
    task = situation.task
    evidence = {item.id: item for item in situation.evidence}
    attempts = iter(task.attempts)
    yield Moment(moment(task.created_at), tr("The task began."))
    for event in events:
        at, told = moment(event.at), retold(event.summary)
        if event.kind == "attempt" and (attempt := next(attempts, None)):
            runs = (evidence[name] for name in attempt.evidence_ids if name in evidence)
            failures = tuple(Item(run.criterion, _gist(run)) for run in runs if run.verdict is not Verdict.PASS)
            yield Moment(at, told, "bad" if attempt.failed else "good", failures)
        elif event.kind == "state" and event.state in {*_VERDICTS, State.REOPENED}:
            yield Moment(at, told, _VERDICTS[event.state][1] if event.state in _VERDICTS else "doubt")
        elif event.kind in ("answer", "step", "takeover"):
            yield Moment(at, told)
