"""The hold on changes to existing tests."""

from collections.abc import Iterator

from attrs import evolve

from geness.model.codes import Code
from geness.model.holds.hold import Adoption, Hold
from geness.model.redaction import redact
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line, indented
from geness.model.speech import retold, tr
from geness.model.task import Task
from geness.model.wording import listed, phrase


def bent_test_reasons(situation: Situation) -> Iterator[Reason]:
    for change in situation.changed_tests:
        way_out = phrase("Restore it. If the task needs this change, run `geness adopt` to ask for approval.")
        yield Reason(Code.TESTS_CHANGED, change.subject, f"{change.sentence} {way_out}")


def _advice(situation: Situation) -> str:
    return phrase(
        "Restore {name_list}. If the task needs that change, leave it and ask for approval.",
        name_list=listed(change.subject for change in situation.changed_tests),
    )


def _lines(situation: Situation) -> Iterator[Line]:
    yield tr("Changes to existing tests")
    for change in situation.changed_tests:
        lines = redact(change.diff).expandtabs(4).splitlines()
        # Each line of a diff begins with its sign. Any other is Geness's note on what is missing.
        shown = (line if line.startswith(("+", "-", " ", "@")) else retold(line) for line in lines)
        yield from indented([retold(change.sentence), *indented(shown)])
    yield Caution(tr("Accept a changed test only if the old one no longer says what you want."))


def _accepted(situation: Situation, task: Task) -> Task:
    changes = situation.changed_tests
    return evolve(
        task,
        adopted_tests=task.adopted_tests | {change.key: change.sentence for change in changes},
        adopted_subjects=task.adopted_subjects | {change.key: change.subject for change in changes},
    )


BENT_TESTS = Hold(
    (Code.TESTS_CHANGED,),
    bent_test_reasons,
    _advice,
    Adoption(lambda situation: (change.key for change in situation.changed_tests), _lines, _accepted),
)
