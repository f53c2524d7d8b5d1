"""What `verify` and `audit` need for known failures: which tests are unchanged, and a run without the work."""

import re
from collections.abc import Callable
from functools import partial

from geness.engine.checks.judged_run import Observation
from geness.engine.task.changed_tests import ChangedTests
from geness.engine.workspace.context import Workspace
from geness.model.checks.tolerance import OnBaseline, Tolerance, tolerance_of
from geness.model.runners.results import Results, TestResult
from geness.model.spec.contract import Contract, Mechanical
from geness.worktree.originals import present_bytes
from geness.worktree.scratch import INSTALLS, Copy, File, scratch_copy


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
    """A test's name may quote a secret or a path of this machine."""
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
    """`run` is given a scratch copy with none of the work, not even its tests."""
    if re.search(INSTALLS, check.command):
        return OnBaseline(lack="the check installs packages, which a scratch copy must not do")
    tests.originals.fetch(tests.changes)
    old_files: dict[str, File | None] = {}
    for path in tests.changes:
        kind, content = tests.old_kind(path), tests.originals.whole(path)
        if kind and content is None:
            return OnBaseline(
                lack=f"what `{path}` was before is not at hand, since {tests.originals.why_missing(path)}"
            )
        old_files[path] = File(kind, content) if kind and content is not None else None
    try:
        # The name is not that of the proof's copies, since one of those may be in use.
        with scratch_copy(tests.root, f"base-{name}", contract, tests.tree, old_files) as copy:
            seen = run(copy)
    except OSError as error:
        return OnBaseline(lack=f"no scratch copy could be made ({error.strerror})")
    if seen.run.timed_out or not seen.results.are_known:
        return OnBaseline(lack="in a scratch copy, the check did not get as far as a report of its tests")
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
