"""The cards that fix a task's terms: its contract and its plan."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.approvals.card import MOST_NAMED, About, Effect, Reply, TaskCard
from geness.model.boundary.tree import violations
from geness.model.checks.keeping import Keeping
from geness.model.codes import Code
from geness.model.holds.documents import contract_change_reasons
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec import card_lines
from geness.model.spec.card_lines import Caution, Line
from geness.model.spec.contract import Contract
from geness.model.spec.digest import PROFILE
from geness.model.spec.plan import Plan
from geness.model.spec.plan_gate import plan_reasons
from geness.model.spec.receipt import Receipt
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, phrase, shortened


class ContractCard(TaskCard):
    asked_by = "geness contract"

    def subject(self, situation: Situation, about: About) -> object:
        contract_digest, plan_digest = situation.written_digests
        if situation.task.state is not State.SPEC_READY or not contract_digest:
            return None
        terms = [contract_digest, plan_digest if plan_for_card(situation) else ""]
        return [*terms, *filter(None, [situation.task.offered.packed])]

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        task, plan = situation.task, plan_for_card(situation)
        now = _outline(situation, situation.contract, task.offered)
        if task.contract_receipt is None:
            yield tr("Approve this contract and its plan?") if plan else tr("Approve this contract?")
            yield from card_lines.whole({phrase("Request"): {"": [shortened(situation.ledger[0].text, 400)]}, **now})
        else:
            yield tr("Approve this change to the contract?")
            changes = list(card_lines.difference(_outline(situation, task.contract, task.keeping), now))
            yield from changes or [tr("The contract is the one that you approved before it was reopened.")]
        if plan:
            yield from _plan_lines(task, plan, situation.contract)
        yield from map(Caution, (*_contract_cautions(situation), *_changed_already(situation)))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        task = situation.task
        if task.contract_receipt is None:
            task = evolve(task, changed_before_approval=bool(situation.work.changes or task.inherited))
        if task.blocker:
            task = task.with_counts_restarted()
        if plan_for_card(situation):
            task = with_plan_receipt(situation, task, "user", reply.channel, reply.time)
        receipt = Receipt(situation.written_digests[0], PROFILE, task.revision + 1, "user", reply.channel, reply.time)
        task = evolve(task, contract=situation.contract, contract_receipt=receipt, approval_withdrawn=False)
        task = evolve(task, keeping=task.offered, offered=Keeping(), findings=(), findings_tree="")
        return Effect(task.moved_to(State.SPEC_APPROVED))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task.moved_to(State.INTERVIEWING))


class PlanCard(TaskCard):
    asked_by = "geness plan"

    def subject(self, situation: Situation, about: About) -> object:
        task = situation.task
        is_ready = task.state is State.PLAN_READY and not any(contract_change_reasons(task, situation.written))
        return situation.written_digests[1] if is_ready else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield tr("Approve this plan?")
        yield from card_lines.whole({phrase("Goal"): {"": [situation.contract.goal]}})
        yield from _plan_lines(situation.task, situation.written.plan or Plan(), situation.contract)
        yield from map(Caution, _changed_already(situation))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        task = with_plan_receipt(situation, situation.task, "user", reply.channel, reply.time)
        return Effect(task.moved_to(State.PLAN_APPROVED))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


def plan_for_card(situation: Situation) -> Plan | None:
    """Returns a valid plan that is there already. It goes on the contract's card, so one approval covers both."""
    task, contract, plan = situation.task, situation.written.contract, situation.written.plan
    if contract is None or plan is None or any(plan_reasons(plan, contract)):
        return None
    is_carried_over = task.plan_receipt is not None and task.plan.is_derived
    return plan if plan.steps or task.quick or is_carried_over else None


def with_plan_receipt(situation: Situation, task: Task, actor: str, channel: str, time: str) -> Task:
    """Returns the task with the plan in plan.md as its approved one."""
    receipt = Receipt(situation.written_digests[1], PROFILE, task.revision + 1, actor, channel, time)
    return evolve(task, plan=situation.written.plan or Plan(), plan_receipt=receipt)


def missing_program_notices(task: Task) -> Iterator[Reason]:
    for criterion, program in task.missing_programs:
        message = phrase(
            "{criterion} runs `{program}`, which is not on PATH. Install it, or name it by its path.",
            criterion=criterion,
            program=program,
        )
        yield Reason(Code.CHECK_CANNOT_RUN, criterion, message)


def _outline(situation: Situation, contract: Contract, keeping: Keeping) -> card_lines.Outline:
    # `status` needs this card's code, and none of its text.
    from geness.model.guarantees.on_cards import pick_outline
    from geness.model.guarantees.picking import unpacked

    return {**card_lines.contract_outline(contract, situation.ledger), **pick_outline(unpacked(keeping), contract)}


def _contract_cautions(situation: Situation) -> Iterator[str]:
    from geness.model.guarantees.on_cards import pick_cautions
    from geness.model.guarantees.picking import unpacked
    from geness.model.spec.defaults import departures

    task, contract = situation.task, situation.contract
    if task.quick and task.contract_receipt is None:
        was_asked = any(entry.is_users for entry in situation.ledger[1:])
        yield (
            tr("The interview was not audited: this is a quick task.")
            if was_asked
            else tr("No questions were asked: this is a quick task.")
        )
    for criterion in contract.acceptance_criteria:
        is_new = criterion not in task.contract.acceptance_criteria
        if is_new and criterion.mechanical and criterion.mechanical.unconfined:
            yield tr("{criterion} runs unconfined.", criterion=criterion.id)
    yield from pick_cautions(unpacked(task.offered), unpacked(task.keeping), contract)
    yield from (retold(notice.message) for notice in missing_program_notices(task))
    yield from departures(task.defaults, contract)
    if task.blocker:
        yield tr(
            "Approving also lifts a block ({category}): {own_note}",
            category=task.blocker.category,
            own_note=task.blocker.note,
        )


def _plan_lines(task: Task, plan: Plan, contract: Contract) -> Iterator[Line]:
    now = card_lines.plan_outline(plan.steps_for(contract))
    if plan.is_derived:
        yield tr("Plan: the whole contract in one step.")
    elif task.plan_receipt and not task.plan.is_derived:
        yield from list(card_lines.difference(card_lines.plan_outline(task.steps), now)) or [tr("Plan: as before.")]
    else:
        yield from card_lines.whole(now)
    yield from (
        Caution(tr("{step} declares: {names}.", step=step.id, names=", ".join(step.effects)))
        for step in plan.steps
        if step.effects
    )


def _changed_already(situation: Situation) -> Iterator[str]:
    strays = violations(situation.work, situation.contract)
    if inside := sorted(situation.work.changes.keys() - set(strays)):
        yield tr("Already changed: {name_list}", name_list=listed(inside, MOST_NAMED))
    if strays:
        yield tr("Already changed, outside the scope: {name_list}", name_list=listed(strays, MOST_NAMED))
    inherited = situation.task.inherited
    for other in sorted(set(inherited.values())):
        paths = (path for path, slug in inherited.items() if slug == other)
        yield tr(
            "Changed under the unfinished task {other}: {name_list}", other=other, name_list=listed(paths, MOST_NAMED)
        )
