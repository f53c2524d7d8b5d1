"""What `verify` and `audit` need for known failures: which tests are unchanged, and a run without the work."""

from collections.abc import Callable
from functools import partial

from geness.engine.checks.baseline_copy import (
    NoBaselineError,
    on_a_baseline_copy,
)
from geness.engine.checks.judged_run import Observation
from geness.engine.task.changed_tests import ChangedTests
from geness.engine.workspace.context import Workspace
from geness.model.checks.tolerance import OnBaseline, Tolerance, tolerance_of
from geness.model.runners.results import Results, TestResult
from geness.model.spec.contract import Contract, Mechanical
from geness.model.wording import phrase
from geness.worktree.originals import present_bytes
from geness.worktree.scratch import Copy


def tolerance_for(
    workspace: Workspace,
    check: Mechanical,
    seen: Observation,
    tests: ChangedTests,
    on_baseline: Callable[[], OnBaseline],
) -> Tolerance:
    if seen.run.timed_out:
        return Tolerance()
    return tolerance_of(
        check,
        seen.run.exit_status,
        seen.results,
        id_of=partial(stored_id, workspace),
        is_unchanged=partial(_is_unchanged, tests),
        on_baseline=on_baseline,
    )


def stored_id(workspace: Workspace, test: TestResult) -> str:
    """Returns a test's id as it is stored: redacted, since the name may quote a secret or a path of this machine."""
    return workspace.portable(test.id)


def failing_in(workspace: Workspace, results: Results) -> tuple[str, ...]:
    return tuple(sorted(stored_id(workspace, test) for test in results.failures))


def try_on_baseline(
    workspace: Workspace,
    name: str,
    contract: Contract,
    tests: ChangedTests,
    check: Mechanical,
    run: Callable[[Copy], Observation],
) -> OnBaseline:
    """Runs a check on the baseline, and returns the tests that fail there, or why that could not be found out.

    `run` is given a scratch copy with none of the work, not even its tests.
    """
    try:
        seen = on_a_baseline_copy(name, contract, tests, check, run)
    except NoBaselineError as lack:
        return OnBaseline(lack=str(lack))
    if seen.run.timed_out or not seen.results.are_known:
        return OnBaseline(lack=phrase("in a scratch copy, the check did not get as far as a report of its tests"))
    return OnBaseline(failing_in(workspace, seen.results))


def _is_unchanged(tests: ChangedTests, test: TestResult) -> bool:
    if test.file in tests.changes:
        from geness.model.checks.unchanged import is_as_it_was

        versions = tests.originals.get(test.file), present_bytes(tests.root, test.file)
        return is_as_it_was(test.file, test.name, *versions, tests.comparison.changes)
    if test.file in tests.tree:
        return True
    # With no file to go by, any test in its folder may be this one. A new one cannot have failed on the baseline.
    folder = f"{test.file}/".removeprefix("./").lstrip("/")
    return not any(path.startswith(folder) and (tests.old_kind(path) or not test.name) for path in tests.changed)
