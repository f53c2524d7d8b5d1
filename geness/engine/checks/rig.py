"""One scratch copy of today's tree, in which a check's own tests run on one version of the code after another."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from copy import copy as duplicate
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from attrs import evolve

from geness.engine.task.changed_tests import ChangedTests
from geness.model.boundary.manifest import Manifest
from geness.model.checks.evidence import Verdict
from geness.model.checks.trial import Tried
from geness.model.checks.verdict import Run
from geness.model.runners.results import Choice, TestResult, newly_failed
from geness.model.spec.contract import Contract, Mechanical
from geness.worktree.originals import present_bytes
from geness.worktree.outputs import artifact_files
from geness.worktree.scratch import Copy, File, Reusable, scratch_copy

# A wrong version may loop for ever. It gets this many times what the right one took, and these seconds more.
_SLOWER, _GRACE_SECONDS = 3, 2


class WrongVersion(NamedTuple):
    verdict: Verdict
    # Its `results` are test by test.
    run: Run
    # The tests that ran and failed on it, and that pass on today's code.
    caught_by: list[TestResult]


# Is given words for the code in the copy, the copy, the check with its time limit, and the tests to keep to.
RunInCopy = Callable[[str, Copy, Mechanical, Choice], Tried]


class Copies:
    """Hands out scratch copies. The last one serves again, unless a run has changed one of its files."""

    def __init__(self) -> None:
        self._held = ExitStack()
        self._last: tuple[object, Reusable] | None = None

    def of(self, root: Path, name: str, contract: Contract, tree: Manifest) -> Reusable:
        wanted = (root, contract, tree.paths, tree.packed)
        if not (self._last and self._last[0] == wanted and self._last[1].is_intact()):
            self.remove()
            self._last = wanted, Reusable(self._held.enter_context(scratch_copy(root, name, contract, tree, {})))
        return self._last[1]

    def remove(self) -> None:
        self._held.close()
        self._last = None


class Rig:
    """Runs one check in a scratch copy, which is made on first use. Making it may raise `OSError`."""

    def __init__(
        self, name: str, contract: Contract, tests: ChangedTests, check: Mechanical, run: RunInCopy, copies: Copies
    ) -> None:
        self.name, self.contract, self.tests, self.check, self.run_in = name, contract, tests, check, run
        self._copies = copies
        self._also: list[str] = []
        self._artifacts: dict[str, File] = {}

    def count_as_own(self, files: Iterable[str]) -> None:
        """Counts these files' tests among the task's own. Call it before the first run.

        It is meant for existing tests that failed before the work.
        """
        self._also += files

    def bring_artifacts(self) -> list[str]:
        """Puts the contract's new artifacts into each later run, and returns their files.

        They are no part of the tree, since the check may be what writes them.
        """
        root = self.tests.root
        for path in artifact_files(root, self.contract.artifacts):
            if path not in self.tests.tree and (content := present_bytes(root, path)) is not None:
                self._artifacts[path] = File("x" if os.access(root / path, os.X_OK) else "f", content)
        for earlier_run in ("control", "whole_control") if self._artifacts else ():
            vars(self).pop(earlier_run, None)
        return list(self._artifacts)

    def with_artifacts(self) -> Self:
        """Returns a rig whose runs have the new artifacts, for all but the proof. This one stays as it is."""
        other = duplicate(self)
        other._artifacts = {}
        return self if self._artifacts or not other.bring_artifacts() else other

    @cached_property
    def versions(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Each changed test file as it was and as it is."""
        return self.tests.versions_of(self.tests.changed)

    @cached_property
    def choice(self) -> Choice:
        """The task's own tests. Where it is empty, each run is of the whole check."""
        from geness.model.checks.own_tests import own_tests

        return {**own_tests(self.versions), **dict.fromkeys(self._also, ())}

    @cached_property
    def control(self) -> Tried:
        """The run of the task's own tests on today's code.

        Judge it by its test results, not by its verdict: a part of a suite may miss a coverage threshold.
        """
        return self.run("on a copy of today's code", {})

    @cached_property
    def whole_control(self) -> Tried:
        return self.run("all of it, on a copy of today's code", {}, whole=True) if self.choice else self.control

    def run(
        self, label: str, replaced: Mapping[str, File | None], *, whole: bool = False, seconds: float | None = None
    ) -> Tried:
        return self.run_some(label, replaced, {} if whole else self.choice, seconds)

    def run_some(
        self, label: str, replaced: Mapping[str, File | None], choice: Choice, seconds: float | None = None
    ) -> Tried:
        limit = min(self.check.timeout_seconds, math.ceil(seconds or self.check.timeout_seconds))
        with self._copy.replacing({**self._artifacts, **replaced}) as copy:
            return self.run_in(label, copy, evolve(self.check, timeout_seconds=limit), choice)

    def try_version(self, label: str, path: str, content: bytes) -> WrongVersion:
        """Runs the task's own tests with one file replaced, within a time limit that follows from the control run's."""
        control = self.control.run
        file = File(self.tests.tree[path][:1], content)
        verdict, run = self.run(label, {path: file}, seconds=control.seconds * _SLOWER + _GRACE_SECONDS)
        return WrongVersion(verdict, run, newly_failed(run.results, control.results))

    @cached_property
    def _copy(self) -> Reusable:
        return self._copies.of(self.tests.root, f"rig-{self.name}", self.contract, self.tests.tree)


class Bench:
    """Lets several rigs share one scratch copy.

    It keeps the latest rig, so that wrong versions reuse the control run of the proof.
    """

    def __init__(self) -> None:
        self._copies = Copies()
        self._open: tuple[str, Rig] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._copies.remove()
        self._open = None

    def rig(self, purpose: str, make: Callable[[Copies], Rig]) -> Rig:
        if not self._open or self._open[0] != purpose:
            self._open = purpose, make(self._copies)
        return self._open[1]
