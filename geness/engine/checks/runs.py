"""Running a check, and recording the run as evidence."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.checks.confine import enclosure_for
from geness.engine.checks.judged_run import Launch, Observation, observe_check, observe_once
from geness.engine.checks.known_failures import failing_in, tolerance_for, try_on_baseline
from geness.engine.task.changed_tests import TaskTests
from geness.engine.task.changes import note_event, require_tenure
from geness.engine.task.evidence import new_evidence, store_evidence
from geness.engine.task.lease import heartbeat
from geness.engine.task.observe import observe
from geness.engine.task.trees import keep_files
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.boundary.manifest import paths_between
from geness.model.checks.evidence import Evidence, Purpose, Verdict
from geness.model.checks.output import excerpt, failure_fingerprint
from geness.model.checks.proof import needs_proof
from geness.model.checks.tolerance import OnBaseline, seen_on_baseline, tolerance_of_none
from geness.model.checks.verdict import Judgement, Run, runs_tests
from geness.model.runners.results import Choice
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.testguard.changes import vanished
from geness.model.wording import counted
from geness.store.evidence import load_executed, save_executed, save_output

if TYPE_CHECKING:
    from geness.worktree.scratch import Copy

_MOST_FAILING = 200
_TITLES = {"preflight": " (preflight)", "red": " (expected to fail)"}


class Finished(NamedTuple):
    """A run that is not recorded yet."""

    criterion: Criterion
    check: Mechanical
    title: str
    started_at: str
    run: Run
    judgement: Judgement
    confined: bool
    artifacts: dict[str, str]
    written: Sequence[str]
    executed: Sequence[str] | None


def run_and_record(workspace: Workspace, criterion: Criterion, check: Mechanical, purpose: Purpose) -> Evidence:
    return record_in_tree(workspace, run_for(workspace, criterion, check, purpose), purpose)


def run_for(workspace: Workspace, criterion: Criterion, check: Mechanical, purpose: Purpose) -> Finished:
    return run_in(workspace, criterion, check, criterion.id + _TITLES.get(purpose, ""))


def record_in_tree(workspace: Workspace, finished: Finished, purpose: Purpose) -> Evidence:
    """Records a run in the user's tree, with the task's tests where its failure may prove the check."""
    tests = _task_tests(workspace)
    has_failed = finished.judgement.verdict is not Verdict.PASS and not finished.written
    may_prove = needs_proof(finished.criterion) and has_failed and not tests.changed_code
    return record_run(workspace, finished, purpose, tests if may_prove else None)


def run_in(
    workspace: Workspace, criterion: Criterion, check: Mechanical, title: str, copy: "Copy | None" = None
) -> Finished:
    """In the user's tree, or in a scratch copy."""
    tests, started_at = _task_tests(workspace), timestamp()
    seen, is_confined, advice = _enclosed(workspace, check, title, copy, partial(observe_check, workspace, criterion))
    is_baseline = copy is None and not tests.changes and not seen.written

    def on_baseline() -> OnBaseline:
        failing = failing_in(workspace, seen.results)
        return OnBaseline(failing) if is_baseline else _on_baseline(workspace, criterion, check, tests, failing)

    tolerance = tolerance_for(workspace, check, seen, tests, on_baseline)
    judgement = seen.judged(criterion, check, tolerance)
    if judgement.verdict is not Verdict.PASS and advice:
        judgement = judgement._replace(detail=f"{judgement.detail} {advice}")
    workspace.progress(f"{title}: {judgement.verdict} in {seen.run.seconds:.1f} s", False)
    baseline = tests.baseline_key if is_baseline and seen.is_whole(check) else ""
    run = evolve(seen.run, tolerated=tolerance.tolerated, baseline=baseline)
    return Finished(criterion, check, title, started_at, run, judgement, is_confined, *_left_by(seen))


def run_chosen(
    workspace: Workspace, criterion: Criterion, check: Mechanical, title: str, copy: "Copy", choice: Choice
) -> Finished:
    """Runs some of the check's tests. No failure is tolerated, since the caller compares them test by test."""

    def run(check: Mechanical, launch: Launch) -> Observation:
        return observe_once(workspace, criterion, check, launch._replace(choice=choice, find_written=list))

    started_at = timestamp()
    seen, is_confined, _ = _enclosed(workspace, check, title, copy, run)
    judgement = seen.judged(criterion, check)
    workspace.progress(f"{title}: {judgement.verdict} in {seen.run.seconds:.1f} s", False)
    return Finished(criterion, check, title, started_at, seen.run, judgement, is_confined, *_left_by(seen))


def run_on_baseline(
    workspace: Workspace, criterion: Criterion, check: Mechanical, copy: "Copy | None" = None
) -> Observation:
    """Runs the whole check, past any failed test, on files that have none of the work, and records what failed."""
    title, started_at = f"{criterion.id} (which tests fail without the work)", timestamp()
    whole = partial(observe_once, workspace, criterion, carry_on=True)
    seen, is_confined, _ = _enclosed(workspace, check, title, copy, whole)
    judgement = seen.judged(criterion, check, tolerance_of_none(seen.results))
    workspace.progress(f"{title}: {counted(len(seen.results.failures), 'failure')} in {seen.run.seconds:.1f} s", False)
    baseline = _task_tests(workspace).baseline_key if seen.is_whole(check) else ""
    run = evolve(seen.run, baseline=baseline)
    finished = Finished(criterion, check, title, started_at, run, judgement, is_confined, *_left_by(seen))
    record_run(workspace, finished, "baseline")
    return seen


def _on_baseline(
    workspace: Workspace, criterion: Criterion, check: Mechanical, tests: TaskTests, failing: Sequence[str]
) -> OnBaseline:
    situation = observe(workspace)
    known = seen_on_baseline(situation.evidence, workspace.portable(check.command), tests.baseline_key, failing)
    if known is not None:
        return known
    run = partial(run_on_baseline, workspace, criterion, check)
    return try_on_baseline(workspace, situation.task.id, situation.contract, tests, check, run)


def _left_by(seen: Observation) -> tuple[dict[str, str], Sequence[str], Sequence[str] | None]:
    return seen.artifacts, seen.written, seen.executed


def _task_tests(workspace: Workspace) -> TaskTests:
    situation = observe(workspace)
    return TaskTests(workspace, situation.task, situation.contract, situation.work)


def _enclosed(
    workspace: Workspace,
    check: Mechanical,
    title: str,
    copy: "Copy | None",
    run: Callable[[Mechanical, Launch], Observation],
) -> tuple[Observation, bool, str]:
    """Returns what the run showed, whether it was confined, and advice for the case that it does not pass."""
    before = observe(workspace)

    def find_written() -> list[str]:
        return paths_between(before.work.difference, observe(workspace).work.difference)

    with enclosure_for(workspace, check, copy.root if copy else workspace.root) as enclosure:
        on_tick = heartbeat(workspace, title, check.command)
        seen = run(check, Launch(copy, enclosure.wrapper, enclosure.environment, on_tick, find_written))
    return seen, bool(enclosure.wrapper), enclosure.advice(seen.run.output)


def record_run(workspace: Workspace, finished: Finished, purpose: Purpose, tests: TaskTests | None = None) -> Evidence:
    """`tests` are given where it ran with them on the baseline's code."""
    situation, run, judgement = observe(workspace), finished.run, finished.judgement
    results, failing = run.results, failing_in(workspace, run.results)
    is_unknown = not results.are_known and runs_tests(finished.check, run)
    passed, folder = judgement.verdict is Verdict.PASS, workspace.runtime.task_folder(situation.task.id)
    summary = workspace.portable(excerpt(run.output, passed=passed))
    keep_files(workspace, situation.task.id, tests.changed if tests else {})
    said = map(workspace.redactor.relocated, (run.output, finished.check.command, judgement.detail))
    fingerprint = "" if passed else failure_fingerprint(judgement.cause, *said)
    with workspace.transaction():
        require_tenure(workspace, situation.task)
        evidence = new_evidence(
            workspace, situation, finished.criterion, "mechanical", finished.check.command, judgement
        )
        evidence = evolve(
            evidence,
            purpose=purpose,
            check_digest=digest_of(projection(finished.check)),
            confined=finished.confined,
            started_at=finished.started_at,
            seconds=round(run.seconds, 3),
            exit_status=run.exit_status,
            output_digest=save_output(folder, evidence.id, run.output),
            excerpt=summary,
            fingerprint=fingerprint,
            written=tuple(finished.written[:100]),
            artifacts=finished.artifacts,
            tests=tests.changed if tests else None,
            vanished=_vanished(workspace, situation, finished) if purpose == "verify" and passed else (),
            test_counts=dict(Counter(test.outcome.value for test in results.tests)) if results.are_known else None,
            tests_unknown=is_unknown,
            failing=failing if run.baseline else failing[:_MOST_FAILING],
            tolerated=run.tolerated,
            baseline=run.baseline,
        )
        if purpose == "preflight" and finished.executed:
            save_executed(folder, evidence.id, map(workspace.portable, finished.executed))
        store_evidence(workspace, situation, evidence)
        note_event(workspace, situation.task, "check", f"{finished.title}: {evidence.verdict} ({evidence.id}).")
    return evidence


def _vanished(workspace: Workspace, situation: Situation, finished: Finished) -> tuple[str, ...]:
    command, folder = workspace.portable(finished.check.command), workspace.runtime.task_folder(situation.task.id)
    flights = (item for item in situation.evidence if (item.purpose, item.command) == ("preflight", command))
    before = next((load_executed(folder, flight.id) for flight in flights), [])
    return tuple(vanished(before, map(workspace.portable, finished.executed or ()), situation.tests))
