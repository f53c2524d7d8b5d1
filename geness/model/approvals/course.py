"""The cards that change a task's course: a takeover, lifting a block, reopening and cancelling."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.approvals.card import MOST_NAMED, About, Effect, Reply, TaskCard
from geness.model.lifecycle import State
from geness.model.situation import Situation
from geness.model.spec import card_lines
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.wording import listed, shortened


class TakeoverCard(TaskCard):
    """It is about the session that asks."""

    def subject(self, situation: Situation, about: About) -> object:
        return situation.lease.epoch if situation.lease.is_anothers(about[0]) else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield "Hand this task to another session?"
        yield from indented([f"from {situation.lease.holder}", f"to   {about[0]}"])
        yield Caution("The first session was active a moment ago. What it still brings back will be refused.")

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task, new_holder=reply.request.about[0])

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class UnblockCard(TaskCard):
    def subject(self, situation: Situation, about: About) -> object:
        task = situation.task
        if task.state is not State.BLOCKED or task.blocker is None:
            return None
        return [task.blocker.category, task.blocker.note, len(task.attempts)]

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield "Unblock this task and let the work go on?"
        if blocker := situation.task.blocker:
            yield f"{blocker.category}: {blocker.note}"
            for evidence in situation.evidence:
                if evidence.id in blocker.evidence_ids:
                    yield f"{evidence.criterion} ({evidence.id}): {evidence.detail}"
                    yield from indented(evidence.excerpt.splitlines())
        yield Caution("Approving restarts the counts of attempts.")

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task.with_counts_restarted().moved_to(State.RUNNING))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class ReopenCard(TaskCard):
    asked_by = "geness reopen"

    def subject(self, situation: Situation, about: About) -> object:
        return situation.task.baseline_digest if situation.task.state is State.FAILED else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield "Reopen this failed task on a new baseline?"
        yield "Its baseline or evidence was lost. The contract will come back to you for approval."
        yield Caution("Changes made so far can no longer be compared with the scope. Review them first (`git status`).")

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        # The work so far becomes part of the baseline, where no comparison can see it.
        task = evolve(situation.task, approval_withdrawn=True, changed_before_approval=True)
        return Effect(task.moved_to(State.REOPENED, by_user=True), needs_baseline=True)

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class CancelCard(TaskCard):
    asked_by = "geness cancel"

    def subject(self, situation: Situation, about: About) -> object:
        return situation.task.id

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield "Cancel this task for good?"
        yield from card_lines.whole({"Request": {"": [shortened(situation.ledger[0].text, 400)]}})
        if situation.work.changes:
            yield Caution(f"These changes stay, unverified: {listed(situation.work.changes, MOST_NAMED)}")

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(evolve(situation.task, blocker=None).moved_to(State.CANCELLED, by_user=True))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)
