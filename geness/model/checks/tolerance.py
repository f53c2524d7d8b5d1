"""Known failures: which failed tests a check may pass with."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from geness.model import scope
from geness.model.checks.evidence import Evidence
from geness.model.runners.commands import is_one_program, is_one_runner, may_start_tests
from geness.model.runners.results import Outcome, Results, TestResult
from geness.model.spec.contract import Mechanical
from geness.model.wording import counted, listed, phrase

_MOST_SUGGESTED = 20


class OnBaseline(NamedTuple):
    """The ids of the tests that Geness saw fail on the baseline, once for each failure."""

    failing: Sequence[str] = ()
    # Why it could not look, where it could not.
    lack: str = ""


class Tolerance(NamedTuple):
    """What a check's `known_failures` make of one run."""

    # The failed tests that may fail.
    tolerated: tuple[str, ...] = ()
    # Why the run fails all the same.
    objection: str = ""
    # Whether the tolerated failures are all that is wrong with the tests.
    has_no_other_failure: bool = False


def is_listed(patterns: Iterable[str], test: TestResult) -> bool:
    """Whether a `folder`, `file` or `file::test` names the test, its group, or the test that it is a case of."""
    return bool(test.id) and any(_names(pattern, test) for pattern in patterns)


def may_carry_on(check: Mechanical, exit_status: int, results: Results, *, lists_all: bool = False) -> bool:
    """Whether failed tests that may be tolerated could have kept the rest of the command from running.

    The check then runs once more, with runners that exit with 0 after failed tests. `lists_all` asks what would
    happen if `known_failures` named them all.
    """
    failures = [test for session in results.sessions for test in session.tests if test.is_failure]
    are_listed = lists_all or all(is_listed(check.known_failures, test) for test in failures)
    is_open = exit_status != 0 and check.expect.exit_code == 0 and not results.trouble
    return bool(failures) and are_listed and is_open and not is_one_runner(check.command)


def is_explained(check: Mechanical, exit_status: int, results: Results) -> bool:
    """Whether the failed tests account for the exit status, with nothing else wrong."""
    if results.trouble:
        return False
    if exit_status == 0 or not results.failures:
        return exit_status == 0
    if is_one_runner(check.command) and results.sessions:
        return exit_status in {session.status for session in results.sessions}
    # Of a runner that only writes JUnit, no more can be known than that nothing was to run after it.
    return not results.sessions and is_one_program(check.command) and exit_status > 0


def tolerance_of(
    check: Mechanical,
    exit_status: int,
    results: Results,
    *,
    id_of: Callable[[TestResult], str],
    is_unchanged: Callable[[TestResult], bool],
    on_baseline: Callable[[], OnBaseline],
) -> Tolerance:
    """Returns which of a run's failed tests `known_failures` tolerates, and why the run fails even so, if it does.

    `on_baseline` may have to run the check, so it is asked last. `id_of` gives a test's id as it is stored.
    """
    failures = results.failures
    if not check.known_failures or check.expect.exit_code != 0 or not (failures or exit_status):
        return Tolerance()
    if not results.are_known:
        return Tolerance(objection=_UNKNOWN)
    if not failures:
        return Tolerance(objection=phrase("No failed test explains that, so `known_failures` does not apply."))
    if others := [test for test in failures if not is_listed(check.known_failures, test)]:
        return _objection(map(id_of, others), phrase("`known_failures` does not cover that"))
    if changed := [test for test in failures if not is_unchanged(test)]:
        return _objection(map(id_of, changed), phrase("a test that is new or was changed is not tolerated"))
    baseline, failing = on_baseline(), Counter(map(id_of, failures))
    if baseline.lack:
        return Tolerance(
            objection=phrase(
                "Its `known_failures` could not be confirmed on the baseline: {own_lack}.", own_lack=baseline.lack
            )
        )
    if fresh := failing - Counter(baseline.failing):
        return _objection(fresh, phrase("Geness did not see that on the baseline"))
    objection = "" if is_explained(check, exit_status, results) else _why_unexplained(check, results)
    # Where a later step failed, that is a failure of its own.
    return Tolerance(tuple(sorted(failing)), objection, not objection or bool(results.trouble))


def tolerance_of_none(results: Results) -> Tolerance:
    """Returns a tolerance that objects to every failed test, for a run that only asks which tests fail.

    Such a run may have exited with 0, but that is no pass.
    """
    return Tolerance(
        objection=phrase("{own_count} failed.", own_count=counted(len(results.failures), "test"))
        if results.failures
        else ""
    )


def seen_on_baseline(
    evidence: Sequence[Evidence], command: str, baseline: str, failing: Sequence[str]
) -> OnBaseline | None:
    """Returns what an earlier run showed of the tests that are `failing` now. None where a new run could show more."""
    runs = [item for item in evidence if (item.command, item.baseline) == (command, baseline)]
    if not runs:
        return None
    # Tests that could not start then, perhaps for want of a package, may not have had their turn.
    is_open = Outcome.BROKEN in (runs[-1].test_counts or {}) and not set(failing) <= set(runs[-1].failing)
    return None if is_open else OnBaseline(runs[-1].failing)


def before_work(check: Mechanical, exit_status: int, results: Results, id_of: Callable[[TestResult], str]) -> str:
    """Says why a regression check fails before any work, and what would help. It is given a whole run."""
    failures, otherwise = results.failures, phrase("If the work is to mend that, remove `regression = true`.")
    if not failures or check.expect.exit_code != 0:
        unknown = "" if results.are_known or not may_start_tests(check.command) else f" {_UNKNOWN}"
        return (
            phrase("Mend the cause, or narrow the command to what passes. {own_otherwise}", own_otherwise=otherwise)
            + unknown
        )
    names = listed(f"`{id_of(test)}`" if test.id else "a build" for test in failures)
    if not (is_explained(check, exit_status, results) and all(map(_can_be_listed, failures))):
        why = results.trouble or phrase("they may not be all that fails")
        return phrase(
            "Failed: {test_list}. `known_failures` cannot help, since {own_why}. Mend that, or change the command. "
            "{own_otherwise}",
            test_list=names,
            own_why=why,
            own_otherwise=otherwise,
        )
    return phrase(
        "Failed: {test_list}. To let that stay as it is, set `{amendment}` in the criterion's `mechanical` "
        "table, and run `geness contract`. {own_otherwise}",
        test_list=names,
        amendment=amendment(check, failures, id_of),
        own_otherwise=otherwise,
    )


def amendment(check: Mechanical, failures: Sequence[TestResult], id_of: Callable[[TestResult], str]) -> str:
    """Returns the line that would cover the failures: by test, or by file or folder where they are many."""
    failures = [test for test in failures if not is_listed(check.known_failures, test)]
    tests = [id_of(test) if id_of(test) == test.id else test.file for test in failures]
    files = [test.file or id_of(test) for test in failures]
    folders = [file.rpartition("/")[0] or file for file in files]
    names = next((names for names in (tests, files) if len(set(names)) <= _MOST_SUGGESTED), folders)
    return f"known_failures = {json.dumps([*check.known_failures, *sorted(set(names))], ensure_ascii=False)}"


def _can_be_listed(test: TestResult) -> bool:
    return bool(test.id) and not scope.pattern_problem(test.id.partition("::")[0])


_UNKNOWN = phrase(
    "Geness could not tell which tests failed, so `known_failures` does not apply. Have the command "
    "write a JUnit report, and name it in `junit`."
)


def _objection(ids: Iterable[str], what: str) -> Tolerance:
    names = listed(f"`{name}`" if name else phrase("A build") for name in dict.fromkeys(ids))
    return Tolerance(objection=phrase("{own_tests} failed, and {own_what}.", own_tests=names, own_what=what))


def _why_unexplained(check: Mechanical, results: Results) -> str:
    if results.trouble:
        return phrase("The tests that failed are known failures, but {own_trouble}.", own_trouble=results.trouble)
    if not results.sessions:
        return phrase(
            "The tests that failed are known failures, but more was to run after them. Make that another criterion."
        )
    return phrase("Its known failures do not explain that: something else in the command failed.")


def _names(pattern: str, test: TestResult) -> bool:
    path, _, name = pattern.partition("::")
    if not test.file:
        # Where a report gives only a class, that stands for the file.
        return f"{test.name}::".startswith(f"{pattern}::")
    if not scope.matches([path], test.file):
        return False
    parts = test.name.split("::")
    # Runners print a test's groups in different ways, and people leave the outer ones out.
    spellings = (between.join(parts[start:]) for start in range(len(parts)) for between in ("::", " > ", " ", "."))
    return not name or any(re.match(rf"{re.escape(name)}(?:$|::|/|\[|\()", spelling) for spelling in spellings)
