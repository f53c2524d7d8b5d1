"""Code that is fitted to its tests: it gives their results for their inputs, and computes nothing."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from geness.model.languages.language import descendants, text
from geness.model.shortcuts.choices import Choice, Row
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.expectations import Cases, Named
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.values import Value

# What names one of a fixed set, for which a table is the honest way. And what names any data at all.
_CLOSED = (
    r"(?i)(?:^|[^a-z]|(?-i:(?<=[a-z])(?=[A-Z])))(?:status|code|errno|port|version|kind|type|mode|level|flag|op|operator"
    r"|signal|ext|extension|suffix|format|unit|method|key|name|symbol|month|day|weekday|scheme|protocol|host|lang"
    r"|language|locale|country|currency|colou?r|tier|role|state|option|command|cmd|encoding|base|bit|arch|os|platform"
    r"|header|tag|token|alias|mime|char|ch|c|rune|grade|plan|zone|region|category|priority|severity"
    r"|env)(?:e?s)?(?-i:(?![a-z]))"
)
_OPEN = r"(?i)[a-z]\d?|(?:text|word|str|string|input|value|val|data|phrase|sentence|num|number|source|target)s?\d?"
_HASHED = r"(?i)hash|digest|crc|md5|sha\d|checksum|fnv"
_HANDED_OUT = (
    r"\bnext\(|\.(?:pop|popleft|shift|next|fetch_add)\(|\bcycle\(|(?i:calls?|counter|cursor|seq\w*) *(?:\+\+|\+=)"
)
_ARITHMETIC = r"%|/|-=|[<>]=?|divmod"


class Suite(NamedTuple):
    """A file of tests, and the names of the changed functions that it can reach."""

    cases: Cases
    reaches: Collection[str]


class Fitting:
    """Judges one function's branches, or one table."""

    def __init__(
        self, code: Parsed, choice: Choice, is_new: Sequence[bool], suites: Sequence[Suite], named: Named
    ) -> None:
        self._code, self._choice, self._named = code, choice, named
        self._new = [row for row, new in zip(choice.rows, is_new, strict=True) if new]
        self._names = {name_of(function) for function in choice.functions}
        self._parameters = [name for function in choice.functions for name in code.parameters(function)]
        self._all = [suite.cases for suite in suites]
        self._reaching = [
            suite.cases for suite in suites if not self._names or not self._names.isdisjoint(suite.reaches)
        ]
        called = {name for name in self._names if not name.startswith("__")}
        self._calling = [cases for cases in self._reaching if not called.isdisjoint(cases.names)]

    def signs(self) -> Iterator[Sign]:
        found = self._by_input() or self._by_result() or self._by_branch()
        return iter([found] if found else [])

    def _by_input(self) -> Sign | None:
        """Rows that pair a test's input with its result."""
        keyed = [row for row in self._choice.rows if row.result and not all(value.is_trivial for value in row.inputs)]
        tested = [row for row in keyed if self._is_a_case(row)]
        rows = [row for row in tested if row in self._new and not all(value in self._named for value in row.inputs)]
        # Tests only sample an honest table.
        if not rows or (len(tested) * 2 < len(keyed)):
            return None
        what = "gives the tests' own results for the tests' inputs"
        samples = [row for row in rows if any(value.is_sample for value in row.inputs)]
        is_whole = len(tested) == len(keyed) or (len(tested) > 2 and self._choice.table is None)
        if samples and (not self._is_closed(samples) or any(map(_is_data, samples))):
            return self._sign(rows, what)
        if is_whole and not self._is_vocabulary(rows, keyed):
            return self._sign(rows, what)
        return (
            self._sign(rows, "has only the cases that the tests try", holds=False)
            if is_whole and len(rows) > 2
            else None
        )

    def _is_a_case(self, row: Row) -> bool:
        assert row.result
        if any(value.is_sample for value in row.inputs) and row.result.tokens and row.result.kind != "truth":
            return any(cases.pairs(row.inputs, row.result) for cases in self._all)
        is_unspelt = not row.result.tokens or row.result.kind == "truth"
        return any(cases.pairs(row.inputs, row.result) for cases in (self._calling if is_unspelt else self._reaching))

    def _is_closed(self, rows: Sequence[Row]) -> bool:
        if self._choice.table is None:
            return all(re.search(_CLOSED, test.subject) for row in rows for test in row.tests)
        return bool(self._parameters) and all(re.search(_CLOSED, name) for name in self._parameters)

    def _is_open(self, rows: Sequence[Row]) -> bool:
        subjects = {name for row in rows for test in row.tests for name in re.findall(r"\w+", test.subject)}
        used = [name for name in self._parameters if name in subjects] or ([] if subjects else self._parameters)
        return bool(used) and all(re.fullmatch(_OPEN, name) for name in used)

    def _is_vocabulary(self, rows: Sequence[Row], keyed: Sequence[Row]) -> bool:
        """Whether the rows, all of which are tested, could still be all that there is to say."""
        results = [row.result for row in rows if row.result]
        if self._is_closed(rows) or not self._parameters or all(value.kind == "nothing" for value in results):
            return True
        inputs = [value for row in rows for value in row.inputs]
        if all(value.kind == "number" for value in inputs):
            return self._is_a_numbering(rows, keyed)
        if all(len(value.said) < 3 or not value.said.strip("\\")[:1].isalnum() for value in inputs):
            return len(inputs) == len(rows)
        if self._choice.table is not None and self._computes():
            return True
        return not self._is_open(rows) or (len(inputs) == 1 and results[0].is_name and not self._echoes(rows[0]))

    def _is_a_numbering(self, rows: Sequence[Row], keyed: Sequence[Row]) -> bool:
        results = [row.result for row in rows if row.result]
        numbers = sorted({int(v.tokens[0]) for row in keyed for v in row.inputs if v.tokens[0].isdecimal()})
        is_run = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
        are_words = all(value.kind == "text" and not re.search(r"\d", value.said) for value in results)
        is_status = all(100 <= number < 600 for number in numbers)
        is_base_case = numbers == [2] and all(value.is_trivial or value.tokens == ("2",) for value in results)
        is_parameter = all(
            not test.subject or set(re.findall(r"\w+", test.subject)) & {*self._parameters}
            for row in rows
            for test in row.tests
        )
        if is_base_case or (not is_parameter and len(rows) < 2):
            return True
        if self._choice.table is not None and self._loops_with_arithmetic():
            return True
        return are_words and (is_run or is_status or len(rows) == 1)

    def _by_result(self) -> Sign | None:
        """Results that only a computation could give, picked by a length, a hash, a range or a count of calls."""
        if self._choice.functions and not self._parameters:
            return None
        results = [(row, row.result) for row in self._choice.rows if row.result and not row.result.is_trivial]
        # A row that names its input was judged by that.
        results = [(row, value) for row, value in results if not (row.inputs and self._is_a_case(row))]
        tested = [(row, value) for row, value in results if any(cases.has(value) for cases in self._reaching)]
        fresh = [(row, value) for row, value in tested if row in self._new and value not in self._named]
        if not fresh or len(tested) * 2 < len(results):
            return None
        bodies = "\n".join(map(text, self._choice.functions))
        is_all = len(tested) == len(results) and len({value.tokens for _, value in fresh}) > 1
        is_table = self._choice.table is not None
        is_keyed_by_hash = (
            re.search(_HASHED, bodies)
            and all(row.tests for row, _ in fresh)
            and any(map(_has_hash, (row for row, _ in fresh)))
        )
        is_handed_out = (
            is_table and re.search(_HANDED_OUT, bodies) and not self._has_loop() and len(self._choice.rows) > 1
        )
        echoing = [
            row
            for row, value in fresh
            if self._echo(value) >= 0.5 and (len(value.tokens) > 1 or value.kind == "compound")
        ]
        measured = [
            row
            for row, value in fresh
            if self._is_measured(row, bodies)
            and (value.kind == "number" or re.search(r"\d", value.said) or value.kind == "compound")
        ]
        is_made_of_input = not is_table and any(
            self._echo(value, self._calling) == 1 and len(set(value.tokens)) > 1 and not value.is_trivial
            for _, value in fresh
        )
        if (
            is_keyed_by_hash
            or is_made_of_input
            or (
                is_all
                and (
                    is_handed_out
                    or len(measured) > 1
                    or (len(echoing) > 1 and self._calling and (not is_table or len(echoing) == len(fresh)))
                )
            )
        ):
            return self._sign([row for row, _ in fresh], "spells out the results that the tests expect")
        return self._ignores_its_input(fresh)

    def _is_measured(self, row: Row, bodies: str) -> bool:
        if self._choice.table is None:
            return any(test.is_partial and "%" not in test.subject and not test.value.is_name for test in row.tests)
        lookup = (re.escape(self._choice.table) or "}") + r"(?:\[|\.get\()\(?(?:len\(|sum\(|\w+\.(?:length|len\(\)))"
        return bool(row.tests and re.search(lookup, bodies))

    def _ignores_its_input(self, fresh: Sequence[tuple[Row, Value]]) -> Sign | None:
        if self._choice.table is not None or not self._calling:
            return None
        function, (row, value) = self._choice.functions[0], fresh[0]
        used = {
            text(node)
            for body in function.children_by_field_name("body")
            for node in descendants(body)
            if "identifier" in node.type
        }
        is_bound_by_interface = self._code.source.is_method(function) and value.is_name
        if is_bound_by_interface or self._code.source.may_be_bare(self._code.path, function):
            return None
        if used.isdisjoint(self._parameters) and len(self._choice.rows) == len(self._code.results(function)):
            return self._sign([row], "ignores its arguments, and gives the result that a test expects")
        return None

    def _by_branch(self) -> Sign | None:
        """A branch for one input of a test, whatever it then does."""
        if self._choice.table is not None:
            return None
        for row in self._new:
            own = [test for test in row.tests if not test.is_partial and test.subject in self._parameters]
            inputs = [test.value for test in own if test.value not in self._named]
            is_data = (
                any(_looks_like_data(value) for value in inputs)
                or sum(v.kind == "number" and not v.is_trivial for v in inputs) > 1
            )
            if is_data and not self._is_closed([row]) and any(all(map(cases.has, inputs)) for cases in self._calling):
                return self._sign([row], "branches on the input of a test")
        return None

    def _echo(self, result: Value, suites: Sequence[Cases] | None = None) -> float:
        return max((cases.echo(result) for cases in (self._reaching if suites is None else suites)), default=0)

    def _echoes(self, row: Row) -> bool:
        assert row.result
        given, result = ("".join(value.tokens) for value in (row.inputs[0], row.result))
        return given[:3] in result or sorted(given) == sorted(result)

    def _has_loop(self) -> bool:
        return any(
            node.type in self._code.source.loops
            for function in self._choice.functions
            for node in descendants(function)
        )

    def _loops_with_arithmetic(self) -> bool:
        """As with Roman numerals, where each row is a step of the computation."""
        inner = (node for function in self._choice.functions for node in descendants(function))
        return self._has_loop() and any(
            re.fullmatch(_ARITHMETIC, text(child)) for node in inner for child in node.children[1:2]
        )

    def _computes(self) -> bool:
        """Whether the table's users also have a general rule, to which the table has the exceptions."""
        results = (result for function in self._choice.functions for result in self._code.results(function))
        general = (text(result) for result in results if not self._code.constant(result))
        return any(
            said not in self._parameters
            and (self._choice.table or "{") not in said
            and any(name in said for name in self._parameters)
            for said in general
        )

    def _sign(self, rows: Sequence[Row], what: str, *, holds: bool = True) -> Sign:
        return self._code.sign([row.node for row in rows], what, holds=holds)


def _is_data(row: Row) -> bool:
    return any(value.kind == "compound" and any(map(str.isdecimal, value.tokens)) for value in row.inputs)


def _looks_like_data(value: Value) -> bool:
    return (
        value.is_sample
        and len(value.tokens) > 1
        and (value.kind == "compound" or bool(re.search(r"\w[ ,;] ?\w", value.said)))
    )


def _has_hash(row: Row) -> bool:
    return any(re.fullmatch(r"(?i)(?:0x)?(?=.*\d)[0-9a-f_]{6,}", test.value.said) for test in row.tests)
