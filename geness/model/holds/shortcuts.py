"""The hold on work that only looks finished."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.result import Reason
from geness.model.shortcuts.signs import Sign, holding
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, phrase


def _unagreed(situation: Situation) -> list[Sign]:
    return holding(situation.signs.found, situation.task.adopted_shortcuts)


def weak_signs(situation: Situation) -> Iterator[Reason]:
    return (sign.reason for sign in situation.signs.found if not sign.holds)


def _advice(situation: Situation) -> str:
    return phrase("Do the real work at {name_list}.", name_list=listed(sign.subject for sign in _unagreed(situation)))


def _lines(situation: Situation) -> Iterator[Line]:
    yield tr("Code that looks like a shortcut")
    for sign in _unagreed(situation):
        yield from indented([retold(sign.sentence), *indented(sign.code.splitlines())])
    yield Caution(tr("The checks may pass although the work is not done."))


def _accepted(situation: Situation, task: Task) -> Task:
    return evolve(task, adopted_shortcuts=(*task.adopted_shortcuts, *(sign.key for sign in _unagreed(situation))))


SHORTCUTS = Hold(
    (Code.SHORTCUT,),
    lambda situation: (sign.reason for sign in _unagreed(situation)),
    _advice,
    Adoption(lambda situation: (sign.key for sign in _unagreed(situation)), _lines, _accepted),
)
