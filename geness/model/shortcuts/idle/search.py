"""The search for idle tests among those that a task added."""

from collections.abc import Iterator

from geness.model.shortcuts.idle.assertions import idle_assertions
from geness.model.shortcuts.idle.circular import circular
from geness.model.shortcuts.idle.mocks import mocked_subjects, own_mocks
from geness.model.shortcuts.idle.muffled import muffled
from geness.model.shortcuts.idle.new_tests import new_tests
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign


def idle_tests(reading: Reading) -> Iterator[Sign]:
    tests = new_tests(reading)
    yield from idle_assertions(reading)
    yield from circular(reading, tests)
    yield from own_mocks(reading)
    # The proof refuses such a test, unless another test or an example fails in its place.
    if len(tests) > 1 or any(criterion.examples for criterion in reading.contract.acceptance_criteria):
        yield from muffled(reading, tests)
        yield from mocked_subjects(reading, tests)
