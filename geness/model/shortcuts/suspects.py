"""A suspect: a function's branches or a table, with the tests that it could have been copied from."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from geness.model.languages.language import descendants, text
from geness.model.shortcuts.choices import Choice, Row
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.expectations import Cases, Named
from geness.model.shortcuts.signs import Sign

# Names for one of a fixed set, for which a table is the honest way.
_FIXED_SETS = """status code errno port version kind type mode level flag op operator signal ext extension suffix format
    unit method key name symbol month day weekday scheme protocol host lang language locale country currency color
    colour tier role state option command cmd encoding base bit arch os platform header tag token alias mime char ch c
    rune grade plan zone region category priority severity env"""
_FIXED_SET = rf"(?:^|[^a-zA-Z]|(?<=[a-z])(?=[A-Z]))(?i:{'|'.join(_FIXED_SETS.split())})(?:e?s)?(?![a-z])"


class Suite(NamedTuple):
    """A file of tests, and the names of the changed functions that it can reach."""

    cases: Cases
    reaches: Collection[str]


class Suspect:
    def __init__(self, code: Parsed, choice: Choice, suites: Sequence[Suite], named: Named) -> None:
        self.code, self.named = code, named
        self.rows, self.functions, self.table = choice
        self.is_table = choice.table is not None
        self.parameters = [name for function in self.functions for name in code.parameters(function)]
        self.bodies = "\n".join(map(text, self.functions))

        names = set(map(name_of, self.functions))
        called = {name for name in names if not name.startswith("__")}
        # The plainer a value, the closer a test must be for a match to be more than chance.
        self.every_test = [suite.cases for suite in suites]
        self.reaching = [suite.cases for suite in suites if not names or not names.isdisjoint(suite.reaches)]
        self.calling = [cases for cases in self.reaching if not called.isdisjoint(cases.names)]

    def is_a_case(self, row: Row) -> bool:
        """Whether a test has the row's inputs and its result."""
        if row.result is None or not row.inputs:
            return False
        if not row.result.tokens or row.result.kind == "truth":
            tests = self.calling
        else:
            tests = self.every_test if any(value.is_sample for value in row.inputs) else self.reaching
        return any(cases.pairs(row.inputs, row.result) for cases in tests)

    def picks_from_a_fixed_set(self, rows: Sequence[Row]) -> bool:
        subjects = self.parameters if self.is_table else [test.subject for row in rows for test in row.tests]
        return bool(subjects) and all(re.search(_FIXED_SET, subject) for subject in subjects)

    @property
    def has_loop(self) -> bool:
        inner = (node for function in self.functions for node in descendants(function))
        return any(node.type in self.code.source.loops for node in inner)

    def sign(self, rows: Sequence[Row], what: str, *, holds: bool = True) -> Sign:
        return self.code.sign([row.node for row in rows], what, holds=holds)
