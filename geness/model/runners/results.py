"""What a check's run says of each test, whichever runners it started."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from attrs import frozen

# The tests that a run keeps to: for each file, the names or titles of its tests, or none for all of them.
Choice = Mapping[str, tuple[str, ...]]


class Outcome(StrEnum):
    PASSED = "passed"
    # It ran, and failed.
    FAILED = "failed"
    SKIPPED = "skipped"
    # It never got to run: its build, import, collection or setup failed.
    BROKEN = "broken"


class TestResult(NamedTuple):
    # From the project's root. For a Go package that does not build, its folder. Empty where it is not known.
    file: str
    # With `::` after each class, group or module. Empty for a whole file.
    name: str
    outcome: Outcome

    @property
    def id(self) -> str:
        return "::".join(filter(None, (self.file, self.name)))

    @property
    def is_failure(self) -> bool:
        return self.outcome in (Outcome.FAILED, Outcome.BROKEN)


class Session(NamedTuple):
    """One start of one runner."""

    runner: str
    tests: Sequence[TestResult] = ()
    # The exit status that the runner chose. None where it did not get that far.
    status: int | None = None
    # What went wrong that no test accounts for, as it reads after the runner's name.
    trouble: str = ""
    # False where it may have run tests that it did not name.
    is_whole: bool = True


@frozen
class Results:
    sessions: tuple[Session, ...] = ()
    # The tests of the check's JUnit reports that no session named.
    reported: tuple[TestResult, ...] = ()

    @property
    def tests(self) -> list[TestResult]:
        return [*(test for session in self.sessions for test in session.tests), *self.reported]

    @property
    def failures(self) -> list[TestResult]:
        return [test for test in self.tests if test.is_failure]

    @property
    def are_known(self) -> bool:
        return bool(self.reported) or any(session.tests or session.is_whole for session in self.sessions)

    @property
    def ran_some(self) -> bool:
        return any(test.outcome is not Outcome.SKIPPED for test in self.tests)

    @property
    def ran_none(self) -> bool:
        """Whether runners started, and each ended in good order without running a test."""
        is_sure = all(session.is_whole and not session.trouble for session in self.sessions)
        return bool(self.sessions) and is_sure and not self.ran_some

    @property
    def trouble(self) -> str:
        return next((f"{session.runner} {session.trouble}" for session in self.sessions if session.trouble), "")

    def with_report(self, cases: Sequence[TestResult]) -> "Results":
        """Adds a JUnit report's tests. A runner that has a session may have written it too, in its own spelling."""
        named = {(_words(test.name.rpartition("::")[2]), test.is_failure) for test in self.tests if test.name}
        broken = {test.file for test in self.tests if test.outcome is Outcome.BROKEN}

        def is_named(case: TestResult) -> bool:
            words = _words(case.name)
            is_same_test = any((words[start:], case.is_failure) in named for start in range(len(words)))
            return is_same_test or (case.is_failure and case.file in broken)

        return Results(self.sessions, tuple(case for case in cases if not is_named(case)))


def newly_failed(results: Results, control: Results) -> list[TestResult]:
    """Returns the tests that ran and failed, and that pass in the control. The names of their cases may differ."""
    passing = {_without_case(test) for test in control.tests if test.outcome is Outcome.PASSED}
    failing = {test.id for test in control.failures}
    failed = (test for test in results.tests if test.outcome is Outcome.FAILED)
    return [test for test in failed if test.id not in failing and _without_case(test) in passing]


def _without_case(test: TestResult) -> tuple[str, str]:
    return test.file, re.split(r"[\[/]", test.name)[0]


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", name))
