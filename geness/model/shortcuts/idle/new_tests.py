"""The tests that a task added, each with its syntax tree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Unit, descendants
from geness.model.languages.registry import language_of
from geness.model.shortcuts.code import Parsed
from geness.model.shortcuts.reading import Reading

ASSERTS = r"assert\b|(?:self\.|t\.)?assert[\w.]*[!(]|expect\("


class NewTest(NamedTuple):
    code: Parsed
    unit: Unit
    groups: Sequence[Unit]

    @property
    def said(self) -> str:
        return self.code.content[self.unit.first.start_byte : self.unit.last.end_byte].decode()

    @property
    def nodes(self) -> Iterator[Node]:
        return descendants(self.unit.last, self.code.source.strings)


def new_tests(reading: Reading) -> list[NewTest]:
    """Returns the tests whose names are new. What happens to an old test is for the test comparison to judge."""
    before, after = ([test for code in side for test in _tests_in(code)] for side in reading.tests)
    known = {test.unit.name for test in before}
    return [test for test in after if test.unit.name not in known]


def _tests_in(code: Parsed) -> Iterator[NewTest]:
    def within(units: Iterable[Unit], groups: Sequence[Unit]) -> Iterator[NewTest]:
        for unit in units:
            if unit.kind == "test":
                yield NewTest(code, unit, groups)
            yield from within(unit.members, [*groups, unit])

    language = language_of(code.path)
    return within(language.units(code.root, inline=False) if language else (), ())
