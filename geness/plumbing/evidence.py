"""Taking evidence: by running a check, or by recording what the user attested."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from geness.model.contract import Criterion, Mechanical, Observed
from geness.model.digest import PROFILE, digest_of, projection
from geness.model.evidence import USER, Evidence, Method, Purpose, Verdict
from geness.model.guarded_tests import vanished
from geness.model.manifest import paths_between
from geness.model.output import excerpt, failure_fingerprint, met_confinement
from geness.model.proof import needs_proof
from geness.model.situation import Situation
from geness.model.verdict import Judgement, Run
from geness.model.wording import shortened
from geness.plumbing.changes import note_event, require_tenure
from geness.plumbing.clock import timestamp
from geness.plumbing.confine import wrapper_for
from geness.plumbing.guarded_tests import TaskTests
from geness.plumbing.judged_run import run_and_judge
from geness.plumbing.observe import observe
from geness.plumbing.renew_lease import renew_lease
from geness.plumbing.trees import keep_files
from geness.plumbing.workspace import Workspace
from geness.store.evidence import load_executed, save_executed, save_output
from geness.worktree import outputs

if TYPE_CHECKING:
    from geness.worktree.scratch import Copy

_TITLES = {"preflight": " (preflight)", "red": " (expected to fail)"}
_CONFINED = "It ran confined; if it needs the network or to write elsewhere, ask the user for `unconfined = true`."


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
        if not copy:
            workspace.forget_tree()
        return paths_between(before.work.difference, observe(workspace).work.difference)

    with wrapper_for(workspace, check, copy.root if copy else workspace.root) as wrapper:
        on_tick = heartbeat(workspace, title, check.command)
        run, judgement, artifacts, written, executed = run_and_judge(
            workspace, criterion, check, copy, wrapper=wrapper, on_tick=on_tick, find_written=find_written
        )
    if wrapper and judgement.verdict is not Verdict.PASS and met_confinement(run.output):
        judgement = judgement._replace(detail=f"{judgement.detail} {_CONFINED}")
    workspace.progress(f"{title}: {judgement.verdict} in {run.seconds:.1f} s", False)
    return Finished(criterion, check, title, started_at, run, judgement, bool(wrapper), artifacts, written, executed)


def record_run(workspace: Workspace, finished: Finished, purpose: Purpose, tests: TaskTests | None = None) -> Evidence:
    """`tests` are given where it ran with them on the baseline's code."""
    situation, run, judgement = observe(workspace), finished.run, finished.judgement
    passed, folder = judgement.verdict is Verdict.PASS, workspace.runtime.task_folder(situation.task.id)
    summary = workspace.portable(excerpt(run.output, passed=passed))
    keep_files(workspace, situation.task.id, tests.changed if tests else {})
    said = map(workspace.relocated, (run.output, finished.check.command, judgement.detail))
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


def record_attestation(
    workspace: Workspace, situation: Situation, about: Sequence[str], *, passed: bool, note: str
) -> None:
    """`about` is the criterion, and then "acting" where the user stands in for a verifier."""
    criterion = next(item for item in situation.contract.acceptance_criteria if item.id == about[0])
    detail = f"The user {'attested' if passed else 'rejected'} it. {note}".strip()
    judgement = Judgement(Verdict.PASS if passed else Verdict.FAIL, "user", detail)
    artifacts = outputs.artifact_digests(workspace.root, criterion.artifacts)
    methods: dict[Method, Observed | None] = {
        "observed": criterion.acting if about[1:] else None,
        "attested": criterion.manual,
    }
    for method, observed in methods.items():
        if observed:
            evidence = new_evidence(workspace, situation, criterion, method, observed.procedure, judgement)
            store_evidence(workspace, situation, evolve(evidence, artifacts=artifacts, observer=USER))


def new_evidence(
    workspace: Workspace, situation: Situation, criterion: Criterion, method: Method, command: str, judgement: Judgement
) -> Evidence:
    contract_digest, plan_digest = situation.task.digests
    return Evidence(
        id=workspace.runtime.next_evidence_id(situation.task.id),
        criterion=criterion.id,
        method=method,
        purpose="verify",
        verdict=judgement.verdict,
        cause=judgement.cause,
        detail=workspace.portable(judgement.detail),
        command=workspace.portable(command),
        contract_digest=contract_digest,
        plan_digest=plan_digest,
        profile=PROFILE,
        tree=situation.work.tree,
        started_at=timestamp(),
        finished_at=timestamp(),
    )


def store_evidence(workspace: Workspace, situation: Situation, evidence: Evidence) -> None:
    workspace.runtime.add_evidence(situation.task.id, evidence)
    workspace.runtime.save_tree(situation.task.id, situation.work.tree, situation.work.difference)


def heartbeat(workspace: Workspace, title: str, doing: str) -> Callable[[float], None]:
    """Shows progress and renews the lease. Once the lease is lost it raises, which ends what is running."""
    line = f"{title}: {shortened(workspace.portable(doing), 200)}"
    workspace.progress(line, True)
    interval = min(max(workspace.config.lease_grace_seconds / 3, 0.25), 5)
    renewed, shown = time.monotonic(), 0

    def beat(seconds: float) -> None:
        nonlocal renewed, shown
        if time.monotonic() - renewed > interval:
            renew_lease(workspace).require()
            renewed = time.monotonic()
        if int(seconds) > shown:
            shown = int(seconds)
            workspace.progress(f"{line}\t{shown} s", True)

    return beat


def _vanished(workspace: Workspace, situation: Situation, finished: Finished) -> tuple[str, ...]:
    command, folder = workspace.portable(finished.check.command), workspace.runtime.task_folder(situation.task.id)
    flights = (item for item in situation.evidence if (item.purpose, item.command) == ("preflight", command))
    before = next((load_executed(folder, flight.id) for flight in flights), [])
    return tuple(vanished(before, map(workspace.portable, finished.executed or ()), situation.tests))
