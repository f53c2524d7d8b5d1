"""The verdict on one run of a check."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import Factory, evolve, frozen

from geness.model.checks.evidence import ONLY_KNOWN_FAILURES, Verdict
from geness.model.runners.commands import may_start_tests
from geness.model.runners.results import Outcome, Results
from geness.model.runners.table import of_any_runner
from geness.model.spec.contract import Mechanical
from geness.model.wording import counted, listed, phrase

if TYPE_CHECKING:
    from geness.model.checks.tolerance import Tolerance

_COUNTS_TESTS = r"\b[1-9]\d* (?:passed|failed|xfailed|xpassed|errors?)\b"
_COUNTS_FILES = r"(?m)^ *Test (?:Suites:|Files) .*"
_NO_TEST_RAN = "(?m)" + of_any_runner(lambda runner: runner.ran_none)
_SOME_TEST_RAN = "(?m)" + of_any_runner(lambda runner: runner.ran_some, _COUNTS_TESTS)
_ALL_SKIPPED = "(?m)" + of_any_runner(lambda runner: runner.skipped_all)
_NO_SUCH_RUNNER = "(?m)" + of_any_runner(lambda runner: runner.is_missing)
_INSTALL_IT = phrase(
    "If it is installed in a virtual environment, activate that, or name it, as in `.venv/bin/python`."
)
# bash reports a child's death by signal N as 128 + N.
_SIGNAL_STATUSES = frozenset(128 + number for number in (1, 2, 3, 4, 6, 7, 8, 9, 11, 13, 14, 15, 24, 25))


@frozen
class Run:
    """What happened when a command ran."""

    exit_status: int
    timed_out: bool
    seconds: float
    output: str
    # The expected and unwanted texts that occurred anywhere in the whole, unredacted output.
    seen: frozenset[str]
    results: Results = Factory(Results)
    # The failed tests that `known_failures` allowed to fail.
    tolerated: tuple[str, ...] = ()
    # The key of the baseline, where the run shows all that fails on it.
    baseline: str = ""
    # How the first of the criterion's examples that did not hold failed.
    unmet_example: str = ""


class TestCounts(NamedTuple):
    executed: int
    failed: int


class Judgement(NamedTuple):
    verdict: Verdict
    cause: str
    detail: str

    @property
    def as_proof(self) -> Verdict:
        """The verdict when the question is whether the check fails without the work. Known failures never show that."""
        return Verdict.PASS if self.cause == ONLY_KNOWN_FAILURES else self.verdict


def judge(
    check: Mechanical,
    run: Run,
    *,
    written: Sequence[str],
    missing_artifacts: Sequence[str],
    report: TestCounts | None,
    tolerance: "Tolerance | None" = None,
) -> Judgement:
    results = run.results
    tolerated, objection, has_no_other_failure = tolerance or ((), "", False)
    if tolerated and not objection:
        run, report = evolve(run, exit_status=0), report and report._replace(failed=0)
    if doubt := _doubt(check, run, report, results):
        return Judgement(Verdict.INDETERMINATE, *doubt)
    if written:
        detail = phrase(
            "The tree changed while it ran: {name_list}. If that is its output, list it in `generated`.",
            name_list=listed(written),
        )
        return Judgement(Verdict.INDETERMINATE, "tree_changed", detail)
    if objection:
        status = (
            (phrase("It exited with {exit_status}, not 0.", exit_status=run.exit_status) + " ")
            if run.exit_status
            else ""
        )
        cause = ONLY_KNOWN_FAILURES if has_no_other_failure else "exit_code" if status else "report"
        return Judgement(Verdict.FAIL, cause, status + objection)
    if failure := _failure(check, run, missing_artifacts, report):
        return Judgement(Verdict.FAIL, *failure)
    if check.junit and report is None:
        return Judgement(
            Verdict.INDETERMINATE,
            "no_report",
            phrase("It wrote no readable JUnit report at {junit}.", junit=check.junit),
        )
    if not tolerated:
        return Judgement(Verdict.PASS, "met", phrase("Every expectation was met."))
    if not any(test.outcome is Outcome.PASSED for test in results.tests):
        return Judgement(
            Verdict.INDETERMINATE, ONLY_KNOWN_FAILURES, phrase("It executed no test but its known failures.")
        )
    return Judgement(
        Verdict.PASS,
        "met",
        phrase("Every expectation was met, but for {own_count}.", own_count=counted(len(tolerated), "known failure")),
    )


def counts_tests(output: str) -> bool:
    """Whether the output ends with what reads as a runner's summary."""
    return bool(re.search(r"\b[1-9]\d* (?:passed|passing|examples?,|tests?,)|\bTests run: [1-9]", output[-4000:]))


def runs_tests(check: Mechanical, run: Run) -> bool:
    return run.results.are_known or counts_tests(run.output) or may_start_tests(check.command)


def _doubt(check: Mechanical, run: Run, report: TestCounts | None, results: Results) -> tuple[str, str] | None:
    status = run.exit_status
    if run.timed_out:
        return (
            "timeout",
            phrase(
                "It was stopped after {own_count} (`timeout_seconds`).",
                own_count=counted(check.timeout_seconds, "second"),
            ),
        )
    # Mocha exits with the number of tests that failed.
    if status != check.expect.exit_code and status not in {session.status for session in results.sessions}:
        if status < 0 or status in _SIGNAL_STATUSES:
            return "signal", phrase("It was ended by signal {number}.", number=-status if status < 0 else status - 128)
        if status in (126, 127):
            return "not_found", phrase(
                "Its command was not found or cannot be executed (exit {status}). {own_advice}",
                status=status,
                own_advice=_INSTALL_IT,
            )
        if said := _missing_runner(run.output):
            return "not_found", phrase(
                "Its command was not found ({said}). {own_advice}", said=said, own_advice=_INSTALL_IT
            )
    if report.executed == 0 if report else _ran_no_test(run.output, results):
        return "no_tests", phrase("It executed no test.")
    return None


def _failure(
    check: Mechanical, run: Run, missing_artifacts: Sequence[str], report: TestCounts | None
) -> tuple[str, str] | None:
    expect = check.expect
    if run.exit_status != expect.exit_code:
        return "exit_code", phrase(
            "It exited with {exit_status}, not {exit_code}.", exit_status=run.exit_status, exit_code=expect.exit_code
        )
    if lacking := [f"`{text}`" for text in expect.output_contains if text not in run.seen]:
        return "output", phrase("Its output lacks {name_list}.", name_list=listed(lacking))
    if unwanted := [f"`{text}`" for text in expect.output_lacks if text in run.seen]:
        return "output", phrase("Its output contains {name_list}.", name_list=listed(unwanted))
    if report and report.failed and expect.exit_code == 0:
        return "report", phrase("Its JUnit report has {own_count}.", own_count=counted(report.failed, "failed test"))
    if run.unmet_example:
        return "example", run.unmet_example
    if missing_artifacts:
        return "artifact", phrase("The artifact {name_list} does not exist.", name_list=listed(missing_artifacts))
    return None


def _missing_runner(output: str) -> str | None:
    """Returns the words in the output that say that the runner is missing, or None.

    They do not count beside a summary of tests, since a test may only have printed them.
    """
    found = re.search(_NO_SUCH_RUNNER, last := output[-2000:])
    return found[found.lastindex or 0] if found and not re.search(_SOME_TEST_RAN, last) else None


def _ran_no_test(output: str, results: Results) -> bool:
    if results.ran_some:
        return False
    if results.ran_none:
        # The command may also have started a runner that no probe reached.
        heard = {session.runner for session in results.sessions}
        others = of_any_runner(lambda runner: "" if runner.name in heard else runner.ran_some, _COUNTS_TESTS)
        return not re.search(f"(?m){others}", re.sub(_COUNTS_FILES, "", output[-200_000:]))
    # Summaries come last, and a bounded text keeps the patterns quick.
    output, all_skipped = re.subn(_ALL_SKIPPED, "", output[-200_000:])
    return bool(all_skipped or re.search(_NO_TEST_RAN, output)) and not re.search(_SOME_TEST_RAN, output)
