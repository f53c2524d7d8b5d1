"""The hold on work that breaks what an earlier task proved. The guarantees are unpacked only if one is broken."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import tr
from geness.model.task import Task
from geness.model.wording import counted, listed, phrase

_WAY_OUT = phrase(
    "Mend the work. If the request is to end the old behaviour, remove its test and run `geness adopt` to "
    "ask for approval."
)
_NOTICES = {"excused": Code.GUARANTEE_BROKEN, "left": Code.NOT_PROVEN, "ended": Code.GUARANTEE_ENDED}


def guarantee_notices(situation: Situation) -> Iterator[Reason]:
    for finding in situation.task.findings_on(situation.work.tree) or ():
        if finding.fate in _NOTICES:
            yield Reason(_NOTICES[finding.fate], listed(finding.guarantees, 3), finding.detail)


def _reasons(situation: Situation) -> Iterator[Reason]:
    task = situation.task
    if situation.awaits_guarantees:
        message = phrase(
            "{own_count} of earlier tasks must be checked. Run `geness verify`.",
            own_count=counted(task.keeping.count, "guarantee"),
        )
        yield Reason(Code.EVIDENCE_MISSING, "guarantees", message)
    if situation.broken_guarantees:
        from geness.model.guarantees.blame import broken_reasons
        from geness.model.guarantees.picking import unpacked

        yield from broken_reasons(task.findings, unpacked(task.keeping).to_run, _WAY_OUT, task.given_up)


def _advice(situation: Situation) -> str:
    return phrase(
        "Make {name_list} hold again, unless the request is to end that behaviour.",
        name_list=listed(situation.broken_guarantees),
    )


def _lines(situation: Situation) -> Iterator[Line]:
    from geness.model.guarantees.on_cards import given_up_lines
    from geness.model.guarantees.picking import unpacked

    yield tr("Guarantees of earlier tasks that this work breaks")
    for guarantee in unpacked(situation.task.keeping).to_run:
        if guarantee.id in situation.broken_guarantees:
            yield from indented(given_up_lines(guarantee))
    yield Caution(tr("Accepting gives these guarantees up for good, once this task is completed."))


def _accepted(situation: Situation, task: Task) -> Task:
    from geness.model.guarantees.picking import unpacked

    broken = (item for item in unpacked(task.keeping).to_run if item.id in situation.broken_guarantees)
    # The attempts that they failed no longer call for another.
    given_up = task.given_up | {item.id: item.outcome for item in broken}
    return evolve(task, given_up=given_up, counted_from=len(task.attempts))


GUARANTEES = Hold(
    (Code.GUARANTEE_BROKEN,),
    _reasons,
    _advice,
    Adoption(lambda situation: situation.broken_guarantees, _lines, _accepted),
    tells_worker=lambda reason, _situation: reason.code is Code.GUARANTEE_BROKEN,
)
