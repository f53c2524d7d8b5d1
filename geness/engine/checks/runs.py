"""Running a check, and recording the run as evidence."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.checks.confine import enclosure_for
from geness.engine.checks.footing import Footing, footing_of
from geness.engine.checks.judged_run import Launch, Observation, observe_check, observe_once, show_ending
from geness.engine.checks.known_failures import failing_in, tolerance_for, try_on_baseline
from geness.engine.checks.shared_runs import Ran, SharedRuns
from geness.engine.checks.vanishing import vanished_since_preflight
from geness.engine.task.changed_tests import TaskTests
from geness.engine.task.changes import note_event, require_tenure
from geness.engine.task.evidence import new_evidence, store_evidence
from geness.engine.task.lease import heartbeat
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
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.wording import counted
from geness.store.evidence import save_executed, save_output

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


def run_for(
    workspace: Workspace, criterion: Criterion, check: Mechanical, purpose: Purpose, shared: SharedRuns | None = None
) -> Finished:
    """Runs the check in the user's tree, or reuses another criterion's run of it if `shared` has one."""
    title = criterion.id + _TITLES.get(purpose, "")
    if shared is None:
        return run_in(workspace, criterion, check, title)
    _, work, tests = footing_of(workspace)
    if taken := shared.take(work.tree, criterion, check):
        finished = _judged(workspace, criterion, check, title, taken[0], tests, is_in_copy=False)
        workspace.progress(f"{title}: {finished.judgement.verdict}, by the same run as {taken[1]}", False)
        return finished
    ran = _enclosed(workspace, shared.for_all(check), title, None, partial(observe_check, workspace, criterion))
    shared.add(work.tree, criterion, check, ran)
    return _told(workspace, _judged(workspace, criterion, check, title, ran, tests, is_in_copy=False))


def record_in_tree(workspace: Workspace, finished: Finished, purpose: Purpose) -> Evidence:
    """Records a run in the user's tree, with the task's tests where its failure may prove the check."""
    tests = footing_of(workspace).tests
    has_failed = finished.judgement.verdict is not Verdict.PASS and not finished.written
    may_prove = needs_proof(finished.criterion) and has_failed and not tests.changed_code
    return record_run(workspace, finished, purpose, tests if may_prove else None)


def run_in(
    workspace: Workspace, criterion: Criterion, check: Mechanical, title: str, copy: "Copy | None" = None
) -> Finished:
    """Runs the check in the user's tree, or in a scratch copy."""
    tests = footing_of(workspace).tests
    ran = _enclosed(workspace, check, title, copy, partial(observe_check, workspace, criterion))
    return _told(workspace, _judged(workspace, criterion, check, title, ran, tests, is_in_copy=copy is not None))


def run_chosen(
    workspace: Workspace, criterion: Criterion, check: Mechanical, title: str, copy: "Copy", choice: Choice
) -> Finished:
    """Runs some of the check's tests. No failure is tolerated, since the caller compares them test by test."""

    def run(check: Mechanical, launch: Launch) -> Observation:
        return observe_once(workspace, criterion, check, launch._replace(choice=choice, find_written=list))

    ran = _enclosed(workspace, check, title, copy, run)
    return _told(workspace, _finished(criterion, check, title, ran, ran.seen.run, ran.seen.judged(criterion, check)))


def run_on_baseline(
    workspace: Workspace, criterion: Criterion, check: Mechanical, copy: "Copy | None" = None
) -> Observation:
    """Runs the whole check, past any failed test, on files that have none of the work, and records what failed."""
    title = f"{criterion.id} (which tests fail without the work)"
    ran = _enclosed(workspace, check, title, copy, partial(observe_once, workspace, criterion, carry_on=True))
    seen = ran.seen
    judgement = seen.judged(criterion, check, tolerance_of_none(seen.results))
    workspace.progress(f"{title}: {counted(len(seen.results.failures), 'failure')} in {seen.run.seconds:.1f} s", False)
    run = evolve(seen.run, baseline=footing_of(workspace).tests.baseline_key if seen.is_whole(check) else "")
    record_run(workspace, _finished(criterion, check, title, ran, run, judgement), "baseline")
    return seen


def _judged(
    workspace: Workspace,
    criterion: Criterion,
    check: Mechanical,
    title: str,
    ran: Ran,
    tests: TaskTests,
    *,
    is_in_copy: bool,
) -> Finished:
    """Returns the run with its verdict. `tests` are as they were before it."""
    seen = ran.seen
    is_baseline = not (is_in_copy or tests.changes or seen.written)

    def on_baseline() -> OnBaseline:
        failing = failing_in(workspace, seen.results)
        return OnBaseline(failing) if is_baseline else _on_baseline(workspace, criterion, check, tests, failing)

    tolerance = tolerance_for(workspace, check, seen, tests, on_baseline)
    judgement = seen.judged(criterion, check, tolerance)
    if judgement.verdict is not Verdict.PASS and ran.advice:
        judgement = judgement._replace(detail=f"{judgement.detail} {ran.advice}")
    baseline = tests.baseline_key if is_baseline and seen.is_whole(check) else ""
    run = evolve(seen.run, tolerated=tolerance.tolerated, baseline=baseline)
    return _finished(criterion, check, title, ran, run, judgement)


def _on_baseline(
    workspace: Workspace, criterion: Criterion, check: Mechanical, tests: TaskTests, failing: Sequence[str]
) -> OnBaseline:
    task, command = workspace.task(), workspace.portable(check.command)
    known = seen_on_baseline(workspace.runtime.evidence(task.id), command, tests.baseline_key, failing)
    if known is not None:
        return known
    run = partial(run_on_baseline, workspace, criterion, check)
    return try_on_baseline(workspace, task.id, task.contract, tests, check, run)


def _finished(
    criterion: Criterion, check: Mechanical, title: str, ran: Ran, run: Run, judgement: Judgement
) -> Finished:
    left = (ran.seen.artifacts, ran.seen.written, ran.seen.executed)
    return Finished(criterion, check, title, ran.started_at, run, judgement, ran.is_confined, *left)


def _told(workspace: Workspace, finished: Finished) -> Finished:
    show_ending(workspace, finished.title, finished.judgement.verdict, finished.run)
    return finished


def _enclosed(
    workspace: Workspace,
    check: Mechanical,
    title: str,
    copy: "Copy | None",
    run: Callable[[Mechanical, Launch], Observation],
) -> Ran:
    """Starts the check, confined where it has to be, and renews the lease while it runs."""
    before, started_at = footing_of(workspace).work, timestamp()

    def find_written() -> list[str]:
        return paths_between(before.difference, footing_of(workspace).work.difference)

    with enclosure_for(workspace, check, copy.root if copy else workspace.root) as enclosure:
        on_tick = heartbeat(workspace, title, check.command)
        seen = run(check, Launch(copy, enclosure.wrapper, enclosure.environment, on_tick, find_written))
    return Ran(seen, started_at, bool(enclosure.wrapper), enclosure.advice(seen.run.output))


def record_run(workspace: Workspace, finished: Finished, purpose: Purpose, tests: TaskTests | None = None) -> Evidence:
    """Records a run as evidence. Pass `tests` if the check ran with those tests on the old code."""
    footing, run, judgement = footing_of(workspace), finished.run, finished.judgement
    results, failing = run.results, failing_in(workspace, run.results)
    is_unknown = not results.are_known and runs_tests(finished.check, run)
    passed, folder = judgement.verdict is Verdict.PASS, workspace.runtime.task_folder(footing.task.id)
    summary = workspace.portable(excerpt(run.output, passed=passed))
    keep_files(workspace, footing.task.id, tests.changed if tests else {})
    said = map(workspace.redactor.relocated, (run.output, finished.check.command, judgement.detail))
    fingerprint = "" if passed else failure_fingerprint(judgement.cause, *said)
    gone = _vanished(workspace, footing, finished) if purpose == "verify" and passed else ()
    with workspace.transaction():
        require_tenure(workspace, footing.task)
        evidence = new_evidence(workspace, footing, finished.criterion, "mechanical", finished.check.command, judgement)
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
            vanished=gone or (),
            has_lost_list=gone is None,
            test_counts=dict(Counter(test.outcome.value for test in results.tests)) if results.are_known else None,
            tests_unknown=is_unknown,
            failing=failing if run.baseline else failing[:_MOST_FAILING],
            tolerated=run.tolerated,
            baseline=run.baseline,
        )
        if purpose == "preflight" and finished.executed:
            save_executed(folder, evidence.id, map(workspace.portable, finished.executed))
        store_evidence(workspace, footing, evidence)
        note_event(workspace, footing.task, "check", f"{finished.title}: {evidence.verdict} ({evidence.id}).")
    return evidence


def _vanished(workspace: Workspace, footing: Footing, finished: Finished) -> tuple[str, ...] | None:
    run = partial(run_on_baseline, workspace, finished.criterion, finished.check)
    return vanished_since_preflight(workspace, footing, finished.check, finished.executed or (), run)
