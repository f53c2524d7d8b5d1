"""The cards about the work itself: accepting what holds it, and attesting a criterion."""

from collections.abc import Iterator

from attrs import evolve

from geness.model import lifecycle
from geness.model.approvals.card import About, Effect, Reply, TaskCard
from geness.model.holds.gates import work_reasons
from geness.model.holds.table import adoptions
from geness.model.situation import Situation
from geness.model.spec import card_lines
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import tr


class AdoptCard(TaskCard):
    """The card that accepts all that the table of holds lets the user accept. With paths, it sets those aside."""

    asked_by = "geness adopt"

    def subject(self, situation: Situation, paths: About) -> object:
        if paths or situation.task.state not in lifecycle.APPROVED:
            return paths
        return [subject for adoption in adoptions(situation) for subject in adoption.subjects(situation)]

    def lines(self, situation: Situation, paths: About) -> Iterator[Line]:
        if paths:
            yield tr("Set these paths aside for other work?")
            yield from indented(paths)
            yield Caution(tr("Changes there, now and later, will not be held against this task."))
            return
        yield tr("Accept these, as they are now?")
        for adoption in adoptions(situation):
            yield from adoption.lines(situation)

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        task = situation.task
        if paths := reply.request.about:
            return Effect(evolve(task, set_aside=tuple(sorted({*task.set_aside, *paths}))))
        for adoption in adoptions(situation):
            task = adoption.accepted(situation, task)
        return Effect(task)

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)


class AttestCard(TaskCard):
    """The card on which the user says whether a criterion holds.

    Its `about` is the criterion, and then "acting" if the user stands in for a verifier.
    """

    def subject(self, situation: Situation, about: About) -> object:
        if any(work_reasons(situation, "attesting")):
            return None
        task, built = situation.task, situation.present.artifacts or {}
        criteria = (item for item in task.contract.acceptance_criteria if item.id == about[0])
        return [task.digests, situation.work.tree, [built.get(path) for item in criteria for path in item.artifacts]]

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield tr("Did you follow the procedure and see that {criterion} holds?", criterion=about[0])
        for criterion in situation.contract.acceptance_criteria:
            if criterion.id == about[0]:
                yield from card_lines.criterion_lines(criterion)
        yield Caution(tr("Approving records a pass on the present files; rejecting, a failure."))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task, has_passed=True)

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task, has_passed=False)
