"""The proof of 0.1.0, which knew no hollow code."""

from collections.abc import Callable

from geness.engine.checks.scratch_trial import old_code_of
from geness.engine.task.changed_tests import ChangedTests
from geness.model.checks.evidence import Verdict
from geness.model.checks.proving import Outcome, Trial
from geness.model.spec.contract import Contract, Mechanical
from geness.worktree.scratch import Copy, scratch_copy


def try_without_the_work(
    name: str, contract: Contract, tests: ChangedTests, check: Mechanical, run: Callable[[str, Copy], Verdict]
) -> Trial:
    """Runs a check on the old code and, unless it passes there, on a copy of today's. Returns what that shows.

    `run` is given a label for the code in the copy, and the copy.
    """
    old_code = old_code_of(tests, check)
    if isinstance(old_code, Trial):
        return old_code
    with scratch_copy(tests.root, name, contract, tests.tree, old_code) as copy:
        if run("on the old code, expected to fail", copy) is Verdict.PASS:
            return Trial(Outcome.PASSES_WITHOUT_THE_WORK)
    with scratch_copy(tests.root, name, contract, tests.tree, {}) as copy:
        control = run("on a copy of today's code", copy)
    return Trial(Outcome.FAILS_WITHOUT_THE_WORK if control is Verdict.PASS else Outcome.FAILS_IN_ANY_COPY)
