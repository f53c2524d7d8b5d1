"""Proving that a check can fail: from a run that Geness has seen, or else in scratch copies."""

import time
from collections.abc import Collection, Sequence
from functools import partial

from attrs import evolve

from geness.engine.checks.rig import Bench, Copies, Rig
from geness.engine.checks.runs import Finished, record_run, run_and_record, run_chosen, run_in
from geness.engine.checks.scratch_trial import ScratchTrial
from geness.engine.task.changed_tests import TaskTests, tests_of
from geness.engine.task.changes import note_event, record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Evidence
from geness.model.checks.proof import Proof, is_failure
from geness.model.checks.proving import (
    WAIVED,
    Lack,
    Outcome,
    Weakness,
    failures_of,
    is_proof_due,
    lack_after,
    lacking,
    proof_from_before,
    proof_subject,
    proved,
    red_before_the_work,
    still_proves,
)
from geness.model.checks.trial import Tried, is_unbuilt
from geness.model.codes import Code
from geness.model.result import Next, Reason, Result
from geness.model.runners.results import Choice
from geness.model.runners.results import Outcome as TestOutcome
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.testguard.changes import Comparison
from geness.model.wording import listed, phrase
from geness.store import baselines
from geness.worktree.scratch import Copy

# Storing a task costs more with each criterion, so quick proofs are stored together.
_SECONDS_UNSAVED = 5


def write_proofs(workspace: Workspace, just_run: Collection[str], bench: Bench | None = None) -> None:
    """Looks for a proof for each check that has passed on this tree, and has not been seen to fail yet."""
    if bench is None:
        with Bench() as own:
            return write_proofs(workspace, just_run, own)
    situation, unsaved, saved_at = observe(workspace), [], time.monotonic()
    by_check: dict[object, Proof] = {}
    for standing in situation.standings:
        criterion, known = standing.criterion, situation.proof_of(standing.criterion)
        if not is_proof_due(standing, known, has_just_run=criterion.id in just_run):
            continue
        if (key := (criterion.check, criterion.artifacts)) not in by_check:
            runs: list[Finished] = []
            rig = bench.rig(criterion.id, partial(rig_for, workspace, situation, criterion, runs))
            by_check[key] = _prove(workspace, situation, rig, criterion, runs)
        if (proof := evolve(by_check[key], criterion=criterion.id)) != known:
            unsaved.append(proof)
        if time.monotonic() - saved_at > _SECONDS_UNSAVED:
            _save(workspace, unsaved)
            unsaved, saved_at = [], time.monotonic()
    return _save(workspace, unsaved)


def _save(workspace: Workspace, proofs: Sequence[Proof]) -> None:
    if not proofs:
        return
    task, replaced = workspace.task(), {(proof.criterion, proof.tree) for proof in proofs}
    kept = (other for other in task.proofs if (other.criterion, other.tree) not in replaced)
    with workspace.transaction():
        task = record(workspace, evolve(task, proofs=(*kept, *proofs)), "proof", _summary(proofs[0]))
        for proof in proofs[1:]:
            note_event(workspace, task, "proof", _summary(proof))


def _summary(proof: Proof) -> str:
    outcome = f"failed without the work ({proof.evidence_id})" if proof.evidence_id else "was not seen to fail"
    return f"{proof.criterion} {outcome}."


def rig_for(
    workspace: Workspace, situation: Situation, criterion: Criterion, runs: list[Finished], copies: Copies
) -> Rig:
    """Returns a rig for the criterion's check, which adds each of its runs to `runs` and records none."""
    check = criterion.check
    assert check

    def run(label: str, copy: Copy, limited: Mechanical, choice: Choice) -> Tried:
        given = (workspace, criterion, limited, f"{criterion.id} ({label})", copy)
        runs.append((run_chosen(*given, choice) if choice else run_in(*given))._replace(check=check))
        return Tried(runs[-1].judgement.as_proof, runs[-1].run)

    tests = tests_of(workspace, situation.task, situation.contract, situation.work)
    return Rig(situation.task.id, situation.contract, tests, check, run, copies)


def run_red(workspace: Workspace, criteria: Sequence[Criterion]) -> Result[None]:
    """Runs checks that ought to fail, since the code is still the baseline's. This does not count as an attempt."""
    situation = observe(workspace)
    if code := tests_of(workspace, situation.task, situation.contract, situation.work).changed_code:
        message = phrase(
            "{name_list} changed already, so a failure now would show nothing. `geness verify` tries by itself.",
            name_list=listed(code),
        )
        reasons = tuple(Reason(Code.NEVER_FAILED, criterion.id, message) for criterion in criteria)
        return Result(None, reasons, next=(Next("agent", "geness verify"),))
    runs = [run_and_record(workspace, item, item.check, "red") for item in criteria if item.check]
    held = tuple(
        Reason(
            Code.NEVER_FAILED,
            run.criterion,
            phrase(
                "It did not fail on the old code: {own_verdict}. {own_detail}",
                own_verdict=run.verdict,
                own_detail=run.detail,
            ),
        )
        for run in runs
        if not is_failure(run)
    )
    again = Next("agent", "geness verify --red", phrase("Write a test that the old code fails."))
    return Result(None, held, next=(again,) if held else ())


def _prove(
    workspace: Workspace, situation: Situation, rig: Rig, criterion: Criterion, runs: Sequence[Finished]
) -> Proof:
    tests = rig.tests
    assert isinstance(tests, TaskTests)
    task, trial = situation.task, ScratchTrial(rig)
    proof = Proof(criterion.id, situation.work.tree, task.digests[0], proof_subject(rig.check, tests.changed), "")
    if not criterion.artifacts and (before := proof_from_before(proof, task.proofs)):
        return before
    failures, earlier = failures_of(rig.check, situation.evidence), None
    try:
        earlier = next(filter(partial(_still_proves, workspace, tests), failures), None)
        rig.count_as_own(red_before_the_work(failures, tests.tree))
        if earlier and not trial.code.changes.has_new_names:
            counts = earlier.test_counts
            is_wrong = TestOutcome.FAILED in counts if counts is not None else not is_unbuilt(earlier.excerpt)
            return proved(proof, earlier, trial.code.weakness(has_tests=counts is not None, is_wrong_result=is_wrong))
        if earlier and not (earlier.test_counts or earlier.tests_unknown or trial.code.changes.emptyings):
            # With no test to run and no function to empty, a copy of the tree could never hold it.
            return proved(proof, earlier, Weakness.NO_TESTS)
        if task.is_waived(proof):
            return lacking(proof, WAIVED)
        finding = trial.find()
        shown = next((run for run in runs if finding.tried and run.run is finding.tried.run), None)
        if shown and finding.trial.outcome is Outcome.FAILS_WITHOUT_THE_WORK:
            failure = record_run(workspace, shown, "proof", None if finding.is_on_hollow_code else tests)
            return proved(proof, failure, finding.weakness)
        lack = lack_after(finding, shown and record_run(workspace, shown, "proof"))
    except OSError as error:
        lack = Lack(phrase("No scratch copy could be made ({own_error}).", own_error=error.strerror))
    if earlier and not lack.is_settled:
        return proved(proof, earlier, Weakness.NOT_TRIED)
    return lacking(proof, lack._replace(cause=workspace.portable(lack.cause)))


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
