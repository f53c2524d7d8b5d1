"""Runs the checks of guarantees, each command once, for `verify`, `audit` and `guarantees --check` alike."""

import math
import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrs import Factory, define, evolve

from geness.engine.checks.baseline_copy import NoBaselineError, baseline_copy, require_no_install
from geness.engine.checks.confine import Enclosure, unconfined
from geness.engine.checks.judged_run import Launch, Observation, observe_check, show_progress
from geness.engine.checks.runs import Finished
from geness.engine.task.changed_tests import ChangedTests
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import PASSES_AFTER_FAILURE, Verdict
from geness.model.checks.keeping import Fate, Finding
from geness.model.checks.output import excerpt
from geness.model.checks.tolerance import OnBaseline, tolerance_of
from geness.model.checks.verdict import Judgement
from geness.model.guarantees.blame import distance, newly_failing
from geness.model.guarantees.covering import Passed, is_covered
from geness.model.guarantees.guarantee import Guarantee
from geness.model.guarantees.shared import Part, Shared, shared_checks
from geness.model.runners.results import TestResult
from geness.model.spec.contract import Contract, Execution, Mechanical
from geness.model.testguard.roles import is_collected, may_hold_tests
from geness.model.wording import phrase, shortened
from geness.worktree.scratch import INSTALLS, Copy, scratch_copy

# Even at the end of the time, a check gets this many times what it once took, and these seconds more.
_SLOWER, _GRACE_SECONDS = 3, 5
_OUT_OF_TIME = phrase("The time for guarantees ran out (`guarantee_seconds`), so this is left to `geness audit`.")
_WITHOUT_A_GRANT = phrase("It seems to need something that its sandbox denies.")
_EXCUSED = phrase(
    "It fails in a copy of the code without the work too, so it does not hold this task. "
    "Another task can mend it, or name it in `supersedes`."
)


class _Ran(NamedTuple):
    seen: Observation
    check: Mechanical
    started_at: str
    is_confined: bool
    advice: str

    def judged(self, part: Part, *, is_lenient: bool = False) -> Judgement:
        check, run = evolve(part.check, timeout_seconds=self.check.timeout_seconds), self.seen.run
        if not is_lenient or run.timed_out:
            return self.seen.judged(part.criterion, check)
        # Its own task saw its known failures on that baseline.
        failing = OnBaseline([test.id for test in run.results.failures])
        known = tolerance_of(
            check, run.exit_status, run.results, id_of=_id_of, is_unchanged=bool, on_baseline=lambda: failing
        )
        return self.seen.judged(part.criterion, check, known)

    @property
    def ending(self) -> object:
        return self.seen.run.exit_status, sorted(self.seen.results.failures)

    def failing(self, parts: Sequence[Part], *, is_lenient: bool = False) -> list[Part]:
        return [part for part in parts if self.judged(part, is_lenient=is_lenient).verdict is not Verdict.PASS]


def _as_the_caller(workspace: Workspace, _check: Mechanical, _root: Path) -> AbstractContextManager[Enclosure]:
    return nullcontext(unconfined(workspace.environment))


@define(slots=False)
class GuaranteeTrial:
    """Runs the checks of guarantees, and finds which of the guarantees are kept.

    Given only `workspace` and `tree`, it runs every check unconfined in the user's tree, and records nothing.
    """

    workspace: Workspace
    # Today's files.
    tree: Collection[str]
    enclose: Callable[[Workspace, Mechanical, Path], AbstractContextManager[Enclosure]] = _as_the_caller
    # Is given a run's title and command, and returns what to call while that runs.
    watch: Callable[[Workspace, str, str], Callable[[float], None]] = show_progress
    # Stores a failed run as evidence, and returns its id.
    record: Callable[[Finished], str] = lambda _: ""
    # The work, without which a failed check is tried again, and the commands that the guarantees had then.
    work: ChangedTests | None = None
    old_commands: Mapping[str, str] = Factory(dict)
    # What a check may write in the user's tree. One that has other outputs runs in a copy. None allows all.
    outputs: Collection[str] | None = None
    seconds: float = math.inf
    passed: list[Passed] = Factory(list)
    # Those that failed last time run first. If that was on this tree, one pass is not enough.
    suspects: Collection[str] = ()
    is_same_tree: bool = False

    def findings(self, guarantees: Sequence[Guarantee]) -> list[Finding]:
        self._deadline = time.monotonic() + self.seconds
        outputs = tuple({path for item in guarantees for path in item.outputs})
        self._scratch = Contract(execution=Execution(generated=outputs))
        with ExitStack() as self._held:
            return [found for shared in sorted(shared_checks(guarantees), key=self._turn) for found in self._of(shared)]

    def _turn(self, shared: Shared) -> tuple[bool, ...]:
        """Returns the sort key that orders the checks.

        A wide check runs before a narrow one, which it may make needless.
        """
        return bool(shared.parts[0].criterion.examples), not self._is_suspect(shared), "::" in shared.check.command

    def _is_suspect(self, shared: Shared) -> bool:
        return any(item.id in self.suspects for item in shared.guarantees)

    def _of(self, shared: Shared) -> Iterator[Finding]:
        kinds = {(part.check.expect, part.criterion.artifacts): part for part in shared.parts}
        if all(any(is_covered(part, passed, self._test_files) for passed in self.passed) for part in kinds.values()):
            yield _finding("kept", shared.parts)
            return
        remaining = self._deadline - time.monotonic()
        if remaining <= 0 and not self._is_suspect(shared):
            yield _finding("left", shared.parts, _OUT_OF_TIME)
            return
        limit = min(shared.check.timeout_seconds, max(remaining, shared.seconds * _SLOWER + _GRACE_SECONDS))
        check = evolve(shared.check, timeout_seconds=math.ceil(limit))
        for _ in range(PASSES_AFTER_FAILURE if self.is_same_tree and self._is_suspect(shared) else 1):
            ran = self._run(shared, check, shared.title, self._copy if self._needs_a_copy(shared) else None)
            if failed := ran.failing(shared.parts):
                break
        found = list(self._of_failures(shared, failed, ran)) if failed else []
        yield from found
        named = {name for finding in found for name in finding.guarantees}
        if kept := [part for part in shared.parts if part.guarantee.id not in named]:
            self.passed += [] if failed else [Passed(kept[0].check, ran.seen.results)]
            yield _finding("kept", kept)

    def _of_failures(self, shared: Shared, failed: Sequence[Part], ran: _Ran) -> Iterator[Finding]:
        unexcused, lack = ran.failing(failed, is_lenient=True), ""
        broken, tests = unexcused, ran.seen.results.failures
        try:
            before = self._on_baseline(shared, ran) if self.work else None
        except NoBaselineError as error:
            before, lack = (
                None,
                (" " + phrase("It could not be tried without the work, since {own_cause}.", own_cause=error)),
            )
        if before:
            is_cut_short = ran.seen.run.timed_out and ran.check.timeout_seconds < shared.check.timeout_seconds
            if is_cut_short and before.seen.run.seconds * 2 > ran.check.timeout_seconds:
                yield _finding("left", failed, _OUT_OF_TIME)
                return
            failed_before = {part.guarantee.id for part in before.failing(failed)}
            newly = newly_failing(ran.seen.results, before.seen.results)
            broken = [part for part in failed if newly or part.guarantee.id not in failed_before]
            tests = newly if failed_before else tests
            if excused := [part for part in unexcused if part.guarantee.id in failed_before and not newly]:
                yield self._failure("excused", excused, ran, f" {_EXCUSED}")
        if broken:
            yield self._failure("broken", sorted(broken, key=lambda it: distance(it.guarantee, tests[:50])), ran, lack)

    def _failure(self, fate: Fate, parts: Sequence[Part], ran: _Ran, remark: str) -> Finding:
        seen, judgement = ran.seen, ran.judged(parts[0])
        evidence_id = self.record(
            Finished(
                *(parts[0].criterion, ran.check, Shared(parts).title, ran.started_at, seen.run, judgement),
                *(ran.is_confined, seen.artifacts, (), seen.executed),
            )
        )
        said = phrase(
            "Now `{command}` does not pass. {own_detail}",
            command=shortened(ran.check.command, 200),
            own_detail=f"{judgement.detail} {ran.advice}",
        ).strip()
        detail = self.workspace.portable(f"{said}{remark}\n{excerpt(seen.run.output, passed=False)}".rstrip())
        return _finding(fate, parts, detail, evidence_id)

    def _on_baseline(self, shared: Shared, now: _Ran) -> _Ran:
        require_no_install(check := now.check)
        is_command = not shared.parts[0].criterion.examples
        command = self.old_commands.get(shared.guarantees[0].id, check.command) if is_command else check.command
        before = self._run(shared, evolve(check, command=command), f"{shared.title} (without the work)", self._baseline)
        # A failure that only the copy causes must not excuse the work.
        if len(before.failing(shared.parts)) == len(shared.parts) and before.ending != now.ending:
            control = self._run(shared, check, f"{shared.title} (on a copy of today's code)", self._copy)
            if control.ending != now.ending:
                raise NoBaselineError(phrase("the check does not work in a scratch copy"))
        return before

    def _run(self, shared: Shared, check: Mechanical, title: str, copy: Copy | None) -> _Ran:
        workspace, started_at = self.workspace, timestamp()
        with self.enclose(workspace, check, copy.root if copy else workspace.root) as enclosure:
            on_tick = self.watch(workspace, title, check.command)
            launch = Launch(copy, enclosure.wrapper, enclosure.environment, on_tick, find_written=list)
            seen = observe_check(workspace, shared.criterion, check, launch)
        ran = _Ran(seen, check, started_at, bool(enclosure.wrapper), "")
        failed = ran.failing(shared.parts, is_lenient=True)
        workspace.progress(f"{title}: {Verdict.FAIL if failed else Verdict.PASS} in {seen.run.seconds:.1f} s", False)
        return ran._replace(advice=_WITHOUT_A_GRANT) if failed and enclosure.advice(seen.run.output) else ran

    def _needs_a_copy(self, shared: Shared) -> bool:
        outputs = {path for item in shared.guarantees for path in item.outputs}
        is_stray = self.outputs is not None and not outputs.issubset(self.outputs)
        return is_stray and not re.search(INSTALLS, shared.check.command)

    @cached_property
    def _test_files(self) -> tuple[str, ...]:
        return tuple(path for path in self.tree if may_hold_tests(path) and is_collected(path))

    @cached_property
    def _copy(self) -> Copy:
        return self._held.enter_context(scratch_copy(self.workspace.root, _copy_name(), self._scratch, self.tree, {}))

    @cached_property
    def _baseline(self) -> Copy:
        assert self.work
        return self._held.enter_context(baseline_copy(_copy_name(), self._scratch, self.work))


def _copy_name() -> str:
    return f"kept{os.urandom(4).hex()}"


def _finding(fate: Fate, parts: Sequence[Part], detail: str = "", evidence_id: str = "") -> Finding:
    return Finding(fate, tuple(part.guarantee.id for part in parts), detail, evidence_id)


def _id_of(test: TestResult) -> str:
    return test.id
