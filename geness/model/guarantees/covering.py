"""Whether a check that has just passed already shows what a guarantee's check would."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from geness.model.guarantees.shared import Part
from geness.model.guarantees.words import file_of, is_within, words_in
from geness.model.runners.commands import is_one_program, may_start_tests
from geness.model.runners.results import Outcome, Results
from geness.model.spec.contract import Expect, Mechanical, WithExamples

# Options that change what a runner prints or when it stops, and not which tests pass.
_HARMLESS = r"-[qvxs]+|--(?:quiet|verbose|no-header|silent|exitfirst|tb=\w+|colou?r=\w+)|-r[a-zA-Z]{1,2}|-count=1|--"


class Passed(NamedTuple):
    check: Mechanical
    # Empty where the run is an earlier command's.
    results: Results = Results()


class _Selection(NamedTuple):
    # The runner and its other options, the patterns for names, and the files or folders.
    frame: list[str]
    by_name: list[str]
    places: list[str]


def is_covered(part: Part, passed: Passed, test_files: tuple[str, ...]) -> bool:
    """Whether the check that passed already shows what this part of a guarantee would.

    `test_files` are the files of today's tree that a runner collects.
    """
    own, check = passed.check, part.check
    if part.criterion.examples:
        return isinstance(own, WithExamples) and own.examples == part.criterion.examples
    if part.criterion.artifacts:
        return False
    if own.command.strip() == check.command.strip():
        return _asks_no_less(own.expect, check.expect)
    if check.expect != Expect() or own.expect.exit_code or not passed.results.ran_some:
        return False
    wide, narrow = _selection(own.command, test_files), _selection(check.command, test_files)
    is_alike = wide.frame == narrow.frame and wide.by_name in ([], narrow.by_name)
    is_chosen = all(any(is_within(place, outer) for outer in wide.places or ["."]) for place in narrow.places)
    if not (is_alike and is_chosen and narrow.places and _have_passed(narrow.places, passed.results, test_files)):
        return False
    return is_one_program(check.command) and may_start_tests(check.command)


def _asks_no_less(own: Expect, other: Expect) -> bool:
    has_texts = {*other.output_contains} <= {*own.output_contains} and {*other.output_lacks} <= {*own.output_lacks}
    return own.exit_code == other.exit_code and has_texts


@lru_cache(maxsize=1024)
def _selection(command: str, test_files: tuple[str, ...]) -> _Selection:
    found, takes_a_value = _Selection([], [], []), False
    for word in words_in(command):
        is_harmless = bool(re.fullmatch(_HARMLESS, word.text))
        if word.is_by_name:
            found.by_name.append(word.text)
        elif word.place and not takes_a_value and any(is_within(path, file_of(word.place)) for path in test_files):
            found.places.append(word.place)
        elif not is_harmless:
            found.frame.append(word.text)
        takes_a_value = word.text.startswith("-") and not (is_harmless or "=" in word.text or word.text == "--test")
    return found._replace(frame=re.sub(r"^python[\d.]*\0-m\0(?=pytest)", "", "\0".join(found.frame)).split("\0"))


def _have_passed(places: Sequence[str], results: Results, test_files: Sequence[str]) -> bool:
    passing = [test.id for test in results.tests if test.outcome is Outcome.PASSED]
    passing_files, failing = set(map(file_of, passing)), [test.id for test in results.failures]
    for place in places:
        if any(is_within(name, place) for name in failing):
            return False
        if "::" in place and not any(is_within(name, place) for name in passing):
            return False
        if not passing_files.issuperset(path for path in test_files if is_within(path, file_of(place))):
            return False
    return True
