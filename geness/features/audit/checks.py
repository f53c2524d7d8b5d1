"""Running a branch's checks again: on its code, and on the base's code with its tests. Nothing is recorded."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from geness.engine.checks.judged_run import Launch, Observation, observe_check, observe_once
from geness.engine.checks.known_failures import tolerance_for, try_on_baseline
from geness.engine.checks.scratch_trial import try_without_the_work
from geness.engine.workspace.context import Workspace
from geness.features.audit.files import BranchFiles, BranchTests
from geness.features.audit.findings import AuditedCriterion, CommittedTask
from geness.model.boundary.manifest import ABSENT
from geness.model.checks.evidence import Verdict
from geness.model.checks.output import counts_failures, excerpt
from geness.model.checks.proof import needs_proof
from geness.model.checks.proving import Outcome
from geness.model.checks.tolerance import OnBaseline
from geness.model.checks.verdict import Judgement
from geness.model.codes import Code
from geness.model.holds.criteria import failure_tolerated, not_needed
from geness.model.result import Reason
from geness.model.scope import matches
from geness.model.spec.contract import Contract, Criterion, Mechanical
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


class BranchChecks:
    def __init__(self, workspace: Workspace, files: BranchFiles) -> None:
        self._workspace, self._files = workspace, files
        self._tree = files.tree
        # Tasks often share a check, as with a standing default.
        self._outcomes: dict[tuple[Mechanical, tuple[str, ...]], _Ran] = {}
        self._on_base: dict[Mechanical, OnBaseline] = {}

    def rerun(self, task: CommittedTask) -> Iterator[Rerun]:
        for criterion in task.contract.acceptance_criteria:
            check = criterion.check
            command = self._workspace.portable(check.command) if check else None
            row = AuditedCriterion(criterion.id, criterion.outcome, criterion.required, command, Verdict.NOT_RUN)
            if not criterion.applies_to(self._files.changed):
                yield Rerun(row, notices=(evolve(not_needed(criterion), subject=task.subject(criterion)),))
            else:
                yield self._rerun(task, criterion, check, row) if check else Rerun(row)

    def _rerun(self, task: CommittedTask, criterion: Criterion, check: Mechanical, row: AuditedCriterion) -> Rerun:
        subject, key = task.subject(criterion), (check, criterion.artifacts)
        if key not in self._outcomes:
            self._outcomes[key] = self._run(task.contract, criterion, check, subject)
        judgement, said, tolerated = self._outcomes[key]
        row = evolve(row, verdict=judgement.verdict)
        if judgement.verdict is Verdict.PASS:
            # A criterion with several methods needs them all.
            row = evolve(row, verdict=Verdict.NOT_RUN) if criterion.procedures else row
            row = evolve(row, tolerated=tolerated)
            known = (failure_tolerated(subject, tolerated),) if tolerated else ()
            if not needs_proof(criterion):
                return Rerun(row, notices=known)
            notices = tuple(self._proof_notices(task, criterion, check))
            return Rerun(evolve(row, fails_on_base=not notices), notices=(*known, *notices))
        if later := self._superseding(task, check, self._outcomes[key]):
            message = f"It no longer runs, since the later task {later.slug} removed what it names."
            return Rerun(evolve(row, verdict=Verdict.NOT_RUN), notices=(Reason(Code.NOT_PROVEN, subject, message),))
        code = Code.CRITERION_FAILED if judgement.verdict is Verdict.FAIL else Code.CRITERION_INDETERMINATE
        found = (Reason(code, subject, self._workspace.portable(f"{judgement.detail}\n{said}".rstrip())),)
        return Rerun(row, reasons=found) if criterion.required else Rerun(row, notices=found)

    def _superseding(self, task: CommittedTask, check: Mechanical, outcome: _Ran) -> CommittedTask | None:
        """A check that still runs must still pass, whatever a later task changed."""
        if counts_failures(outcome.excerpt):
            return None
        tasks = self._files.claims.tasks
        for later in tasks[tasks.index(task) + 1 :]:
            for path, file in later.verified.items():
                is_gone = file.content == ABSENT and path not in self._files.tree
                is_named = re.search(rf"(?<![\w/.-])(?:\./)?{re.escape(path)}(?![\w/.-])", check.command)
                if is_named and (is_gone or outcome.judgement.cause == "no_tests"):
                    return later
        return None

    def _proof_notices(self, task: CommittedTask, criterion: Criterion, check: Mechanical) -> Iterator[Reason]:
        subject = task.subject(criterion)
        if any(waiver.criterion == criterion.id for waiver in task.record.waived_proofs):
            message = "Its check was never seen to fail. The user waived that proof, says run.md."
            yield Reason(Code.TO_VOUCH_FOR, subject, message)
            return
        try:
            lack = self._why_unproven(task, criterion, check)
        except OSError as error:
            lack = f"no scratch copy could be made ({error.strerror})"
        if lack:
            yield Reason(Code.NOT_PROVEN, subject, f"Its check was not seen to fail without the work: {lack}.")

    def _why_unproven(self, task: CommittedTask, criterion: Criterion, check: Mechanical) -> str | None:
        def run(label: str, copy: Copy) -> Verdict:
            return self._run(
                task.contract, criterion, check, f"{task.subject(criterion)} ({label})", copy
            ).judgement.as_proof

        tests = BranchTests(self._files, task.contract, self._files.work)
        trial = try_without_the_work(f"audit{os.urandom(4).hex()}", self._files.outputs, tests, check, run)
        return {
            Outcome.FAILS_WITHOUT_THE_WORK: None,
            Outcome.PASSES_WITHOUT_THE_WORK: "it passes on the base's code too, with the branch's tests",
            Outcome.FAILS_IN_ANY_COPY: "it does not pass in a scratch copy of the branch either",
            Outcome.ONLY_TESTS_CHANGED: "the branch changes only tests",
            Outcome.INSTALLS_PACKAGES: "it installs packages, which a scratch copy must not do",
            Outcome.OLD_CODE_MISSING: f"the base's `{trial.missing_path}` cannot be read",
        }[trial.outcome]

    def _run(
        self, contract: Contract, criterion: Criterion, check: Mechanical, title: str, copy: Copy | None = None
    ) -> _Ran:
        workspace, tests = self._workspace, BranchTests(self._files, contract, self._files.changed)

        def run_on_base(base: Copy) -> Observation:
            launch = self._launch(check, f"{title} (which tests fail on the base)", base)
            return observe_once(workspace, criterion, check, launch, carry_on=True)

        def on_base() -> OnBaseline:
            if check not in self._on_base:
                name, outputs = f"audit{os.urandom(4).hex()}", self._files.outputs
                self._on_base[check] = try_on_baseline(workspace, name, outputs, tests, check, run_on_base)
            return self._on_base[check]

        seen = observe_check(workspace, criterion, check, self._launch(check, title, copy))
        tolerance = tolerance_for(workspace, check, seen, tests, on_base)
        judgement = seen.judged(criterion, check, tolerance)
        workspace.progress(f"{title}: {judgement.verdict} in {seen.run.seconds:.1f} s", False)
        return _Ran(judgement, excerpt(seen.run.output, passed=judgement.verdict is Verdict.PASS), tolerance.tolerated)

    def _launch(self, check: Mechanical, title: str, copy: Copy | None) -> Launch:
        workspace = self._workspace
        line = f"{title}: {shortened(workspace.portable(check.command), 200)}"
        workspace.progress(line, True)
        return Launch(
            copy,
            # No host lets `audit` out of its sandbox, so it has only what its caller has.
            wrapper=(),
            environment=workspace.environment,
            on_tick=lambda seconds: workspace.progress(f"{line}\t{int(seconds)} s", True),
            find_written=list if copy else self._written,
        )

    def _written(self) -> list[str]:
        """Of the files that were there. New ones may be ignored by rules that only the author's machine has."""
        before, self._tree = self._tree, self._files.look().tree
        if (before.paths, before.packed) == (self._tree.paths, self._tree.packed):
            return []
        changed = (path for path, content in before.items() if self._tree.get(path) != content)
        return [path for path in changed if not matches(self._files.outputs.outputs, path)]
