"""Finds the tests that a check's JUnit report had before the work, and has no longer."""

from collections.abc import Callable, Sequence

from geness.engine.checks.baseline_copy import NoBaselineError, on_a_baseline_copy
from geness.engine.checks.footing import Footing
from geness.engine.checks.judged_run import Observation
from geness.engine.task.changed_tests import ChangedTests
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.spec.contract import Contract, Mechanical
from geness.model.testguard.changes import vanished
from geness.store.evidence import find_executed, save_executed
from geness.worktree.scratch import Copy

_Run = Callable[[Copy], Observation]


def vanished_since_preflight(
    workspace: Workspace, footing: Footing, check: Mechanical, executed: Sequence[str], run: _Run
) -> tuple[str, ...] | None:
    """Returns the tests that ran at preflight and are not among those `executed`.

    A lost list is made again, by a `run` on the baseline. Where that cannot be done, it returns None.
    """
    task, folder = footing.task, workspace.runtime.task_folder(footing.task.id)
    flight = workspace.runtime.first_evidence(task.id, "preflight", workspace.portable(check.command))
    if flight is None:
        return ()
    before = find_executed(folder, flight.id)
    if before is None and check.junit and (flight.test_counts or flight.verdict is Verdict.PASS):
        before = executed_without_the_work(workspace, task.id, task.contract, footing.tests, check, run)
        if before is None:
            return None
        save_executed(folder, flight.id, before)
    return tuple(vanished(before or (), map(workspace.portable, executed), footing.tests.comparison))


def executed_without_the_work(
    workspace: Workspace, name: str, contract: Contract, tests: ChangedTests, check: Mechanical, run: _Run
) -> list[str] | None:
    """Returns the tests of the check's report in a copy with none of the work, or None if it leaves no report."""
    try:
        executed, root = on_a_baseline_copy(
            name, contract, tests, check, lambda copy: (run(copy).executed, str(copy.root))
        )
    except NoBaselineError:
        return None
    if executed is None:
        return None
    return [workspace.portable(test.replace(root, str(workspace.root))) for test in executed]
