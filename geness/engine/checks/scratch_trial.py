"""Trying a check without the work: on the old code and on the hollow code, in a scratch copy with today's tests."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from geness.engine.checks.rig import Rig
from geness.engine.task.changed_tests import ChangedTests
from geness.model.checks.evidence import Verdict
from geness.model.checks.proving import Finding, Outcome, Trial, Weakness
from geness.model.checks.trial import Shown, Tried, is_unbuilt, not_for_the_work, shown_by
from geness.model.runners.commands import may_start_tests
from geness.model.spec.contract import Mechanical
from geness.model.testguard.roles import role_of
from geness.worktree.scratch import INSTALLS, File

if TYPE_CHECKING:
    from geness.model.hollow.code import Hollow, HollowCode

Files = dict[str, File | None]
_SLOWER, _GRACE_SECONDS = 5, 5


def old_code_of(tests: ChangedTests, check: Mechanical) -> Files | Trial:
    """Returns the files to put in place of today's, or why the check cannot be tried on them."""
    if not tests.changed_code:
        return Trial(Outcome.ONLY_TESTS_CHANGED)
    if re.search(INSTALLS, check.command):
        return Trial(Outcome.INSTALLS_PACKAGES)
    tests.originals.fetch(tests.changed_code)
    old_code: Files = {}
    for path in tests.changed_code:
        kind, content = tests.old_kind(path), tests.without_the_code(path)
        if kind and content is None:
            return Trial(Outcome.OLD_CODE_MISSING, path)
        old_code[path] = File(kind, content) if kind and content is not None else None
    return old_code


class ScratchTrial:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._tests = rig, rig.tests
        self._old_code: Files = {}

    @cached_property
    def code(self) -> "HollowCode":
        from geness.model.hollow.code import HollowCode

        tests = self._tests
        tests.originals.fetch(tests.changed_code)
        plain = (path for path in tests.changed_code if "l" not in (tests.old_kind(path), tests.tree.get(path, "")[:1]))
        return HollowCode(tests.versions_of(plain))

    def find(self) -> Finding:
        """Tries the check without the work. It may raise `OSError`."""
        old_code = old_code_of(self._tests, self._rig.check)
        if isinstance(old_code, Trial):
            missing = old_code.missing_path
            finding = Finding(old_code, why_missing=missing and self._tests.originals.why_missing(missing))
            has_no_code = old_code.outcome is Outcome.ONLY_TESTS_CHANGED
            return (has_no_code and self._with_artifacts({})) or finding
        finding = self._find_on(old_code)
        is_unrunnable = finding.trial.outcome is Outcome.FAILS_IN_ANY_COPY
        return (is_unrunnable and self._with_artifacts(old_code)) or finding

    def _with_artifacts(self, old_code: Files) -> Finding | None:
        """Tries a check whose new artifacts the agent wrote, and not the check itself. None if there are none."""
        if re.search(INSTALLS, self._rig.check.command) or not (artifacts := self._rig.bring_artifacts()):
            return None
        finding = self._find_on(old_code) if old_code else None
        # They may be the work that it tests, unless they are tests themselves.
        work = [path for path in artifacts if not role_of(path)]
        if not work or (finding and finding.trial.outcome is not Outcome.PASSES_WITHOUT_THE_WORK):
            return finding
        without = self._find_on(old_code | dict.fromkeys(work))
        # That they are missing is no proof, unless the command notices.
        is_noticed = without.tried and without.tried.run.exit_status != self._rig.control.run.exit_status
        return without if is_noticed else finding or Finding(Trial(Outcome.PASSES_WITHOUT_THE_WORK))

    def _find_on(self, old_code: Files) -> Finding:
        """Tries the task's own tests, and the whole check only if they prove nothing."""
        self._old_code = old_code
        own = self._try(whole=False) if self._rig.choice else None
        if own and own.trial.outcome is Outcome.FAILS_WITHOUT_THE_WORK:
            return own
        if own and own.trial.outcome is Outcome.PASSES_ON_HOLLOW_CODE:
            hollow = _in_place(self._tests, self._old_code, self.code.version(silenced=True))
            if self._rig.run("all of it, on the hollow code", hollow, whole=True).verdict is Verdict.PASS:
                return own
        own_have_run = bool(own and own.trial.outcome is not Outcome.FAILS_IN_ANY_COPY)
        return self._try(whole=True, own_have_run=own_have_run)

    def _try(self, *, whole: bool, own_have_run: bool = False) -> Finding:
        old = self._rig.run("on the old code, expected to fail", self._old_code, whole=whole)
        # Tests that are inside new source files are not there on the old code.
        has_hollow = self.code.changes.has_new_names and (old.verdict is not Verdict.PASS or self.code.has_new_tests)
        if old.verdict is Verdict.PASS and not has_hollow:
            return Finding(Trial(Outcome.PASSES_WITHOUT_THE_WORK), old)
        # Without the control, a check that cannot run in a copy would count as having failed.
        control = self._rig.whole_control if whole else self._rig.control
        if control.verdict is not Verdict.PASS and (whole or not control.has_no_failure):
            return Finding(Trial(Outcome.FAILS_IN_ANY_COPY), control)
        runs = _Runs(self._rig, self.code, self._old_code, old, control, whole=whole, own_have_run=own_have_run)
        return runs.on_hollow_code() if has_hollow else runs.on_old_code()


class _Runs:
    """The runs that follow a run on the old code. They are of the task's own tests, or of the `whole` check."""

    def __init__(
        self,
        rig: Rig,
        code: "HollowCode",
        old_code: Files,
        old: Tried,
        control: Tried,
        *,
        whole: bool,
        own_have_run: bool,
    ) -> None:
        self._rig, self._code, self._old_code, self._whole = rig, code, old_code, whole
        self._old, self._control, self._own_have_run = old, control, own_have_run
        self._on_old = shown_by(old, control)
        self._has_tests = control.run.results.are_known

    def on_old_code(self) -> Finding:
        """Returns the finding for a task that adds no names, whose hollow code is therefore the old code."""
        is_wrong = self._on_old is Shown.WRONG_RESULT
        weakness = self._code.weakness(has_tests=self._has_tests, is_wrong_result=is_wrong)
        return self._by_old_code(weakness)

    def on_hollow_code(self) -> Finding:
        for emptied in (False, True):
            shown, tried, hollow = self._run("on the hollow code, expected to fail", emptied=emptied)
            if shown is not Shown.OTHER_FAILURE or tried.run.timed_out:
                break
        if shown is Shown.OTHER_FAILURE:
            return self._by_old_code(Weakness.ENDLESS if tried.run.timed_out else Weakness.UNBUILT)
        if shown is Shown.WRONG_RESULT:
            weakness = self._code.weakness(has_tests=self._has_tests, is_wrong_result=True)
            return self._by_old_code(weakness) if weakness else _proved(tried)
        if self._on_old is Shown.NOTHING and not self._code.has_new_tests:
            return self._by_old_code(None)
        return self._after_a_pass(tried, hollow, emptied=emptied)

    def _after_a_pass(self, passed: Tried, hollow: "Hollow", *, emptied: bool) -> Finding:
        """Returns the finding for tests that passed on the hollow code.

        Honest tests may pass there too: those of a new constant or type, and those that expect zero.
        """
        from geness.model.checks.own_tests import words_in_own_tests

        used = words_in_own_tests(self._rig.versions, self._rig.check.command, passed.run.results)
        called, declared = used & hollow.changes.emptied, used & hollow.changes.declared
        if not self._own_have_run:
            shown, tried, _ = self._run("with new constants at zero", like=hollow, emptied=emptied, blanks_values=True)
            if shown is Shown.WRONG_RESULT:
                return _proved(tried)
            shown, *_ = self._run("with other results than zero", like=hollow, emptied=emptied, returns_other=True)
            if shown is Shown.WRONG_RESULT and self._on_old is not Shown.NOTHING:
                return self._by_old_code(Weakness.EXPECTS_ZERO)
        is_of_the_rest = declared or emptied or self._on_old is Shown.WRONG_RESULT or not self._has_tests
        # As where a type checker runs before the tests, and the task only annotates signatures.
        is_of_another_step = not (
            self._old.run.results.failures or is_unbuilt(self._old.run.output) or self._rig.choice
        )
        if not called and (is_of_the_rest or is_of_another_step or self._on_old is Shown.NOTHING):
            return self._by_old_code(Weakness.NOTHING_TO_EMPTY)
        return Finding(Trial(Outcome.PASSES_ON_HOLLOW_CODE), passed, emptied=sorted(called or hollow.changes.emptied))

    def _run(self, label: str, like: "Hollow | None" = None, **options: bool) -> tuple[Shown, Tried, "Hollow"]:
        """Runs the tests on a version of the hollow code, and returns what that showed, the run and the version.

        A version with the same files as `like` is not run.
        """
        rig, results = self._rig, self._old.run.results
        hollow = self._code.version(silenced=self._has_tests or may_start_tests(rig.check.command), **options)
        if like and like.files == hollow.files:
            return Shown.NOTHING, self._old, hollow
        # Hollow code may loop for ever.
        seconds = max(self._control.run.seconds, self._old.run.seconds) * _SLOWER + _GRACE_SECONDS
        tried = rig.run(label, _in_place(rig.tests, self._old_code, hollow), whole=self._whole, seconds=seconds)
        is_strict = self._own_have_run and hollow.changes.empties_old_code
        spared = not_for_the_work(tried.run.results, results, is_strict=is_strict)
        return shown_by(tried, self._control, spared), tried, hollow

    def _by_old_code(self, weakness: Weakness | None) -> Finding:
        if self._on_old is Shown.NOTHING:
            return Finding(Trial(Outcome.PASSES_WITHOUT_THE_WORK), self._old)
        return Finding(Trial(Outcome.FAILS_WITHOUT_THE_WORK), self._old, weakness)


def _in_place(tests: ChangedTests, old_code: Files, hollow: "Hollow") -> Files:
    files = hollow.files.items()
    return old_code | {path: new if new is None else File(tests.tree[path][:1], new) for path, new in files}


def _proved(tried: Tried) -> Finding:
    return Finding(Trial(Outcome.FAILS_WITHOUT_THE_WORK), tried, is_on_hollow_code=True)
