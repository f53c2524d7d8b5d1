"""The hold on checks that pass, and were never seen to fail."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, criterion_lines, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, phrase


def proof_reasons(situation: Situation) -> Iterator[Reason]:
    for name, proof in situation.unproven.items():
        lack = proof.lack if proof else phrase("Run `geness verify`, which tries it on the old code.")
        yield Reason(
            Code.NEVER_FAILED,
            name,
            phrase("Its check has never been seen to fail without the work. {own_lack}", own_lack=lack),
        )


def _advice(situation: Situation) -> str:
    return phrase(
        "Make {name_list} fail on the old code, with a test of what changed.", name_list=listed(situation.unproven)
    )


def _subjects(situation: Situation) -> list[str]:
    return [proof.subject for proof in situation.waivable]


def _lines(situation: Situation) -> Iterator[Line]:
    criteria = {criterion.id: criterion for criterion in situation.contract.acceptance_criteria}
    yield tr("Checks that pass, and were never seen to fail")
    for proof in situation.waivable:
        yield from indented([*criterion_lines(criteria[proof.criterion]), f"  {retold(proof.cause or proof.lack)}"])
    yield Caution(tr("Such a check may pass whatever the code does."))


def _accepted(situation: Situation, task: Task) -> Task:
    return evolve(task, waived=(*task.waived, *_subjects(situation)))


UNPROVEN = Hold(
    (Code.NEVER_FAILED,),
    proof_reasons,
    _advice,
    Adoption(_subjects, _lines, _accepted),
    stops_verify=lambda reason, verification: reason.subject in verification.wanted and not verification.was_cut_short,
    # Until Geness has tried the old code itself, there is nothing to mend.
    tells_worker=lambda reason, situation: situation.unproven[reason.subject] is not None,
)
