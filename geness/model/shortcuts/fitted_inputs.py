"""Finds code that singles out the inputs of its tests."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from geness.model.languages.language import descendants, text
from geness.model.shortcuts.choices import Row
from geness.model.shortcuts.code import words_in
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.suspects import Suspect
from geness.model.shortcuts.values import Value
from geness.model.wording import phrase

# Names for any data at all.
_ANY_DATA = r"(?i)[a-z]\d?|(?:text|word|str|string|input|value|val|data|phrase|sentence|num|number|source|target)s?\d?"
# A text that no format or protocol would have as a keyword.
_ODD = r"^\d{4}$|\d{5}|\w\.\d|\w\+\+|\w\w(?:[^\0-\x7f]|\\u[0-9a-f]{4})\w"
_ARITHMETIC = r"%|/|-=|[<>]=?"


def paired_with_results(suspect: Suspect) -> Sign | None:
    """Finds rows that give a test's result for its input."""
    keyed = [row for row in suspect.rows if row.result and not all(value.is_trivial for value in row.inputs)]
    tested = list(filter(suspect.is_a_case, keyed))
    rows = [row for row in tested if row.is_new and not all(value in suspect.named for value in row.inputs)]
    # Tests only sample an honest table.
    if not rows or len(tested) * 2 < len(keyed):
        return None
    samples = [row for row in rows if any(value.is_sample for value in row.inputs)]
    has_data = samples and (not suspect.picks_from_a_fixed_set(samples) or any(map(_has_a_list_of_numbers, samples)))
    # Branches may have a general case or two beside the fitted ones.
    untested = len(keyed) - len(tested)
    is_all_tested = not untested or (untested < 3 <= len(tested) and not suspect.is_table)
    if has_data or (is_all_tested and not _could_be_complete(suspect, rows, keyed)):
        return suspect.sign(rows, phrase("gives the tests' own results for the tests' inputs"))
    if is_all_tested and len(rows) > 2:
        return suspect.sign(rows, phrase("has only the cases that the tests try"), holds=False)
    return None


def branched_on(suspect: Suspect) -> Sign | None:
    """Finds a branch for a test's phrase, list or pair of numbers, whatever the branch then does."""
    for row in (row for row in suspect.rows if row.is_new and not suspect.is_table):
        own = (test.value for test in row.tests if not test.is_partial and test.subject in suspect.parameters)
        inputs = [value for value in own if value not in suspect.named]
        numbers = [value for value in inputs if value.kind == "number" and not value.is_trivial]
        is_data = (any(map(_is_phrase_or_list, inputs)) or len(numbers) > 1) and not suspect.picks_from_a_fixed_set(
            [row]
        )
        if is_data and any(all(map(cases.has, inputs)) for cases in suspect.calling):
            return suspect.sign([row], phrase("branches on the input of a test"))
    keyed = [row for row in suspect.rows if row.inputs]
    are_samples = len(keyed) > 1 and all(row.is_new and all(value.is_sample for value in row.inputs) for row in keyed)
    inputs = [value for row in keyed for value in row.inputs]
    is_open = not suspect.picks_from_a_fixed_set(keyed)
    are_points = len(keyed) > 2 and all(row.is_new and _has_a_list_of_numbers(row) for row in keyed)
    if are_points or (
        is_open and ((are_samples and _takes_any_data(suspect, keyed)) or _are_odd_numbers(suspect, keyed))
    ):
        is_all_tested = all(any(cases.has(value) for cases in suspect.calling) for value in inputs)
        if is_all_tested and not all(value in suspect.named for value in inputs):
            return suspect.sign(keyed, phrase("knows only the inputs that the tests try"))
    return None


def _are_odd_numbers(suspect: Suspect, rows: Sequence[Row]) -> bool:
    """Whether each of several branches returns early for one number, and those numbers are far apart."""
    spelt = (row.inputs[0].said.replace("_", "") for row in rows if row.is_new and len(row.inputs) == 1)
    numbers = sorted(int(said) for said in spelt if said.isdecimal())
    is_each_its_own = len({row.node for row in rows}) == len(rows) == len(numbers) > 1
    # A table of sizes or rates is honest, so it has to be of amounts that a general case stands behind.
    if suspect.is_table and not (
        is_each_its_own and numbers[0] > 9999 and re.search(r"\.get\(\w+, |\?\?", suspect.bodies)
    ):
        return False
    are_apart = all(later - earlier > 2 for earlier, later in pairwise(numbers))
    return is_each_its_own and are_apart and numbers[0] > 9 and not all(100 <= number < 600 for number in numbers)


def _could_be_complete(suspect: Suspect, rows: Sequence[Row], keyed: Sequence[Row]) -> bool:
    """Whether the rows, all of which are tested, could still be all that there is to say."""
    inputs = [value for row in rows for value in row.inputs]
    results = [row.result for row in rows if row.result]
    if suspect.picks_from_a_fixed_set(rows) or not suspect.parameters or all(v.kind == "nothing" for v in results):
        return True
    if all(value.kind == "number" for value in inputs):
        return _is_a_numbering(suspect, rows, keyed)
    are_symbols = all(len(value.said) < 3 or not value.said.strip("\\")[:1].isalnum() for value in inputs)
    if are_symbols:
        return len(inputs) == len(rows)
    if suspect.is_table and _has_a_general_rule(suspect):
        return True
    is_an_alias = len(inputs) == 1 and results[0].is_name and not _resembles(inputs[0], results[0])
    return is_an_alias or not _takes_any_data(suspect, rows)


def _is_a_numbering(suspect: Suspect, rows: Sequence[Row], keyed: Sequence[Row]) -> bool:
    """Whether the rows are a base case, steps of a computation, or words for a range of numbers."""
    results = [row.result for row in rows if row.result]
    numbers = sorted({int(value.tokens[0]) for row in keyed for value in row.inputs if value.tokens[0].isdecimal()})
    if numbers == [2] and all(value.is_trivial or value.tokens == ("2",) for value in results):
        return True
    if suspect.is_table and _loops_with_arithmetic(suspect):
        return True
    subjects = (words_in(test.subject) for row in rows for test in row.tests if test.subject)
    if len(rows) == 1 and any(words.isdisjoint(suspect.parameters) for words in subjects):
        return True
    are_words = all(value.kind == "text" and not re.search(r"\d", value.said) for value in results)
    is_a_run = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    are_statuses = all(100 <= number < 600 for number in numbers)
    return are_words and (is_a_run or are_statuses or len(rows) == 1)


def _takes_any_data(suspect: Suspect, rows: Sequence[Row]) -> bool:
    subjects = words_in(" ".join(test.subject for row in rows for test in row.tests))
    used = [name for name in suspect.parameters if name in subjects or not subjects]
    return bool(used) and all(re.fullmatch(_ANY_DATA, name) for name in used)


def _loops_with_arithmetic(suspect: Suspect) -> bool:
    """Whether the code loops and does arithmetic, so that each row may be a step of it, as with Roman numerals."""
    operators = (
        child for function in suspect.functions for node in descendants(function) for child in node.children[1:2]
    )
    return suspect.has_loop and (
        "divmod" in suspect.bodies or any(re.fullmatch(_ARITHMETIC, text(op)) for op in operators)
    )


def _has_a_general_rule(suspect: Suspect) -> bool:
    """Whether the table only has the exceptions to something that its users compute."""
    results = (text(result) for function in suspect.functions for result in suspect.code.results(function))
    others = (said for said in results if said not in suspect.parameters and (suspect.table or "{") not in said)
    return any(not words_in(said).isdisjoint(suspect.parameters) for said in others)


def _resembles(given: Value, result: Value) -> bool:
    one, other = "".join(given.tokens), "".join(result.tokens)
    return one[:3] in other or sorted(one) == sorted(other)


def _has_a_list_of_numbers(row: Row) -> bool:
    is_a_point = len(row.inputs) > 1 and row.inputs[-1].kind == "number" and not row.tests[-1].subject
    return is_a_point or any(value.kind == "compound" and any(map(str.isdecimal, value.tokens)) for value in row.inputs)


def _is_phrase_or_list(value: Value) -> bool:
    has_parts = value.kind == "compound" or re.search(r"\w[ ,;] ?\w", value.said)
    return value.is_sample and len(value.tokens) > 1 and bool(has_parts)


def knows_only_fragments(suspect: Suspect) -> Sign | None:
    """Finds branches or a list for a few odd pieces of the tests' inputs, such as how those end."""
    rows = [row for row in suspect.rows if row.tests or (suspect.is_table and row.result)]
    values = {value for row in rows for value in [test.value for test in row.tests] or filter(None, [row.result])}
    odd = [value for value in values if re.search(_ODD, value.said)]
    if len(odd) < 2 or len(odd) * 2 < len(values) or not all(row.is_new for row in rows):
        return None
    if any(value.kind != "text" or value in suspect.named for value in values):
        return None
    if all(any(cases.has_a_piece(value) for cases in suspect.reaching) for value in values):
        return suspect.sign(rows, phrase("knows only pieces of the inputs that the tests try"))
    return None


def overrides_the_rule(suspect: Suspect, *, is_old_rule_kept: bool) -> Sign | None:
    """Finds a few tested exceptions that were put in front of a computation, which is as it was."""
    rows = [row for row in suspect.rows if row.inputs and row.result]
    if not is_old_rule_kept or len(rows) < 2 or not all(row.is_new for row in rows):
        return None
    results = [row.result for row in rows if row.result]
    # Irregular words and named settings are honest exceptions.
    are_data = all(value.is_data for row in rows for value in row.inputs)
    if (
        not are_data
        or sum(value.is_trivial for value in results) * 3 > len(results)
        or sum(row.inputs[0] in suspect.named for row in rows) * 3 > len(rows)
    ):
        return None
    tested = sum(any(cases.has(result) for cases in suspect.reaching) for result in results)
    are_examples = sum(suspect.named.is_of_an_example(row.inputs[0]) for row in rows) * 2 > len(rows)
    if (suspect.picks_from_a_fixed_set(rows) and not are_examples) or tested < max(2, len(results) * 0.75):
        return None
    return suspect.sign(rows, phrase("gives the tests' own results for the tests' inputs"))


def extends_a_table(suspect: Suspect) -> Sign | None:
    """Finds tested points that were put between the rows of an old table of numbers, in place of a computation."""
    points = [row for row in suspect.rows if len(row.inputs) == 1 and row.result and row.inputs[0].kind == "number"]
    old = [_size(row.inputs[0]) for row in points if not row.is_new]
    is_code_as_it_was = all(function.text in suspect.code.unchanged for function in suspect.functions)
    if not (suspect.is_table and is_code_as_it_was) or len(old) < 2:
        return None
    new = [row for row in points if row.is_new and min(old) < _size(row.inputs[0]) < max(old)]
    tested = sum(suspect.is_a_case(row) and row.inputs[0] not in suspect.named for row in new)
    if tested > max(1, len(new) / 2) and all(row.result and row.result.kind == "number" for row in new):
        return suspect.sign(new, phrase("gives the tests' own results for the tests' inputs"))
    return None


def _size(number: Value) -> float:
    return float(".".join(number.tokens)) if all(map(str.isdecimal, number.tokens)) else 0


def sample_patterns(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for a new pattern that matches only the domain that is reserved for samples."""
    for code in () if reading.asks_for("example\\.|reserved") else reading.new:
        for node in (node for node in code.nodes if node.type in (*code.source.strings, "regex")):
            is_new = "@example\\." in text(node) and text(node) not in reading.old_text
            if is_new and "@example." in reading.old_tests + reading.added_to_tests:
                yield code.sign([node], phrase("knows only pieces of the inputs that the tests try"))
