"""The hold on changes outside the scope."""

from collections.abc import Iterator

from attrs import evolve

from geness.model import scope
from geness.model.boundary.tree import violations
from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, padded, phrase


def scope_reasons(situation: Situation) -> Iterator[Reason]:
    execution = situation.contract.execution
    for path in violations(situation.work, situation.contract):
        outside = scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
        way_out = phrase("Undo that, add it to `allowed_scope`, or run `geness adopt` to ask for approval.")
        yield Reason(
            Code.OUT_OF_SCOPE,
            path,
            phrase(
                "{own_outside}, and was {own_change}. {own_way_out}",
                own_outside=outside,
                own_change=situation.work.what_happened(path),
                own_way_out=way_out,
            ),
        )


def _strays(situation: Situation) -> dict[str, str]:
    return {path: situation.work.changes[path] for path in violations(situation.work, situation.contract)}


def _advice(situation: Situation) -> str:
    return phrase(
        "If you changed {name_list}, undo that, or add it to `allowed_scope` and run `geness contract`. "
        "If someone else did, leave it and ask for approval.",
        name_list=listed(_strays(situation)),
    )


def _lines(situation: Situation) -> Iterator[Line]:
    yield tr("Changes outside the scope")
    yield from indented(padded(retold(situation.work.what_happened(path)), 8) + path for path in _strays(situation))
    yield Caution(tr("Geness cannot tell who made the changes outside the scope. Accept only what you made or want."))


def _accepted(situation: Situation, task: Task) -> Task:
    return evolve(task, adopted=task.adopted | _strays(situation))


STRAYS = Hold(
    (Code.OUT_OF_SCOPE,),
    scope_reasons,
    _advice,
    Adoption(lambda situation: _strays(situation).items(), _lines, _accepted),
    precedes_work=True,
)
