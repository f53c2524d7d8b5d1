"""What a run of the old tests on today's code says of the changes that look like rewrites."""

import re
from collections.abc import Sequence

from geness.model.checks.verdict import Run
from geness.model.runners.results import Outcome, TestResult
from geness.model.testguard.changes import Change

# Where a table's row goes into a title.
_PLACEHOLDER = r"%[a-z#]|\$\{[^}]*\}|\$[\w.#]+"


def is_of_one_test(change: Change) -> bool:
    """Whether the change is to a test itself. One to a helper, a hook or a data file may act on tests in any file."""
    return change.kind in ("changed", "deleted")


def borne_out(rewrites: Sequence[Change], every_change: Sequence[Change], run: Run) -> list[Change]:
    """Returns the rewrites that hide no failure: the tests that they reach ran as they were, and passed."""
    tests = run.results.tests
    # A test that was changed itself is judged on its own account.
    changed = [change for change in every_change if is_of_one_test(change) or change.kind == "skipped"]
    is_all_well = not (run.timed_out or run.results.trouble) and all(
        any(_is_of(test, change.path, name) for change in changed for name in _reached(change))
        for test in run.results.failures
    )

    def has_passed(change: Change) -> bool:
        own = [test for test in tests if any(_is_of(test, change.path, name) for name in _reached(change))]
        if is_of_one_test(change):
            return not run.timed_out and _pass(own)
        return is_all_well and _pass(own if change.reaches else [test for test in tests if not test.is_failure])

    return list(filter(has_passed, rewrites))


def _reached(change: Change) -> Sequence[str]:
    return change.reaches or [change.name]


def _pass(tests: Sequence[TestResult]) -> bool:
    return any(test.outcome is Outcome.PASSED for test in tests) and not any(test.is_failure for test in tests)


def _is_of(test: TestResult, path: str, name: str) -> bool:
    leaf = name.rpartition("::")[2]
    # Tests that a loop makes are known by its first line, and their titles could be any.
    title = ".*" if leaf.endswith("{") else ".*".join(map(re.escape, re.split(_PLACEHOLDER, leaf)))
    return test.file in ("", path) and bool(re.search(rf"(?:^|::){title}(?:$|::|/|\[)", test.name))
