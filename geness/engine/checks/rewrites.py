"""Running the old versions of rewritten tests on today's code, for a task or for a branch."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from attrs import evolve

from geness.engine.checks.proof import rig_for
from geness.engine.checks.rig import Bench, Rig
from geness.engine.checks.scratch_trial import Files
from geness.engine.task.changed_tests import ChangedTests, tests_of
from geness.engine.task.changes import record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.checks.old_tests import borne_out, is_of_one_test
from geness.model.runners.commands import may_start_tests, picks_by_name
from geness.model.runners.results import Choice
from geness.model.testguard.changes import Change
from geness.model.testguard.roles import Role, role_of
from geness.worktree.scratch import INSTALLS, File

# Each file costs a run of the whole check.
_MOST_SPOILT = 5


def write_rewrites(workspace: Workspace, bench: Bench, *, again: bool) -> None:
    """Tries the rewritten tests as they were, once the checks have passed. Without `again`, only once for each tree."""
    situation = observe(workspace)
    task, work = situation.task, situation.work
    due = situation.rewrites if again else situation.untried_rewrites
    if not (due and situation.has_passed_its_checks):
        return
    testing = {
        item.criterion.check: item.criterion
        for item in situation.standings
        if item.method == "mechanical" and item.verdict is Verdict.PASS
        if item.evidence and (item.evidence.test_counts or item.evidence.tests_unknown)
    }
    rigs = (bench.rig(item.id, partial(rig_for, workspace, situation, item, [])) for item in testing.values())
    passed = pass_as_they_were(tests_of(workspace, task, situation.contract, work), due, rigs)
    rewrites = (task.rewrites_on(work.tree) or {}) | {change.key: change.sentence for change in passed}
    tried = evolve(workspace.task(), rewrites=rewrites, rewrites_basis=(work.tree, task.digests[0]))
    record(workspace, tried, "rewrites", f"Rewritten tests whose old versions pass: {len(passed)} of {len(due)}.")


def pass_as_they_were(tests: ChangedTests, rewrites: Sequence[Change], rigs: Iterable[Rig]) -> list[Change]:
    """Returns the rewrites whose old tests pass on today's code under one of the checks."""
    waiting = list(rewrites)
    for rig in map(Rig.with_artifacts, rigs) if waiting else ():
        old_tests = _old_tests(tests, rig.check.command)
        if old_tests is not None and not re.search(INSTALLS, rig.check.command):
            with suppress(OSError):
                tried = rig.run_some("the old tests, on today's code", old_tests, _choice(tests, waiting))
                passed = borne_out(waiting, tests.comparison.changes, tried.run)
                if tried.verdict is Verdict.PASS and not tried.run.results.are_known:
                    passed = _in_files_that_run(rig, old_tests, waiting)
                waiting = [change for change in waiting if change not in passed]
        if not waiting:
            break
    return [change for change in rewrites if change not in waiting]


def _in_files_that_run(rig: Rig, old_tests: Files, rewrites: Sequence[Change]) -> list[Change]:
    """Returns the rewrites whose files the check runs whole, for a runner that names no tests.

    It runs a file if it fails when that file is no code.
    """
    paths = sorted({change.path for change in rewrites})
    if len(paths) > _MOST_SPOILT or picks_by_name(rig.check.command) or not may_start_tests(rig.check.command):
        return []
    spoilt = {path: old_tests | {path: File(file.kind, b")(")} for path in paths if (file := old_tests.get(path))}
    runs = {path: rig.run_some(f"with `{path}` spoilt, expected to fail", files, {}) for path, files in spoilt.items()}
    return [change for change in rewrites if change.path in runs and runs[change.path].verdict is not Verdict.PASS]


def _old_tests(tests: ChangedTests, command: str) -> Files | None:
    """Returns the files that put the tests back as they were, or None if one is not at hand."""
    files: Files = {}
    moved_to = {change.moved_to for change in tests.comparison.changes}
    for path in (path for path in tests.changed if role_of(path) in (Role.TESTS, Role.DATA, Role.INLINE)):
        kind, content = tests.old_kind(path), tests.with_the_old_tests(path)
        if kind and content is None:
            return None
        if content is not None:
            files[path] = File(kind or tests.tree[path][:1], content)
        elif path in moved_to or path not in command:
            # A runner that is given a missing file runs nothing.
            files[path] = None
    return files


def _choice(tests: ChangedTests, rewrites: Sequence[Change]) -> Choice:
    from geness.model.checks.own_tests import own_tests

    if not all(map(is_of_one_test, rewrites)):
        return {}
    return own_tests({change.path: (None, tests.originals.get(change.path)) for change in rewrites})
