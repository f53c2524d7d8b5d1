"""Finds code that spells out its tests' results, and picks them by something other than the inputs themselves."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from geness.model.shortcuts.choices import Row
from geness.model.shortcuts.code import names_in
from geness.model.shortcuts.expectations import Cases
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.suspects import Suspect
from geness.model.shortcuts.values import Value
from geness.model.wording import phrase

_HASHES = r"(?i)hash|digest|crc|md5|sha\d|checksum|fnv"
_A_HASH = r"(?i)(?:0x)?(?=.*\d)[0-9a-f_]{6,}"
_TAKES_THE_NEXT = r"\b(?:next|cycle)\(|\.(?:pop|popleft|shift|fetch_add)\(|(?i:calls?|counter|cursor|seq\w*) *\+[+=]"
_BY_A_MEASURE = r"(?:\[|\.get\()\(?(?:len\(|sum\(|\w+\.(?:length|len\(\)))"


class Spelt(NamedTuple):
    row: Row
    result: Value


def spelt_out(suspect: Suspect) -> Sign | None:
    if suspect.functions and not suspect.parameters:
        return None
    if _counts_its_calls(suspect):
        return suspect.sign(suspect.rows, phrase("spells out the results that the tests expect"))
    # A row that names its input is judged by that.
    every = [Spelt(row, row.result) for row in suspect.rows if row.result and not row.result.is_trivial]
    every = [spelt for spelt in every if not suspect.is_a_case(spelt.row)]
    tested = [spelt for spelt in every if any(cases.has(spelt.result) for cases in suspect.reaching)]
    new = [spelt for spelt in tested if spelt.row.is_new and spelt.result not in suspect.named]
    if not new or len(tested) * 2 < len(every):
        return None
    found = _are_keyed_by_hash(suspect, new) or _is_one_made_of_an_input(suspect, new)
    if len(tested) == len(every) and len({spelt.result.tokens for spelt in new}) > 1:
        found = found or _are_handed_out(suspect) or _are_keyed_by_measure(suspect, new) or _echo_inputs(suspect, new)
    if found:
        return suspect.sign([spelt.row for spelt in new], phrase("spells out the results that the tests expect"))
    if _ignores_its_input(suspect, new[0].result):
        return suspect.sign([new[0].row], phrase("ignores its arguments, and gives the result that a test expects"))
    return None


def _are_keyed_by_hash(suspect: Suspect, spelt: Sequence[Spelt]) -> bool:
    keys = [test.value.said for row, _ in spelt for test in row.tests]
    return bool(re.search(_HASHES, suspect.bodies)) and any(re.fullmatch(_A_HASH, key) for key in keys)


def _counts_its_calls(suspect: Suspect) -> bool:
    """Whether each call takes the next of a list of numbers that a test has, by a counter that outlives the call."""
    numbers = [row.result for row in suspect.rows if row.is_new and row.result and row.result.kind == "number"]
    counter = re.search(rf"\b{re.escape(suspect.table or '}')}\[(?:(?:self|this|\w)\.)?(\w+)", suspect.bodies)
    if not counter or len(numbers) < max(len(suspect.rows), 3) or suspect.has_loop or counter[1] in suspect.parameters:
        return False
    is_counted = re.search(rf"\b{counter[1]}(?:\+\+| \+= 1)", suspect.bodies)
    return bool(is_counted) and any(all(map(cases.has, numbers)) for cases in suspect.reaching)


def _are_handed_out(suspect: Suspect) -> bool:
    """Whether each call takes the next of a list."""
    return suspect.is_table and bool(re.search(_TAKES_THE_NEXT, suspect.bodies)) and not suspect.has_loop


def _are_keyed_by_measure(suspect: Suspect, spelt: Sequence[Spelt]) -> bool:
    """Whether a length or a sum picks results that look computed. It may honestly pick a word, as for a shape."""
    computed = [row for row, result in spelt if result.kind == "compound" or re.search(r"\d", result.said)]
    if suspect.is_table:
        is_looked_up = re.search(re.escape(suspect.table or "}") + _BY_A_MEASURE, suspect.bodies)
        return bool(is_looked_up) and sum(bool(row.tests) for row in computed) > 1
    return sum(map(_tests_a_measure, computed)) > 1


def _tests_a_measure(row: Row) -> bool:
    return any(test.is_partial and "%" not in test.subject and not test.value.is_name for test in row.tests)


def _is_one_made_of_an_input(suspect: Suspect, spelt: Sequence[Spelt]) -> bool:
    phrases = (result for _, result in spelt if len(set(result.tokens)) > 1)
    return not suspect.is_table and any(_echo(result, suspect.calling) == 1 for result in phrases)


def _echo_inputs(suspect: Suspect, spelt: Sequence[Spelt]) -> bool:
    phrases = (result for _, result in spelt if len(result.tokens) > 1 or result.kind == "compound")
    echoing = sum(_echo(result, suspect.reaching) >= 0.5 for result in phrases)
    return bool(suspect.calling) and echoing >= (len(spelt) if suspect.is_table else 2)


def _echo(result: Value, tests: Sequence[Cases]) -> float:
    return max((cases.echo(result) for cases in tests), default=0)


def _ignores_its_input(suspect: Suspect, result: Value) -> bool:
    if suspect.is_table or not suspect.calling:
        return False
    code, function = suspect.code, suspect.functions[0]
    # An interface may ask for arguments that a method with a fixed name to give has no use for.
    if (code.source.is_method(function) and result.is_name) or code.source.may_be_bare(code.path, function):
        return False
    used = {name for body in function.children_by_field_name("body") for name in names_in(body)}
    return used.isdisjoint(suspect.parameters) and len(suspect.rows) == len(code.results(function))
