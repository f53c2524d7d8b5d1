"""The cards that change a task's course: a takeover, lifting a block, reopening, revising and cancelling."""

from collections.abc import Iterator

from attrs import evolve

from geness.model import lifecycle
from geness.model.approvals.card import MOST_NAMED, About, Effect, Reply, TaskCard
from geness.model.boundary.manifest import paths_between
from geness.model.lifecycle import State
from geness.model.situation import Situation
from geness.model.spec import card_lines
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, phrase, shortened


class TakeoverCard(TaskCard):
    """The card that hands a task to another session. Its `about` is the session that asks."""

    def subject(self, situation: Situation, about: About) -> object:
        return situation.lease.epoch if situation.lease.is_anothers(about[0]) else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield tr("Hand this task to another session?")
        yield from indented(
            [tr("from {session}", session=situation.lease.holder), tr("to   {session}", session=about[0])]
        )
        yield Caution(tr("The first session was active a moment ago. What it still brings back will be refused."))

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
        yield tr("Unblock this task and let the work go on?")
        if blocker := situation.task.blocker:
            yield f"{blocker.category}: {retold(blocker.note)}"
            for evidence in situation.evidence:
                if evidence.id in blocker.evidence_ids:
                    yield f"{evidence.criterion} ({evidence.id}): {retold(evidence.detail)}"
                    yield from indented(evidence.excerpt.splitlines())
        yield Caution(tr("Approving restarts the counts of attempts."))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task.with_counts_restarted().moved_to(State.RUNNING))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class ReopenCard(TaskCard):
    asked_by = "geness reopen"

    def subject(self, situation: Situation, about: About) -> object:
        return situation.task.baseline_digest if situation.task.state is State.FAILED else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield tr("Reopen this failed task on a new baseline?")
        yield tr("Its baseline or evidence was lost. The contract will come back to you for approval.")
        yield Caution(
            tr("Changes made so far can no longer be compared with the scope. Review them first (`git status`).")
        )

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        # The work so far becomes part of the baseline, where no comparison can see it.
        task = evolve(situation.task, approval_withdrawn=True, changed_before_approval=True)
        return Effect(task.moved_to(State.REOPENED, by_user=True), needs_baseline=True)

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class ReviseCard(TaskCard):
    """The card that opens a completed task for a revision. Its `about` is the note that says why."""

    def identity(self, situation: Situation) -> list[str] | None:
        return [situation.task.id]

    def subject(self, situation: Situation, about: About) -> object:
        task = situation.task
        return [sum(bool(item.completed_at) for item in task.revisions), task.digests] if may_revise(task) else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        task = situation.task
        yield tr("Revise this completed task, under the same contract?")
        yield tr("Why: {note}", note=about[0])
        yield tr("Goal: {goal}", goal=shortened(task.contract.goal, 400))
        yield tr("May change: {name_list}", name_list=listed(task.contract.execution.allowed_scope, MOST_NAMED))
        if situation.written_digests[0] not in ("", task.digests[0]):
            yield tr("The contract in spec.md has been edited. That change comes next, on a card of its own.")

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        task = situation.task.with_revision("revise", reply.request.about[0]).with_counts_restarted()
        task = task if task.state is State.RUNNING else task.moved_to(State.RUNNING, by_user=True)
        return Effect(task)

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


def may_revise(task: Task) -> bool:
    return task.state is State.COMPLETED or (task.is_renewing and task.state in {*lifecycle.WORKING, State.BLOCKED})


class CancelCard(TaskCard):
    asked_by = "geness cancel"

    def subject(self, situation: Situation, about: About) -> object:
        task = situation.task
        return [task.id, len(task.revisions)] if task.as_completed else task.id

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        completed, changes = situation.task.as_completed, situation.work.changes
        yield (
            tr("Cancel this revision? The task stays completed, as it was.")
            if completed
            else tr("Cancel this task for good?")
        )
        yield from card_lines.whole({phrase("Request"): {"": [shortened(situation.ledger[0].text, 400)]}})
        if unverified := paths_between(completed.verified_changes if completed else {}, changes):
            yield Caution(tr("These changes stay, unverified: {name_list}", name_list=listed(unverified, MOST_NAMED)))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        if situation.task.as_completed:
            return Effect(situation.task.without_revision())
        return Effect(evolve(situation.task, blocker=None).moved_to(State.CANCELLED, by_user=True))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)
