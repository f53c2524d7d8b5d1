"""Compares a branch's files with its tasks' scopes and recorded hashes, and its tests with the base's."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from geness.engine.task.changed_tests import ChangedTests
from geness.engine.task.trees import membership_of
from geness.engine.workspace.context import Workspace
from geness.features.audit.branch import Branch, is_content
from geness.features.audit.claims import Claims, Standing
from geness.features.audit.findings import CommittedTask, Findings, of_newer_rules
from geness.features.audit.tasks import is_in_a_task_folder
from geness.model import scope
from geness.model.boundary.manifest import ABSENT, Manifest
from geness.model.boundary.tree import Baseline, Work
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.spec.contract import Contract, Execution
from geness.model.testguard.changes import Change, Rewrite, unagreed, vanishing
from geness.model.wording import counted, listed
from geness.store.project import ATTRIBUTES
from geness.worktree.git import is_in_ignored_folder, lacks_filter
from geness.worktree.hashing import Hasher
from geness.worktree.membership import Membership
from geness.worktree.originals import Originals, lfs_digest
from geness.worktree.scan import Scan


class BranchTests(ChangedTests):
    """The test comparison for a branch. It compares with the branch's base, and takes the old files from git."""

    def __init__(self, files: "BranchFiles", contract: Contract, paths: Collection[str]) -> None:
        edits = {path: files.branch.edits[path] for path in paths}
        before = {path: f"g{edit.old}" if edit.old else ABSENT for path, edit in edits.items()}
        origins: dict[str, str | bytes] = {f"g{edit.old}": edit.old for edit in edits.values() if edit.old}
        changes = {path: files.tree.get(path, ABSENT) for path in paths}
        super().__init__(files.root, contract, Work("", changes, before=before, origins=origins))
        self._files, self._edits = files, edits

    @cached_property
    def baseline(self) -> Baseline:
        repositories = dict.fromkeys(["", *(edit.within for edit in self._edits.values())], "")
        return Baseline(self._files.tree, repositories, [], [], {}, {}, is_partial=False)

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.root, self.baseline, self._work, lambda _: None)

    def old_kind(self, path: str) -> str:
        edit = self._edits[path]
        return "" if edit.old is None else edit.old_kind


TryOldTests = Callable[[CommittedTask, BranchTests, Sequence[Change]], Sequence[Change]]


class BranchFiles:
    """A branch's changed files, and which task answers for each.

    The checkout must be just HEAD, and this is to be read before any check has run.
    """

    def __init__(self, workspace: Workspace, branch: Branch, tasks: Sequence[CommittedTask]) -> None:
        self.root, self.branch, self.claims = workspace.root, branch, Claims(tasks)
        self.changed = [path for path in branch.edits if not (is_in_a_task_folder(path) or self._is_setups(path))]
        outputs = tuple(path for task in self.claims.tasks for path in task.contract.outputs)
        # One contract with every task's outputs, since they all share the tree.
        self.outputs = Contract(execution=Execution(generated=outputs))
        self._workspace = workspace
        self._cache = (array("q"), b"")
        self._standings: dict[str, Standing] = {}
        self._excused: set[str] = set()

    @cached_property
    def _first_look(self) -> Scan:
        return self.look()

    @cached_property
    def tree(self) -> Manifest:
        return self._first_look.tree

    @property
    def untracked(self) -> list[str]:
        return self._first_look.untracked

    @property
    def work(self) -> list[str]:
        """The changes that the tasks answer for. Known once `scope_findings` has run."""
        return [path for path in self.changed if path not in self._excused]

    def look(self) -> Scan:
        hasher = Hasher(self.root, *self._cache)
        scan = Scan(hasher, membership_of(self._workspace, self.outputs, ()), Execution()).of(
            self._workspace.repository
        )
        if contents := hasher.contents_to_cache():
            self._cache = (hasher.keys, contents)
        return scan

    def scope_findings(self) -> Findings:
        claims, edits = self.claims, self.branch.edits
        reasons: list[Reason] = []
        notices: list[Reason] = []
        for path in sorted({*self.changed, *claims.verified_paths()}):
            if claims.last_verified(path) and self._is_ignored(path):
                message = f"`{path}` is in a repository that this one ignores, so no commit here has its change."
                notices.append(Reason(Code.NOT_AUDITED, path, message))
            elif claims.last_verified(path):
                standing = self._standings[path] = self._standing(path)
                reasons += claims.verified_reasons(path, standing, is_changed=path in edits)
                notices += claims.verified_notices(path, standing)
            elif self._needs_no_task(path):
                self._excused.add(path)
            elif excuse := claims.excuse(path, partial(self._is_now, path)) or self._unguarded(path):
                self._excused.add(path)
                notices.append(excuse)
            elif not claims.of(path) and (task := self._began_after(path)):
                message = f"`{path}` is in the scope of {task.slug}, but was committed before that task began."
                notices.append(Reason(Code.TO_VOUCH_FOR, path, message))
            else:
                reasons += claims.unverified(path, edits[path].what_happened)
        return Findings(tuple(reasons), tuple(notices))

    def test_findings(self, trials: Mapping[str, TryOldTests] | None = None) -> Findings:
        """Compares the tests with the base's. `trials` has a way to run the old tests of each task, by its name."""
        reasons: dict[Reason, None] = {}
        notices: dict[Reason, None] = {}
        for task in self.claims.tasks:
            # Which files are check scripts depends on the contract, so each task has its own comparison.
            paths = self.work_of(task)
            tests = BranchTests(self, task.contract, paths)
            comparison = tests.under_first_rules if task.record.follows_first_rules else tests.comparison
            for path, cause in comparison.unparsed:
                notices[Reason(Code.TESTS_UNPARSED, path, f"It {cause}, so it was compared line by line.")] = None
            rewrites = [one for one in comparison.changes if isinstance(one, Rewrite) and not self._agreement(one)]
            trial = (trials or {}).get(task.name)
            passed = trial(task, tests, rewrites) if trial and rewrites else None
            for change in comparison.changes:
                excuse = self._excuse_of_rewrite(task, change, passed) if change in rewrites else None
                if agreement := self._agreement(change) or excuse:
                    notices[Reason(Code.TO_VOUCH_FOR, change.subject, self._told(change, agreement))] = None
                else:
                    reasons[self._unagreed(change, "Restore it.")] = None
            newer = (change for change in tests.comparison.changes if change not in comparison.changes)
            found = of_newer_rules(
                task, (self._unagreed(change, "") for change in newer if not self._agreement(change))
            )
            notices |= dict.fromkeys(found.notices)
            for test in (test for test in task.record.adopted_tests if test.subject.partition("::")[0] not in paths):
                message = f"The user accepted a change to `{test.subject}` under {task.slug}, says run.md."
                notices[Reason(Code.TO_VOUCH_FOR, test.subject, message)] = None
        return Findings(tuple(reasons), tuple(notices))

    def _excuse_of_rewrite(self, task: CommittedTask, change: Change, passed: Sequence[Change] | None) -> str | None:
        if passed is None:
            return "It looks like a rewrite, and its task's checks were not run."
        if change in passed:
            return "Its old version passes on the branch's code too."
        later = self.claims.tasks[self.claims.tasks.index(task) + 1 :]
        if task.record.state == State.COMPLETED and any(other.verified for other in later):
            return "Its old version was not seen to pass, but a later task has changed the code since."
        return None

    def vanishing_findings(self, task: CommittedTask, names: Iterable[str]) -> Findings:
        """Judges tests that are gone from a check's report. No commit shows who did it, so any task may agree."""
        reasons, notices = [], []
        for change in map(vanishing, names):
            if agreement := next(filter(None, (_agreement_of(other, change) for other in self.claims.tasks)), None):
                notices.append(Reason(Code.TO_VOUCH_FOR, change.subject, self._told(change, agreement)))
            else:
                reasons.append(
                    self._unagreed(change, "Make it run again, or name it in `test_changes` under `geness revise`.")
                )
        found = of_newer_rules(task, reasons)
        return Findings(found.reasons, (*found.notices, *notices))

    def _unagreed(self, change: Change, way_out: str) -> Reason:
        sentence = f"No task records the user's agreement. {way_out}".rstrip()
        return Reason(Code.TESTS_CHANGED, change.subject, self._told(change, sentence))

    def _told(self, change: Change, sentence: str) -> str:
        return self._workspace.portable(f"{change.sentence} {sentence}\n{change.diff}".rstrip())

    def work_of(self, task: CommittedTask) -> list[str]:
        """Returns the changes that this task answers for. Like `work`, it is known once `scope_findings` has run."""
        return self._work_by_task.get(task.name, [])

    @cached_property
    def _work_by_task(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.work:
            for name in {task.name for task in self.authors(path)}:
                found.setdefault(name, []).append(path)
        return found

    def authors(self, path: str) -> list[CommittedTask]:
        authors = [task for task, file in self.claims.of(path) if file.why == "verified"]
        return [*authors, *self.claims.at_work_on(path)] or self.claims.covering(path) or self.claims.tasks

    def _agreement(self, change: Change) -> str | None:
        path, authors = change.path, self.authors(change.path)
        for task in authors:
            if agreement := _agreement_of(task, change):
                return agreement
        # A key covers the old text and the new, so it fits only where one task took the base's file to this one.
        last = self.claims.last_verified(path)
        if not last or self._standings.get(path) is not Standing.INTACT or self._began_from_the_base(last[0], path):
            return None
        for task in authors:
            if any(test.subject.partition("::")[0] == path for test in task.record.adopted_tests):
                return f"The user accepted changes to this file under {task.slug}, says run.md, from another version."
        if any(file.why != "verified" for _, file in self.claims.of(path)):
            return "Some of the changes to this file are no task's, says run.md, and this may be one."
        return None

    def _began_from_the_base(self, task: CommittedTask, path: str) -> bool:
        return any(
            is_content(self.branch.old_bytes(path), file.before)
            for claimant, file in self.claims.of(path)
            if claimant is task and file.why == "verified"
        )

    def _is_now(self, path: str, content: str) -> bool:
        # The checkout has been through git's filters, as the hashed file had.
        is_on_disk = path in self.branch.edits and content and self.tree.get(path, ABSENT)[1:] == content[1:]
        return bool(is_on_disk) or is_content(self.branch.new_bytes(path), content)

    def _standing(self, path: str) -> Standing:
        branch, claims = self.branch, [claim for claim in self.claims.of(path) if claim[1].why == "verified"]
        verified = claims[-1][1].content
        if self._is_now(path, verified):
            return Standing.INTACT
        if branch.old_bytes(path) is None or branch.new_bytes(path) is None:
            return Standing.CHANGED
        # This clone may lack the filter through which the author's git stored the file.
        if lfs_digest(branch.new_bytes(path) or b"") is None and lacks_filter(self.root, path):
            return Standing.UNKNOWN
        if any(self._began_from_the_base(t, path) or branch.base_left_alone(t.record.commit, path) for t, _ in claims):
            return Standing.CHANGED
        # The base has changed the file as well, so that is taken out again, back to where the task began.
        is_clean = True
        for older, unrebased in branch.unrebased(path):
            if unrebased is not None and is_content(unrebased, verified):
                return Standing.INTACT
            is_clean = is_clean and unrebased is not None
            if any(is_content(older, file.before) for _, file in claims):
                return Standing.CHANGED if is_clean else Standing.UNKNOWN
        return Standing.UNKNOWN

    def _is_setups(self, path: str) -> bool:
        return path == scope.ATTRIBUTES_FILE and self.branch.new_bytes(path) == ATTRIBUTES

    def _is_ignored(self, path: str) -> bool:
        return path not in self.branch.edits and path not in self.tree and is_in_ignored_folder(self.root, path)

    def _needs_no_task(self, path: str) -> bool:
        edit = self.branch.edits[path]
        if edit.old == "" and edit.new is None:
            # A removed submodule is judged by its files.
            return any(scope.is_under([path], other) for other in self.claims.verified_paths())
        return path == scope.PROJECT_FILE and edit.old is None

    def _unguarded(self, path: str) -> Reason | None:
        """Returns a notice for a committed file that Geness leaves out of the tree, such as a check's output.

        No task's tree has it, so no task could have had it adopted.
        """
        is_new, membership = self.branch.edits[path].old is None, self._membership
        if path == scope.ATTRIBUTES_FILE:
            return Reason(
                Code.TO_VOUCH_FOR, path, f"`{path}` is not as `setup` writes it, and no task accounts for it."
            )
        if not self.claims.tasks or scope.is_reserved(path):
            return None
        if path.startswith(membership.own_prefixes) or (is_new and membership.leaves_out(path)):
            message = (
                f"`{path}` is a check's output or a tool's own file, which no task accounts for, and it is committed."
            )
            return Reason(Code.TO_VOUCH_FOR, path, message)
        return None

    @cached_property
    def _membership(self) -> Membership:
        added = {path: ABSENT for path, edit in self.branch.edits.items() if edit.old is None}
        return membership_of(self._workspace, self.outputs, self.tree.changed_by(added))

    def _began_after(self, path: str) -> CommittedTask | None:
        """Returns the branch's first task, if its scope has the file and the change was committed before it began.

        Only the first task counts: what was committed between two tasks came after a `done`.
        """
        first = self.claims.tasks[:1]
        covering = (task for task in first if task.contract.execution.covers(path))
        return next((task for task in covering if self.branch.had_at(task.record.commit, path)), None)


def _agreement_of(task: CommittedTask, change: Change) -> str | None:
    if not unagreed([change], task.contract.execution.test_changes, ()):
        return f"`test_changes` of {task.slug} allows it."
    if not unagreed([change], (), [test.key for test in task.record.adopted_tests]):
        return f"The user accepted that under {task.slug}, says run.md."
    return None


def checkout_reasons(files: BranchFiles) -> Iterator[Reason]:
    if paths := [path for path in files.branch.uncommitted() if not scope.matches(files.outputs.outputs, path)]:
        message = (
            f"An audit runs the checks on the commit, but this checkout has other content: {listed(paths)}. "
            "Commit or stash that, or audit a fresh clone."
        )
        yield Reason(Code.UNCOMMITTED_CHANGES, paths[0], message)


def checkout_notices(files: BranchFiles, ref: str) -> Iterator[Reason]:
    branch = files.branch
    if files.untracked and files.claims.tasks:
        message = f"These are not committed, but the checks could use them: {listed(files.untracked)}."
        yield Reason(Code.NOT_AUDITED, files.untracked[0], message)
    if elsewhere := branch.changed_elsewhere():
        yield Reason(Code.NOT_AUDITED, elsewhere[0], f"The branch also changes other projects: {listed(elsewhere)}.")
    if behind := branch.commits_behind():
        message = f"`{ref}` has {counted(behind, 'commit')} that the branch lacks, so the checks ran without that work."
        yield Reason(Code.NOT_PROVEN, ref, message)
