"""The card that lets a task's checks run unconfined, on a machine where nothing can confine them."""

from collections.abc import Iterator

from attrs import evolve

from geness.model import lifecycle
from geness.model.approvals.card import About, Effect, Reply, TaskCard
from geness.model.guarantees.on_cards import command_lines
from geness.model.guarantees.picking import unpacked
from geness.model.guarantees.shared import shared_checks
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, criterion_lines, indented
from geness.model.speech import retold, tr


class UnconfinedCard(TaskCard):
    """The card that lets checks run unconfined. Its `about` says why nothing can confine them."""

    def subject(self, situation: Situation, about: About) -> object:
        task = situation.task
        return task.digests[0] if task.state in lifecycle.APPROVED and not task.may_run_unconfined else None

    def lines(self, situation: Situation, about: About) -> Iterator[Line]:
        yield tr("Run this task's checks unconfined?")
        yield tr("Nothing on this machine can confine them. If you mend that instead, this card goes away.")
        yield from indented(map(retold, about))
        yield tr("Checks")
        for criterion in situation.contract.acceptance_criteria:
            if criterion.check and not criterion.check.unconfined:
                yield from indented(criterion_lines(criterion))
        for shared in shared_checks(unpacked(situation.task.keeping).to_run):
            yield from indented([retold(shared.title), *command_lines(shared)])
        yield Caution(tr("They run the agent's code with all your permissions: your files, your keys and the network."))

    def approved(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(evolve(situation.task, may_run_unconfined=True))

    def rejected(self, situation: Situation, reply: Reply) -> Effect:
        return Effect(situation.task)
