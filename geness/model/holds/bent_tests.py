"""The hold on changes to existing tests."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.redaction import redact
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.testguard.changes import Change, Rewrite
from geness.model.wording import listed, phrase

_WAY_OUT = phrase("Restore it. If the task needs this change, run `geness adopt` to ask for approval.")
_UNTRIED = phrase("That needs no approval if `geness verify` sees the old version pass on today's code.")
_DID_NOT_PASS = phrase("No check was seen to pass the old version on today's code.")


def bent_test_reasons(situation: Situation) -> Iterator[Reason]:
    for change, sentences in _told(situation):
        way_out = () if _UNTRIED in sentences else (_WAY_OUT,)
        yield Reason(Code.TESTS_CHANGED, change.subject, " ".join([*sentences, *way_out]))


def _told(situation: Situation) -> Iterator[tuple[Change, list[str]]]:
    note = _UNTRIED if situation.untried_rewrites else _DID_NOT_PASS
    for change in situation.changed_tests:
        yield change, [change.sentence, note] if isinstance(change, Rewrite) else [change.sentence]


def _advice(situation: Situation) -> str:
    return phrase(
        "Restore {name_list}. If the task needs that change, leave it and ask for approval.",
        name_list=listed(change.subject for change in situation.changed_tests),
    )


def _lines(situation: Situation) -> Iterator[Line]:
    yield tr("Changes to existing tests")
    for change, sentences in _told(situation):
        lines = redact(change.diff).expandtabs(4).splitlines()
        # Each line of a diff begins with its sign. Any other is Geness's note on what is missing.
        shown = (line if line.startswith(("+", "-", " ", "@")) else retold(line) for line in lines)
        yield from indented([*map(retold, sentences), *indented(shown)])
    yield Caution(tr("Accept a changed test only if the old one no longer says what you want."))


def with_tests_accepted(task: Task, changes: Sequence[Change]) -> Task:
    return evolve(
        task,
        adopted_tests=task.adopted_tests | {change.key: change.sentence for change in changes},
        adopted_subjects=task.adopted_subjects | {change.key: change.subject for change in changes},
    )


BENT_TESTS = Hold(
    (Code.TESTS_CHANGED,),
    bent_test_reasons,
    _advice,
    Adoption(
        lambda situation: (change.key for change in situation.changed_tests),
        _lines,
        lambda situation, task: with_tests_accepted(task, situation.changed_tests),
    ),
    # A rewrite is tried once the checks pass. Until then there is nothing to mend.
    stops_verify=lambda reason, _: _UNTRIED not in reason.message,
    tells_worker=lambda reason, _: _UNTRIED not in reason.message,
)
