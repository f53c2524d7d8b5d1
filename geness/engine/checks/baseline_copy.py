"""A scratch copy of the tree with none of a task's work, not even its tests."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from geness.engine.task.changed_tests import ChangedTests
from geness.model.spec.contract import Contract, Mechanical
from geness.model.wording import phrase
from geness.worktree.scratch import INSTALLS, Copy, File, scratch_copy

T = TypeVar("T")


class NoBaselineError(Exception):
    """Raised when a check cannot be tried on the baseline. Its text says why."""


def why_no_copy(error: OSError) -> str:
    return phrase("no scratch copy could be made ({own_error})", own_error=error.strerror)


def require_no_install(check: Mechanical) -> None:
    if re.search(INSTALLS, check.command):
        raise NoBaselineError(phrase("the check installs packages, which a scratch copy must not do"))


def on_a_baseline_copy(
    name: str, contract: Contract, tests: ChangedTests, check: Mechanical, run: Callable[[Copy], T]
) -> T:
    """Returns what `run` makes of a copy with none of the work. Whatever prevents that is a `NoBaselineError`."""
    require_no_install(check)
    try:
        with baseline_copy(name, contract, tests) as copy:
            return run(copy)
    except OSError as error:
        raise NoBaselineError(why_no_copy(error)) from error


@contextmanager
def baseline_copy(name: str, contract: Contract, tests: ChangedTests) -> Iterator[Copy]:
    tests.originals.fetch(tests.changes)
    old_files: dict[str, File | None] = {}
    for path in tests.changes:
        kind, content = tests.old_kind(path), tests.originals.whole(path)
        if kind and content is None:
            raise NoBaselineError(
                phrase(
                    "what `{path}` was before is not at hand, since {own_cause}",
                    path=path,
                    own_cause=tests.originals.why_missing(path),
                )
            )
        old_files[path] = File(kind, content) if kind and content is not None else None
    with ExitStack() as held:
        try:
            # The name is not that of the proof's copies, since one of those may be in use.
            copy = held.enter_context(scratch_copy(tests.root, f"base-{name}", contract, tests.tree, old_files))
        except OSError as error:
            raise NoBaselineError(why_no_copy(error)) from error
        yield copy
