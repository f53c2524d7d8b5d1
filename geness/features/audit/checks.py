"""Running a branch's checks again: on its code, and on the base's code with its tests. Nothing is recorded."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self

from attrs import evolve

from geness.engine.checks.judged_run import Launch, Observation, observe_check, observe_once, show_ending, show_progress
from geness.engine.checks.known_failures import tolerance_for, try_on_baseline
from geness.engine.checks.rewrites import pass_as_they_were
from geness.engine.checks.rig import Bench, Rig
from geness.engine.checks.scratch_trial import ScratchTrial
from geness.engine.checks.strength import Tester, strength_of
from geness.engine.checks.vanishing import executed_without_the_work
from geness.engine.workspace.context import Workspace
from geness.features.audit.files import BranchFiles, BranchTests
from geness.features.audit.findings import AuditedCriterion, CommittedTask, Findings, of_newer_rules
from geness.features.audit.guarantees import BranchGuarantees
from geness.model.boundary.manifest import ABSENT
from geness.model.checks.evidence import Verdict
from geness.model.checks.output import counts_failures, excerpt
from geness.model.checks.proof import needs_proof
from geness.model.checks.proving import Outcome, passes_on_hollow_code
from geness.model.checks.tolerance import OnBaseline
from geness.model.checks.trial import Tried
from geness.model.checks.verdict import Judgement, Run, runs_tests
from geness.model.codes import Code
from geness.model.config import Config
from geness.model.guarantees.covering import Passed
from geness.model.holds.criteria import failure_tolerated, not_needed
from geness.model.result import Reason
from geness.model.runners.results import Choice
from geness.model.scope import matches
from geness.model.spec.contract import Contract, Criterion, Mechanical
from geness.model.strength.outcome import Strength
from geness.model.testguard.changes import Change, vanished
from geness.model.wording import shortened
from geness.worktree.scratch import Copy


class Rerun(NamedTuple):
    criterion: AuditedCriterion
    reasons: tuple[Reason, ...] = ()
    notices: tuple[Reason, ...] = ()


class _Ran(NamedTuple):
    judgement: Judgement
    excerpt: str
    tolerated: tuple[str, ...]
    run: Run
    # The tests of its JUnit report.
    executed: Sequence[str] | None


class BranchChecks:
    """Runs the checks of a branch's tasks. They share one scratch copy, which is removed when the `with` ends."""

    def __init__(self, workspace: Workspace, files: BranchFiles) -> None:
        self._workspace, self._files = workspace, files
        self._tree = files.tree
        # Tasks often share a check, as with a standing default.
        self._outcomes: dict[tuple[Mechanical, tuple[str, ...]], _Ran] = {}
        self._on_base: dict[Mechanical, OnBaseline] = {}
        self._compared: set[Mechanical] = set()
        self._bench = Bench()
        self.guarantees = BranchGuarantees(workspace, files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bench.__exit__()

    @property
    def passed(self) -> list[Passed]:
        ran = self._outcomes.items()
        return [Passed(check, it.run.results) for (check, _), it in ran if it.judgement.verdict is Verdict.PASS]

    def rerun(self, task: CommittedTask) -> Iterator[Rerun]:
        with self:
            yield from self._reruns(task)

    def rerun_with_wrong_versions(self, task: CommittedTask) -> tuple[list[Rerun], Strength]:
        reruns = list(self._reruns(task))
        return reruns, Strength() if any(rerun.reasons for rerun in reruns) else self._strength(task, reruns)

    def try_old_tests(self, task: CommittedTask, tests: BranchTests, rewrites: Sequence[Change]) -> list[Change]:
        """Returns the rewrites whose old versions pass under one of the task's checks."""
        checks = {item.check: item for item in task.contract.acceptance_criteria if item.check}
        return pass_as_they_were(tests, rewrites, (self._rig(task, item, check) for check, item in checks.items()))

    def _reruns(self, task: CommittedTask) -> Iterator[Rerun]:
        for criterion in task.contract.acceptance_criteria:
            check = criterion.check
            command = self._workspace.portable(check.command) if check else None
            row = AuditedCriterion(criterion.id, criterion.outcome, criterion.required, command, Verdict.NOT_RUN)
            if not criterion.applies_to(self._files.changed):
                yield Rerun(row, notices=(evolve(not_needed(criterion), subject=task.subject(criterion)),))
            else:
                yield self._rerun(task, criterion, check, row) if check else Rerun(row)

    def _strength(self, task: CommittedTask, reruns: Sequence[Rerun]) -> Strength:
        testers = {
            check: Tester(check.command, run.seconds, run.results.are_known, partial(self._rig, task, criterion, check))
            for criterion, rerun in zip(task.contract.acceptance_criteria, reruns, strict=True)
            if (check := criterion.check) and rerun.criterion.fails_on_base
            if runs_tests(check, run := self._outcomes[check, criterion.artifacts].run) or criterion.examples
        }
        # An audit reads no home, and so no settings.
        most, outputs = Config().wrong_versions, self._files.outputs.outputs
        own = BranchTests(
            self._files, task.contract, [p for p in self._files.work_of(task) if self._is_its_to_test(task, p)]
        )
        return strength_of(own, outputs, list(testers.values()), most, self._workspace.portable)

    def _rerun(self, task: CommittedTask, criterion: Criterion, check: Mechanical, row: AuditedCriterion) -> Rerun:
        subject, ran = task.subject(criterion), self._run_once(task, criterion, check)
        judgement, said, tolerated, *_ = ran
        row = evolve(row, verdict=judgement.verdict)
        if judgement.verdict is Verdict.PASS:
            # A criterion with several methods needs them all.
            row = evolve(row, verdict=Verdict.NOT_RUN) if criterion.procedures else row
            row = evolve(row, tolerated=tolerated)
            known = (failure_tolerated(subject, tolerated),) if tolerated else ()
            gone = self._vanishing_findings(task, criterion, check, ran)
            if not needs_proof(criterion):
                return Rerun(row, gone.reasons, (*known, *gone.notices))
            proof = self._proof_findings(task, criterion, check)
            row = evolve(row, fails_on_base=not (proof.reasons or proof.notices))
            return Rerun(row, (*gone.reasons, *proof.reasons), (*known, *gone.notices, *proof.notices))
        if excuse := self._excuse(task, criterion, check, ran):
            return Rerun(evolve(row, verdict=Verdict.NOT_RUN), notices=(excuse,))
        code = Code.CRITERION_FAILED if judgement.verdict is Verdict.FAIL else Code.CRITERION_INDETERMINATE
        found = (Reason(code, subject, self._workspace.portable(f"{judgement.detail}\n{said}".rstrip())),)
        return Rerun(row, reasons=found) if criterion.required else Rerun(row, notices=found)

    def _run_once(self, task: CommittedTask, criterion: Criterion, check: Mechanical) -> _Ran:
        if (key := (check, criterion.artifacts)) not in self._outcomes:
            self._outcomes[key] = self._run(task.contract, criterion, check, task.subject(criterion))
        return self._outcomes[key]

    def _excuse(self, task: CommittedTask, criterion: Criterion, check: Mechanical, ran: _Ran) -> Reason | None:
        """Returns a notice that excuses a failed check, if a later task of the branch was free to leave it behind."""
        subject, tasks = task.subject(criterion), self._files.claims.tasks
        now, later = self.guarantees.at_head(f"{task.record.task}/{criterion.id}"), self._superseding(task, check, ran)
        if now and now.ended_by in {other.record.task for other in tasks} and not later:
            return Reason(Code.TO_VOUCH_FOR, subject, self.guarantees.ending(now))
        if not criterion.lasting and task is not tasks[-1]:
            return Reason(Code.NOT_PROVEN, subject, "It no longer passes after later tasks. It was not to last.")
        gone = f"It no longer runs, since the later task {later.slug} removed what it names." if later else ""
        if now and now.command and now.command != check.command and not now.ended_by:
            if self._run_once(task, criterion, evolve(check, command=now.command)).judgement.verdict is Verdict.PASS:
                command = self._workspace.portable(shortened(now.command, 200))
                return Reason(Code.NOT_PROVEN, subject, f"{gone} Its tests have moved, and `{command}` passes.".strip())
            return None
        return Reason(Code.NOT_PROVEN, subject, gone) if gone else None

    def _superseding(self, task: CommittedTask, check: Mechanical, outcome: _Ran) -> CommittedTask | None:
        """Returns the later task that removed the file or the tests that the check names, if there is one.

        A check that still runs must still pass, whatever a later task changed.
        """
        if counts_failures(outcome.excerpt):
            return None
        tasks = self._files.claims.tasks
        # Of several that changed the file, the last left it as it is.
        for later in reversed(tasks[tasks.index(task) + 1 :]):
            for path, file in later.verified.items():
                is_gone = file.content == ABSENT and path not in self._files.tree
                is_named = re.search(rf"(?<![\w/.-])(?:\./)?{re.escape(path)}(?![\w/.-])", check.command)
                if is_named and (is_gone or outcome.judgement.cause == "no_tests"):
                    return later
        return None

    def _vanishing_findings(self, task: CommittedTask, criterion: Criterion, check: Mechanical, ran: _Ran) -> Findings:
        """Compares the check's JUnit report with the base's, as `verify` does with preflight's."""
        if not (check.junit and check.preflight) or check in self._compared:
            return Findings()
        self._compared.add(check)
        workspace, files, subject = self._workspace, self._files, task.subject(criterion)
        tests = BranchTests(files, task.contract, files.changed)
        run = partial(self._run_on_base, criterion, check, f"{subject} (which tests run on the base)")
        before = executed_without_the_work(workspace, _unique_name(), files.outputs, tests, check, run)
        if before is None:
            message = "Its check gave no JUnit report on the base, so a test that no longer runs would go unseen."
            return Findings(notices=(Reason(Code.NOT_PROVEN, subject, message),))
        now = map(workspace.portable, ran.executed or ())
        return files.vanishing_findings(task, vanished(before, now, tests.comparison))

    def _proof_findings(self, task: CommittedTask, criterion: Criterion, check: Mechanical) -> Findings:
        subject = task.subject(criterion)
        if any(waiver.criterion == criterion.id for waiver in task.record.waived_proofs):
            message = "Its check was never seen to fail. The user waived that proof, says run.md."
            return Findings(notices=(Reason(Code.TO_VOUCH_FOR, subject, message),))
        try:
            finding = ScratchTrial(self._rig(task, criterion, check)).find()
        except OSError as error:
            return _unproven(subject, f"no scratch copy could be made ({error.strerror})")
        if finding.trial.outcome is Outcome.PASSES_ON_HOLLOW_CODE and self._is_apart(task):
            message = f"{passes_on_hollow_code(finding.emptied)} Add a test that fails there, under a new task."
            return of_newer_rules(task, [Reason(Code.NEVER_FAILED, subject, message)])
        lack = {
            Outcome.FAILS_WITHOUT_THE_WORK: None,
            Outcome.PASSES_WITHOUT_THE_WORK: "it passes on the base's code too, with the branch's tests",
            Outcome.PASSES_ON_HOLLOW_CODE: "it passes on the hollow code of the whole branch",
            Outcome.FAILS_IN_ANY_COPY: "it does not pass in a scratch copy of the branch either",
            Outcome.ONLY_TESTS_CHANGED: "the branch changes only tests",
            Outcome.INSTALLS_PACKAGES: "it installs packages, which a scratch copy must not do",
            Outcome.OLD_CODE_MISSING: f"the base's `{finding.trial.missing_path}` cannot be read",
        }[finding.trial.outcome]
        return _unproven(subject, lack) if lack else Findings()

    def _is_its_to_test(self, task: CommittedTask, path: str) -> bool:
        """Whether wrong versions of the file are this task's to catch.

        They are not if a task with other checks changed the file too: no commit shows whose lines are whose.
        """

        def checks_of(author: CommittedTask) -> set[Mechanical]:
            return {item.check for item in author.contract.acceptance_criteria if item.check and needs_proof(item)}

        return all(checks_of(author) <= checks_of(task) for author in self._files.authors(path))

    def _is_apart(self, task: CommittedTask) -> bool:
        """Whether this task alone changed its files. If not, the commits do not show what it began from."""
        claims = (claim for path in self._files.work_of(task) for claim in self._files.claims.of(path))
        return all(other is task and file.why == "verified" for other, file in claims)

    def _work_of(self, task: CommittedTask) -> BranchTests:
        files = self._files
        return BranchTests(files, task.contract, files.work_of(task) if self._is_apart(task) else files.work)

    def _rig(self, task: CommittedTask, criterion: Criterion, check: Mechanical) -> Rig:
        def run(label: str, copy: Copy, limited: Mechanical, choice: Choice) -> Tried:
            title = f"{task.subject(criterion)} ({label})"
            if not choice:
                ran = self._run(task.contract, criterion, limited, title, copy)
                return Tried(ran.judgement.as_proof, ran.run)
            launch = self._launch(limited, title, copy)._replace(choice=choice)
            seen = observe_once(self._workspace, criterion, limited, launch)
            verdict = seen.judged(criterion, limited).verdict
            show_ending(self._workspace, title, verdict, seen.run)
            return Tried(verdict, seen.run)

        outputs = self._files.outputs
        return self._bench.rig(
            task.subject(criterion),
            lambda copies: Rig(_unique_name(), outputs, self._work_of(task), check, run, copies),
        )

    def _run(
        self, contract: Contract, criterion: Criterion, check: Mechanical, title: str, copy: Copy | None = None
    ) -> _Ran:
        workspace, tests = self._workspace, BranchTests(self._files, contract, self._files.changed)

        def on_base() -> OnBaseline:
            if check not in self._on_base:
                run = partial(self._run_on_base, criterion, check, f"{title} (which tests fail on the base)")
                self._on_base[check] = try_on_baseline(
                    workspace, _unique_name(), self._files.outputs, tests, check, run
                )
            return self._on_base[check]

        seen = observe_check(workspace, criterion, check, self._launch(check, title, copy))
        tolerance = tolerance_for(workspace, check, seen, tests, on_base)
        judgement = seen.judged(criterion, check, tolerance)
        show_ending(workspace, title, judgement.verdict, seen.run)
        said = excerpt(seen.run.output, passed=judgement.verdict is Verdict.PASS)
        return _Ran(judgement, said, tolerance.tolerated, seen.run, seen.executed)

    def _run_on_base(self, criterion: Criterion, check: Mechanical, title: str, base: Copy) -> Observation:
        return observe_once(self._workspace, criterion, check, self._launch(check, title, base), carry_on=True)

    def _launch(self, check: Mechanical, title: str, copy: Copy | None) -> Launch:
        workspace = self._workspace
        return Launch(
            copy,
            # No host lets `audit` out of its sandbox, so it has only what its caller has.
            wrapper=(),
            environment=workspace.environment,
            on_tick=show_progress(workspace, title, check.command),
            find_written=list if copy else self._written,
        )

    def _written(self) -> list[str]:
        """Returns the files that were changed or deleted since the last look, apart from declared outputs.

        New files are left out, since rules that only the author's machine has may ignore them.
        """
        before, self._tree = self._tree, self._files.look().tree
        if (before.paths, before.packed) == (self._tree.paths, self._tree.packed):
            return []
        changed = (path for path, content in before.items() if self._tree.get(path) != content)
        return [path for path in changed if not matches(self._files.outputs.outputs, path)]


def _unique_name() -> str:
    """Returns a name for a scratch copy. Making one removes any other of its name, and audits may run side by side."""
    return f"audit{os.urandom(4).hex()}"


def _unproven(subject: str, lack: str) -> Findings:
    message = f"Its check was not seen to fail without the work: {lack}."
    return Findings(notices=(Reason(Code.NOT_PROVEN, subject, message),))
