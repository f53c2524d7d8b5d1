"""Trying a check without the work: in a scratch copy that has the old code and today's tests."""

import re
from collections.abc import Callable

from geness.engine.task.changed_tests import ChangedTests
from geness.model.checks.evidence import Verdict
from geness.model.checks.proving import Outcome, Trial
from geness.model.spec.contract import Contract, Mechanical
from geness.worktree.scratch import INSTALLS, Copy, File, scratch_copy


def try_without_the_work(
    name: str, contract: Contract, tests: ChangedTests, check: Mechanical, run: Callable[[str, Copy], Verdict]
) -> Trial:
    """`run` is given words for the code in the copy, and the copy: first the old code, and then today's."""
    if not tests.changed_code:
        return Trial(Outcome.ONLY_TESTS_CHANGED)
    if re.search(INSTALLS, check.command):
        return Trial(Outcome.INSTALLS_PACKAGES)
    tests.originals.fetch(tests.changed_code)
    old_code: dict[str, File | None] = {}
    for path in tests.changed_code:
        kind, content = tests.old_kind(path), tests.without_the_code(path)
        if kind and content is None:
            return Trial(Outcome.OLD_CODE_MISSING, path)
        old_code[path] = File(kind, content) if kind and content is not None else None

    with scratch_copy(tests.root, name, contract, tests.tree, old_code) as copy:
        if run("on the old code, expected to fail", copy) is Verdict.PASS:
            return Trial(Outcome.PASSES_WITHOUT_THE_WORK)
    # The control: without it, a check that cannot run in a copy would count as having failed.
    with scratch_copy(tests.root, name, contract, tests.tree, {}) as copy:
        control = run("on a copy of today's code", copy)
    return Trial(Outcome.FAILS_WITHOUT_THE_WORK if control is Verdict.PASS else Outcome.FAILS_IN_ANY_COPY)
