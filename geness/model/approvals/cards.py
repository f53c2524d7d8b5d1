"""The cards that the user approves. Geness writes them, never the agent."""

from collections.abc import Iterable, Iterator, Sequence

from geness.model.approvals import card_lines
from geness.model.approvals.subjects import plan_for_card
from geness.model.boundary.tree import violations
from geness.model.redaction import redact
from geness.model.request import Kind
from geness.model.situation import Situation
from geness.model.spec.defaults import departures
from geness.model.spec.plan import Plan, Step
from geness.model.wording import listed, shortened, visible

_MOST_NAMED = 30


def card(situation: Situation, kind: Kind, about: tuple[str, ...], code: str) -> str:
    """Warnings and the code come last, where a small screen keeps them."""
    question, *body = _CARDS[kind](situation, about)
    warnings = [line for line in body if line.startswith("! ")]
    sections = (
        [question, f"Task: {situation.task.slug}"],
        [line for line in body if line not in warnings],
        warnings,
    )
    return "\n\n".join("\n".join(map(visible, lines)) for lines in (*sections, [f"Code: {code}"]) if lines)


def _contract(situation: Situation, _: tuple[str, ...]) -> Iterator[str]:
    task, contract = situation.task, situation.contract
    plan = plan_for_card(situation)
    now = card_lines.contract_outline(contract, situation.ledger)
    if task.contract_receipt is None:
        yield f"Approve this contract{' and its plan' if plan else ''}?"
        yield from card_lines.whole({"Request": {"": [shortened(situation.ledger[0].text, 400)]}, **now})
    else:
        yield "Approve this change to the contract?"
        changes = list(card_lines.difference(card_lines.contract_outline(task.contract, situation.ledger), now))
        yield from changes or ["The contract is the one that you approved before it was reopened."]
    if plan:
        yield from _plan_lines(situation, plan)
    if task.quick and task.contract_receipt is None:
        was_asked = any(entry.is_users for entry in situation.ledger[1:])
        yield f"! {'The interview was not audited' if was_asked else 'No questions were asked'}: this is a quick task."
    for criterion in contract.acceptance_criteria:
        if (
            criterion.mechanical
            and criterion.mechanical.unconfined
            and criterion not in task.contract.acceptance_criteria
        ):
            yield f"! {criterion.id} runs unconfined."
    yield from (f"! {departure}" for departure in departures(task.defaults, contract))
    if task.blocker:
        yield f"! Approving also lifts a block ({task.blocker.category}): {task.blocker.note}"
    yield from _changed_already(situation)


def _plan(situation: Situation, _: tuple[str, ...]) -> Iterator[str]:
    yield "Approve this plan?"
    yield from card_lines.whole({"Goal": {"": [situation.contract.goal]}})
    yield from _plan_lines(situation, situation.written.plan or Plan())
    yield from _changed_already(situation)


def _plan_lines(situation: Situation, plan: Plan) -> Iterator[str]:
    task = situation.task
    now = card_lines.plan_outline(plan.steps)
    if plan.is_derived:
        yield "Plan: the whole contract in one step."
    elif task.plan_receipt and not task.plan.is_derived:
        yield from list(card_lines.difference(card_lines.plan_outline(task.plan.steps), now)) or ["Plan: as before."]
    else:
        yield from card_lines.whole(now)
    yield from _effects(plan.steps)


def _effects(steps: Sequence[Step]) -> Iterator[str]:
    return (f"! {step.id} declares: {', '.join(step.effects)}." for step in steps if step.effects)


def _changed_already(situation: Situation) -> Iterator[str]:
    strays = violations(situation.work, situation.contract)
    if inside := sorted(situation.work.changes.keys() - set(strays)):
        yield f"! Already changed: {listed(inside, _MOST_NAMED)}"
    if strays:
        yield f"! Already changed, outside the scope: {listed(strays, _MOST_NAMED)}"
    inherited = situation.task.inherited
    for other in sorted(set(inherited.values())):
        paths = (path for path, slug in inherited.items() if slug == other)
        yield f"! Changed under the unfinished task {other}: {listed(paths, _MOST_NAMED)}"


def _adopt(situation: Situation, paths: tuple[str, ...]) -> Iterator[str]:
    work = situation.work
    if paths:
        yield "Set these paths aside for other work?"
        yield from _indented(paths)
        yield "! Changes there, now and later, will not be held against this task."
        return
    yield "Accept these, as they are now?"
    if strays := violations(work, situation.contract):
        yield "Changes outside the scope"
        yield from _indented(f"{work.what_happened(path):8}{path}" for path in strays)
        yield "! Geness cannot tell who made the changes outside the scope. Accept only what you made or want."
    if situation.changed_tests:
        yield "Changes to existing tests"
        yield "! Accept a changed test only if the old one no longer says what you want."
    for change in situation.changed_tests:
        yield from _indented([change.sentence, *_indented(redact(change.diff).expandtabs(4).splitlines())])
    if situation.waivable:
        yield "Checks that pass, and were never seen to fail"
        yield "! Such a check may pass whatever the code does."
    for proof in situation.waivable:
        criterion = next(item for item in situation.contract.acceptance_criteria if item.id == proof.criterion)
        yield from _indented(
            [*card_lines.criterion_lines(criterion), f"  {proof.lack.partition('. ')[0].rstrip('.')}."]
        )


def _attest(situation: Situation, about: tuple[str, ...]) -> Iterator[str]:
    yield f"Did you follow the procedure and see that {about[0]} holds?"
    for criterion in situation.contract.acceptance_criteria:
        if criterion.id == about[0]:
            yield from card_lines.criterion_lines(criterion)
    yield "! Approving records a pass on the present files; rejecting, a failure."


def _takeover(situation: Situation, about: tuple[str, ...]) -> Iterator[str]:
    yield "Hand this task to another session?"
    yield from _indented([f"from {situation.lease.holder}", f"to   {about[0]}"])
    yield "! The first session was active a moment ago. What it still brings back will be refused."


def _unblock(situation: Situation, _: tuple[str, ...]) -> Iterator[str]:
    yield "Unblock this task and let the work go on?"
    if blocker := situation.task.blocker:
        yield f"{blocker.category}: {blocker.note}"
        for evidence in situation.evidence:
            if evidence.id in blocker.evidence_ids:
                yield f"{evidence.criterion} ({evidence.id}): {evidence.detail}"
                yield from _indented(evidence.excerpt.splitlines())
    yield "! Approving restarts the counts of attempts."


def _reopen(situation: Situation, _: tuple[str, ...]) -> Iterator[str]:
    yield "Reopen this failed task on a new baseline?"
    yield "Its baseline or evidence was lost. The contract will come back to you for approval."
    yield "! Changes made so far can no longer be compared with the scope. Review them first (`git status`)."


def _cancel(situation: Situation, _: tuple[str, ...]) -> Iterator[str]:
    yield "Cancel this task for good?"
    yield from card_lines.whole({"Request": {"": [shortened(situation.ledger[0].text, 400)]}})
    if situation.work.changes:
        yield f"! These changes stay, unverified: {listed(situation.work.changes, _MOST_NAMED)}"


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


_CARDS = {
    "contract": _contract,
    "plan": _plan,
    "adopt": _adopt,
    "attest": _attest,
    "takeover": _takeover,
    "unblock": _unblock,
    "reopen": _reopen,
    "cancel": _cancel,
}
