"""Running a branch's checks again: on its code, and on the base's code with its tests. Nothing is recorded."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from geness.model.audit import AuditedCriterion, CommittedTask
from geness.model.codes import Code
from geness.model.contract import Criterion, Mechanical
from geness.model.evidence import Verdict
from geness.model.manifest import ABSENT
from geness.model.output import excerpt
from geness.model.proof import needs_proof
from geness.model.result import Reason
from geness.model.scope import matches
from geness.model.verdict import Judgement, TestCounts, judge
from geness.model.wording import shortened
from geness.plumbing.branch_files import BranchFiles, BranchTests
from geness.plumbing.workspace import Workspace
from geness.worktree import outputs
from geness.worktree.runner import run_command
from geness.worktree.scratch import INSTALLS, Copy, File, scratch_copy


class Rerun(NamedTuple):
    criterion: AuditedCriterion
    reasons: tuple[Reason, ...] = ()
    notices: tuple[Reason, ...] = ()


class _Outcome(NamedTuple):
    judgement: Judgement
    excerpt: str


class BranchChecks:
    def __init__(self, workspace: Workspace, files: BranchFiles) -> None:
        self._workspace, self._files = workspace, files
        self._tree = files.tree
        # Tasks often share a check, as with a standing default.
        self._outcomes: dict[tuple[Mechanical, tuple[str, ...]], _Outcome] = {}

    def rerun(self, task: CommittedTask) -> Iterator[Rerun]:
        for criterion in task.contract.acceptance_criteria:
            check = criterion.mechanical
            command = self._workspace.portable(check.command) if check else None
            row = AuditedCriterion(criterion.id, criterion.outcome, criterion.required, command, Verdict.NOT_RUN)
            yield self._rerun(task, criterion, check, row) if check else Rerun(row)

    def _rerun(self, task: CommittedTask, criterion: Criterion, check: Mechanical, row: AuditedCriterion) -> Rerun:
        subject, key = task.subject(criterion), (check, criterion.artifacts)
        if key not in self._outcomes:
            self._outcomes[key] = self._run(criterion, check, subject)
        judgement, said = self._outcomes[key]
        row = evolve(row, verdict=judgement.verdict)
        if judgement.verdict is Verdict.PASS:
            # A criterion with several methods needs them all.
            row = evolve(row, verdict=Verdict.NOT_RUN) if criterion.procedures else row
            if not needs_proof(criterion):
                return Rerun(row)
            notices = tuple(self._proof_notices(task, criterion, check))
            return Rerun(evolve(row, fails_on_base=not notices), notices=notices)
        if later := self._superseding(task, check, self._outcomes[key]):
            message = f"It no longer runs, since the later task {later.slug} removed what it names."
            return Rerun(evolve(row, verdict=Verdict.NOT_RUN), notices=(Reason(Code.NOT_PROVEN, subject, message),))
        code = Code.CRITERION_FAILED if judgement.verdict is Verdict.FAIL else Code.CRITERION_INDETERMINATE
        found = (Reason(code, subject, self._workspace.portable(f"{judgement.detail}\n{said}".rstrip())),)
        return Rerun(row, reasons=found) if criterion.required else Rerun(row, notices=found)

    def _superseding(self, task: CommittedTask, check: Mechanical, outcome: _Outcome) -> CommittedTask | None:
        """A check that still runs must still pass, whatever a later task changed."""
        if re.search(r"\b[1-9]\d* (?:failed|failing)\b", outcome.excerpt):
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
        files = self._files
        tests = BranchTests(files, task.contract, files.work)
        if not tests.changed_code:
            return "the branch changes only tests"
        if re.search(INSTALLS, check.command):
            return "it installs packages, which a scratch copy must not do"
        tests.originals.fetch(tests.changed_code)
        old_code: dict[str, File | None] = {}
        for path in tests.changed_code:
            edit, content = files.branch.edits[path], tests.without_the_code(path)
            if edit.old is not None and content is None:
                return f"the base's `{path}` cannot be read"
            old_code[path] = None if content is None else File(edit.old_kind, content)
        # The second run is the control: without it, a check that cannot run in a copy would count as having failed.
        for label, replaced in (("on the base's code", old_code), ("on a copy of the branch", {})):
            with scratch_copy(files.root, f"audit{os.urandom(4).hex()}", files.outputs, self._tree, replaced) as copy:
                judgement = self._run(criterion, check, f"{task.subject(criterion)} ({label})", copy).judgement
            if replaced and judgement.verdict is Verdict.PASS:
                return "it passes on the base's code too, with the branch's tests"
        return None if judgement.verdict is Verdict.PASS else "it does not pass in a scratch copy of the branch either"

    def _run(self, criterion: Criterion, check: Mechanical, title: str, copy: Copy | None = None) -> _Outcome:
        workspace = self._workspace
        root = copy.root if copy else workspace.root
        environment = copy.environment(workspace.environment) if copy else workspace.environment
        moved = evolve(check, command=copy.moved(check.command)) if copy else check
        junit = root / check.junit
        report_before = outputs.written_at(junit)
        line = f"{title}: {shortened(workspace.portable(check.command), 200)}"
        workspace.progress(line, True)
        # It is not confined: no host lets `audit` out of its sandbox, so it has only what its caller has.
        run = run_command(root, moved, environment, lambda at: workspace.progress(f"{line}\t{int(at)} s", True), ())
        report = None if outputs.written_at(junit) in (None, report_before) else outputs.read_junit(junit)
        artifacts = outputs.artifact_digests(root, criterion.artifacts)
        judgement = judge(
            check,
            run,
            written=() if copy else self._written(),
            missing_artifacts=[path for path in criterion.artifacts if path not in artifacts],
            report=TestCounts(len(report.executed), report.failed) if report else None,
        )
        workspace.progress(f"{title}: {judgement.verdict} in {run.seconds:.1f} s", False)
        return _Outcome(judgement, excerpt(run.output, passed=judgement.verdict is Verdict.PASS))

    def _written(self) -> list[str]:
        """Of the files that were there. New ones may be ignored by rules that only the author's machine has."""
        before, self._tree = self._tree, self._files.look().tree
        if (before.paths, before.packed) == (self._tree.paths, self._tree.packed):
            return []
        changed = (path for path, content in before.items() if self._tree.get(path) != content)
        return [path for path in changed if not matches(self._files.outputs.outputs, path)]
