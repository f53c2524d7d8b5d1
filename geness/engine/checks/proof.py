"""Proving that a check can fail: from a run that Geness has seen, or else in scratch copies."""

from collections.abc import Collection, Sequence
from functools import partial

from attrs import evolve

from geness.engine.checks.rig import Rig, Tried
from geness.engine.checks.runs import Finished, record_run, run_and_record, run_chosen, run_in
from geness.engine.checks.scratch_trial import try_without_the_work
from geness.engine.task.changed_tests import TaskTests
from geness.engine.task.changes import record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Evidence, Verdict
from geness.model.checks.proof import Proof, is_failure
from geness.model.checks.proving import (
    WAIVED,
    Lack,
    Outcome,
    failures_of,
    is_proof_due,
    lack_after,
    lacking,
    proof_subject,
    still_proves,
)
from geness.model.codes import Code
from geness.model.result import Next, Reason, Result
from geness.model.runners.results import Choice
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.testguard.changes import Comparison
from geness.model.wording import listed
from geness.store import baselines
from geness.worktree.scratch import Copy


def write_proofs(workspace: Workspace, just_run: Collection[str]) -> None:
    """For each check that has passed on this tree, and has not been seen to fail yet."""
    situation = observe(workspace)
    for standing in situation.standings:
        criterion, known = standing.criterion, situation.proof_of(standing.criterion)
        if not is_proof_due(standing, known, has_just_run=criterion.id in just_run):
            continue
        if (proof := _prove(workspace, observe(workspace), criterion)) != known:
            task = workspace.task()
            kept = (other for other in task.proofs if (other.criterion, other.tree) != (proof.criterion, proof.tree))
            outcome = f"failed without the work ({proof.evidence_id})" if proof.evidence_id else "was not seen to fail"
            record(workspace, evolve(task, proofs=(*kept, proof)), "proof", f"{criterion.id} {outcome}.")


def rig_for(workspace: Workspace, situation: Situation, criterion: Criterion, runs: list[Finished]) -> Rig:
    """Returns a rig for the criterion's check, which adds each of its runs to `runs` and records none."""
    check = criterion.check
    assert check

    def run(label: str, copy: Copy, limited: Mechanical, choice: Choice) -> Tried:
        given = (workspace, criterion, limited, f"{criterion.id} ({label})", copy)
        runs.append((run_chosen(*given, choice) if choice else run_in(*given))._replace(check=check))
        return Tried(runs[-1].judgement.as_proof, runs[-1].run)

    tests = TaskTests(workspace, situation.task, situation.contract, situation.work)
    return Rig(situation.task.id, situation.contract, tests, check, run)


def run_red(workspace: Workspace, criteria: Sequence[Criterion]) -> Result[None]:
    """Runs checks that ought to fail, since the code is still the baseline's. It is no attempt."""
    situation = observe(workspace)
    if code := TaskTests(workspace, situation.task, situation.contract, situation.work).changed_code:
        message = (
            f"{listed(code)} changed already, so a failure now would show nothing. `geness verify` tries by itself."
        )
        reasons = tuple(Reason(Code.NEVER_FAILED, criterion.id, message) for criterion in criteria)
        return Result(None, reasons, next=(Next("agent", "geness verify"),))
    runs = [run_and_record(workspace, item, item.check, "red") for item in criteria if item.check]
    held = tuple(
        Reason(Code.NEVER_FAILED, run.criterion, f"It did not fail on the old code: {run.verdict}. {run.detail}")
        for run in runs
        if not is_failure(run)
    )
    again = Next("agent", "geness verify --red", "Write a test that the old code fails.")
    return Result(None, held, next=(again,) if held else ())


def _prove(workspace: Workspace, situation: Situation, criterion: Criterion) -> Proof:
    check, task = criterion.check, situation.task
    assert check
    tests = TaskTests(workspace, task, situation.contract, situation.work)
    proof = Proof(criterion.id, situation.work.tree, task.digests[0], proof_subject(check, tests.changed), "")
    found: Evidence | Lack
    try:
        earlier = next(filter(partial(_still_proves, workspace, tests), failures_of(check, situation.evidence)), None)
        found = earlier or (
            WAIVED if task.is_waived(proof) else _try_in_scratch(workspace, situation, tests, criterion)
        )
    except OSError as error:
        found = Lack(f"No scratch copy could be made ({error.strerror}).")
    if isinstance(found, Lack):
        return lacking(proof, found._replace(cause=workspace.portable(found.cause)))
    return evolve(proof, evidence_id=found.id)


def _still_proves(workspace: Workspace, tests: TaskTests, failure: Evidence) -> bool:
    def compare_since(paths: Sequence[str]) -> Comparison | None:
        folder, then = workspace.runtime.task_folder(workspace.task().id), failure.tests or {}
        earlier = {
            path: baselines.kept_bytes(folder, then[path]) if path in then else tests.originals.get(path)
            for path in paths
        }
        is_lost = any(then.get(path) and content is None for path, content in earlier.items())
        return None if is_lost else tests.compared_with(earlier)

    return still_proves(failure, tests.changed, tests.comparison.extended, compare_since)


def _try_in_scratch(
    workspace: Workspace, situation: Situation, tests: TaskTests, criterion: Criterion
) -> Evidence | Lack:
    check, runs = criterion.check, []
    assert check

    def run(label: str, copy: Copy) -> Verdict:
        runs.append(run_in(workspace, criterion, check, f"{criterion.id} ({label})", copy))
        return runs[-1].judgement.as_proof

    trial = try_without_the_work(situation.task.id, situation.contract, tests, check, run)
    if trial.outcome is Outcome.FAILS_WITHOUT_THE_WORK:
        return record_run(workspace, runs[0], "proof", tests)
    # The last run is the one that shows why there is no proof.
    return lack_after(trial, record_run(workspace, runs[-1], "proof") if runs else None)
