"""What a run in a scratch copy shows, beside the control: the same run on today's code."""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple

from geness.model.checks.evidence import Verdict
from geness.model.checks.verdict import Run
from geness.model.runners.results import Outcome, Results, TestResult, newly_failed

# For checks whose tests Geness cannot see one by one.
_UNBUILT = (
    r"\b(?:ImportError|ModuleNotFoundError|SyntaxError|IndentationError|ERR_MODULE_NOT_FOUND)\b|Cannot find module"
    r"|error TS\d+|could not compile|\[(?:build|setup) failed\]|(?m:^\S+\.go:\d+:\d+: )"
)


class Tried(NamedTuple):
    verdict: Verdict
    run: Run

    @property
    def has_no_failure(self) -> bool:
        """Whether the run passed, or at least ran tests, failed none and did not time out.

        A part of a suite may miss a coverage threshold, so its tests count and not its verdict.
        """
        results = self.run.results
        return self.verdict is Verdict.PASS or (results.ran_some and not results.failures and not self.run.timed_out)


class Shown(Enum):
    NOTHING = auto()
    # A test, an example or a program ran, and gave the wrong result.
    WRONG_RESULT = auto()
    # It failed at a build, an import, or a step that is no test.
    OTHER_FAILURE = auto()


def shown_by(tried: Tried, control: Tried, spared: Collection[TestResult] = ()) -> Shown:
    """Returns what a run shows when compared with the control. The failures of the `spared` tests show nothing."""
    run, results = tried.run, tried.run.results
    if tried.verdict is Verdict.PASS:
        return Shown.NOTHING
    failed = newly_failed(_with_setups_as_failures(results), control.run.results)
    if any(test._replace(outcome=Outcome.FAILED) not in spared for test in failed):
        return Shown.WRONG_RESULT
    if failed:
        return Shown.NOTHING
    if control.verdict is not Verdict.PASS:
        is_broken = run.timed_out or set(results.failures) - set(control.run.results.failures)
        return Shown.OTHER_FAILURE if is_broken and control.has_no_failure else Shown.NOTHING
    has_tests = control.run.results.are_known and not run.unmet_example
    return Shown.OTHER_FAILURE if has_tests or is_unbuilt(run.output) else Shown.WRONG_RESULT


def is_unbuilt(output: str) -> bool:
    return bool(re.search(_UNBUILT, output[-200_000:]))


def not_for_the_work(hollow: Results, old: Results, *, is_strict: bool) -> set[TestResult]:
    """Returns the tests that fail on the hollow code only because old code was emptied: they pass on the baseline's.

    With `is_strict`, so are those that a failed build or import kept from running there.
    """
    passed = {test.id for test in old.tests if test.outcome is Outcome.PASSED}
    failed = {test.id for test in old.failures}
    spared = {test.id for test in hollow.failures if is_strict or test.id in passed} - failed
    return {test._replace(outcome=Outcome.FAILED) for test in hollow.failures if test.id in spared}


def _with_setups_as_failures(results: Results) -> Results:
    """Returns the results with each test whose own fixture or hook broke marked as failed, since it ran the code."""
    tests = (test._replace(outcome=Outcome.FAILED) if test.name and test.is_failure else test for test in results.tests)
    return Results(reported=tuple(tests))
