"""Running a check, and recording the run as evidence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.engine.checks.confine import enclosure_for
from geness.engine.checks.judged_run import run_and_judge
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
from geness.model.checks.verdict import Judgement, Run
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.testguard.changes import vanished
from geness.store.evidence import load_executed, save_executed, save_output

if TYPE_CHECKING:
    from geness.worktree.scratch import Copy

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
    finished = run_in(workspace, criterion, check, criterion.id + _TITLES.get(purpose, ""))
    after = observe(workspace)
    tests = TaskTests(workspace, after.task, after.contract, after.work)
    may_prove = needs_proof(criterion) and finished.judgement.verdict is not Verdict.PASS and not finished.written
    return record_run(workspace, finished, purpose, tests if may_prove and not tests.changed_code else None)


def run_in(
    workspace: Workspace, criterion: Criterion, check: Mechanical, title: str, copy: "Copy | None" = None
) -> Finished:
    """In the user's tree, or in a scratch copy."""
    before, started_at = observe(workspace), timestamp()

    def find_written() -> list[str]:
        return paths_between(before.work.difference, observe(workspace).work.difference)

    with enclosure_for(workspace, check, copy.root if copy else workspace.root) as enclosure:
        wrapper, on_tick = enclosure.wrapper, heartbeat(workspace, title, check.command)
        run, judgement, artifacts, written, executed = run_and_judge(
            workspace,
            criterion,
            check,
            copy,
            wrapper=wrapper,
            on_tick=on_tick,
            find_written=find_written,
            environment=enclosure.environment,
        )
    if judgement.verdict is not Verdict.PASS and (advice := enclosure.advice(run.output)):
        judgement = judgement._replace(detail=f"{judgement.detail} {advice}")
    workspace.progress(f"{title}: {judgement.verdict} in {run.seconds:.1f} s", False)
    return Finished(criterion, check, title, started_at, run, judgement, bool(wrapper), artifacts, written, executed)


def record_run(workspace: Workspace, finished: Finished, purpose: Purpose, tests: TaskTests | None = None) -> Evidence:
    """`tests` are given where it ran with them on the baseline's code."""
    situation, run, judgement = observe(workspace), finished.run, finished.judgement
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
