"""Which of a task's changes are to tests, and what they do to the tests that were there."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path

import geness
from geness.engine.workspace.context import Workspace
from geness.model.boundary.manifest import ABSENT, Manifest
from geness.model.boundary.tree import Baseline, Work
from geness.model.spec.contract import Contract
from geness.model.task import RULES, Task
from geness.model.testguard.changes import Change, Comparison
from geness.model.testguard.check_scripts import check_scripts
from geness.model.testguard.roles import Role, is_read_beside_tests, may_have_doctests, role_of
from geness.model.wording import phrase
from geness.store import baselines
from geness.store.comparisons import load_comparison, save_comparison
from geness.worktree.originals import Originals, present_bytes


class ChangedTests(ABC):
    """The changes to tests, as seen in one look at the tree.

    Nothing is parsed, or even imported, until a test has changed.
    """

    def __init__(self, root: Path, contract: Contract, work: Work) -> None:
        self.root, self._contract, self._work = root, contract, work

    @property
    @abstractmethod
    def baseline(self) -> Baseline: ...

    @property
    @abstractmethod
    def originals(self) -> Originals: ...

    @property
    def changes(self) -> Mapping[str, str]:
        """All of the task's changes, to tests or not."""
        return self._work.changes

    @cached_property
    def baseline_key(self) -> str:
        """A digest of the files without the task's changes. A pull, or another task's work, gives another."""
        files = self._work.difference | self._work.before
        moved = sorted(item for item in files.items() if item[1] != self.baseline.files.get(item[0], ABSENT))
        return hashlib.sha256(repr(moved).encode()).hexdigest()[:24]

    @cached_property
    def comparison(self) -> Comparison:
        return self.compared_with(self._earlier) if self._earlier else Comparison()

    @property
    def under_first_rules(self) -> Comparison:
        """The comparison without what release 0.1.0 did not guard."""
        return self.compared_with(self._earlier, first_rules=True)

    @cached_property
    def _earlier(self) -> dict[str, bytes | None]:
        """The old bytes of the changed tests, and of the changed source beside them. Empty if none has a test."""
        self.originals.fetch([*self._candidates, *self._sources])
        earlier = {path: self.originals.get(path) for path in (*self._candidates, *self._sources)}
        has_tests = self._candidates or any(may_have_doctests(path, old or b"") for path, old in earlier.items())
        return earlier if has_tests else {}

    @cached_property
    def _sources(self) -> list[str]:
        candidates = set(self._candidates)
        return [path for path in self._work.changes if is_read_beside_tests(path) and path not in candidates]

    @property
    def _commands(self) -> str:
        return "\n".join(item.mechanical.command for item in self._contract.acceptance_criteria if item.mechanical)

    def compared_with(self, earlier: Mapping[str, bytes | None], *, first_rules: bool = False) -> Comparison:
        from geness.model.testguard.files import Before, Edit, compare

        work = self._work
        edits = {path: Edit(old, present_bytes(self.root, path)) for path, old in earlier.items()}
        unread = [
            Change(path, "", "unreadable", "", work.changes.get(path, ""))
            for path, edit in edits.items()
            if work.before.get(path) and (edit.old is None or (edit.new is None and work.changes[path] != ABSENT))
        ]
        paths = (path for path in self.baseline.files.changed_by(work.difference | work.before).paths)
        readable = {path: edit for path, edit in edits.items() if all(path != change.path for change in unread)}
        before = Before(paths, self.originals.get)
        compared = compare(readable, before, self.scripts, commands=self._commands, first_rules=first_rules)
        unread = [
            self._explained(change, edits[change.path].old) for change in unread if change.path in self._candidates
        ]
        return compared._replace(changes=[*compared.changes, *unread])

    def _explained(self, change: Change, old: bytes | None) -> Change:
        if old is None:
            return change._replace(
                diff=phrase(
                    "Its old version is not at hand, since {own_cause}.",
                    own_cause=self.originals.why_missing(change.path),
                )
            )
        return change._replace(diff=phrase("It is too large now, or is no plain file."))

    @cached_property
    def changed(self) -> dict[str, str]:
        """The task's changes that are tests, or serve them, in whole or in part."""
        return {path: self._work.changes[path] for path in self._candidates if self._is_for_tests(path)}

    @cached_property
    def changed_code(self) -> list[str]:
        return [path for path in self._work.changes if path not in self.changed or self._has_other_code(path)]

    def versions_of(self, paths: Iterable[str]) -> dict[str, tuple[bytes | None, bytes | None]]:
        """Returns each file as it was and as it is."""
        return {path: (self.originals.get(path), present_bytes(self.root, path)) for path in paths}

    def old_kind(self, path: str) -> str:
        """Returns the manifest's letter for the kind of file that the path was before. It is empty for a new file."""
        return self._work.before.get(path, ABSENT)[:1]

    def without_the_code(self, path: str) -> bytes | None:
        """Returns a file of `changed_code` as it was before, but with the tests that are in it today."""
        old = self.originals.whole(path)
        if old is None or path not in self.changed:
            return old
        return b"\n".join([_split(path, old)[0], _split(path, present_bytes(self.root, path))[1]])

    def with_the_old_tests(self, path: str) -> bytes | None:
        """Returns a file of `changed` as it was before, but with the other code that is in it today."""
        old, new = self.originals.whole(path), present_bytes(self.root, path)
        if role_of(path) is not Role.INLINE or new is None:
            return old
        return b"\n".join([_split(path, new)[0], _split(path, old)[1]])

    @cached_property
    def tree(self) -> Manifest:
        return self.baseline.files.changed_by(self._work.difference)

    @cached_property
    def scripts(self) -> set[str]:
        def read(path: str) -> str | None:
            is_changed = self._work.before.get(path)
            content = self.originals.get(path) if is_changed else present_bytes(self.root, path)
            return None if content is None else content[:1_000_000].decode(errors="replace")

        return check_scripts(self._contract, read)

    @cached_property
    def _candidates(self) -> list[str]:
        changes = self._work.changes
        paths = [path for path in changes if role_of(path) or path in self.scripts]
        if sources := [path for path in paths if role_of(path) is Role.INLINE]:
            self.originals.fetch(sources)
            versions = self.versions_of(sources)
            plain = {path for path, both in versions.items() if not any(b"test" in (one or b"") for one in both)}
            return [path for path in paths if path not in plain]
        return paths

    def _is_for_tests(self, path: str) -> bool:
        from geness.model.testguard.files import Edit, steers_the_runner

        edit, role = Edit(self.originals.get(path), present_bytes(self.root, path)), role_of(path)
        if role is Role.INLINE:
            return _split(path, edit.old)[1] != _split(path, edit.new)[1]
        return role is not Role.SETTINGS or path in self.scripts or steers_the_runner(path, edit, self.scripts)

    def _has_other_code(self, path: str) -> bool:
        versions = (self.originals.get(path), present_bytes(self.root, path))
        return role_of(path) is Role.INLINE and len({b"".join(_split(path, one)[0].split()) for one in versions}) > 1


class TaskTests(ChangedTests):
    """The changes to tests since a task's baseline, read from what the runtime keeps."""

    def __init__(self, workspace: Workspace, task: Task, contract: Contract, work: Work) -> None:
        super().__init__(workspace.root, contract, work)
        self._task, self._folder = task, workspace.runtime.task_folder(task.id)

    @cached_property
    def baseline(self) -> Baseline:
        baseline = baselines.load_baseline(self._folder, self._task.baseline_digest)
        assert baseline, "there is work only where there is a baseline"
        return baseline

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.root, self.baseline, self._work, partial(baselines.kept_bytes, self._folder))

    @cached_property
    def comparison(self) -> Comparison:
        if (known := self.stored_comparison) is None:
            known = super().comparison
            save_comparison(self._folder, self._comparison_key, known)
        return known

    @property
    def stored_comparison(self) -> Comparison | None:
        """The comparison, if it can be had without parsing anything."""
        return (
            load_comparison(self._folder, self._comparison_key) if self._candidates or self._sources else Comparison()
        )

    @cached_property
    def _comparison_key(self) -> str:
        paths = (*self._candidates, *self._sources)
        versions = [(path, self._work.before.get(path), self._work.changes[path]) for path in paths]
        basis = (geness.__version__, RULES, versions, sorted(self.scripts), self._commands)
        return hashlib.sha256(repr(basis).encode()).hexdigest()


def tests_of(workspace: Workspace, task: Task, contract: Contract, work: Work) -> TaskTests:
    """Returns the task's tests. They are read once for as long as the work stays the same."""
    cache, basis = workspace.tree_cache, (workspace.root, task.id, task.baseline_digest, contract, work)
    if cache.tests is None or cache.tests[0] != basis:
        cache.tests = (basis, TaskTests(workspace, task, contract, work))
    tests: TaskTests = cache.tests[1]
    return tests


def _split(path: str, source: bytes | None) -> tuple[bytes, bytes]:
    from geness.model.languages.registry import language_of

    language = language_of(path)
    return language.split_tests(source or b"") if language else (source or b"", b"")
