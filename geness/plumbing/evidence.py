"""Taking evidence: by running a check, or by recording what the user attested."""

import time
from collections.abc import Callable
from typing import Literal

from attrs import evolve

from geness.model.contract import Criterion, Mechanical
from geness.model.digest import PROFILE
from geness.model.evidence import Evidence, Method, Verdict
from geness.model.manifest import paths_between
from geness.model.output import excerpt, failure_fingerprint, met_confinement
from geness.model.situation import Situation
from geness.model.verdict import Judgement, TestCounts, judge
from geness.model.wording import shortened
from geness.plumbing.changes import note_event, require_tenure
from geness.plumbing.clock import timestamp
from geness.plumbing.confine import wrapper_for
from geness.plumbing.observe import observe
from geness.plumbing.renew_lease import renew_lease
from geness.plumbing.workspace import Workspace
from geness.store.evidence import save_output
from geness.worktree import outputs
from geness.worktree.runner import run_command


def run_and_record(
    workspace: Workspace, criterion: Criterion, check: Mechanical, purpose: Literal["preflight", "verify"]
) -> Evidence:
    before, root = observe(workspace), workspace.root
    report_before = outputs.written_at(root / check.junit) if check.junit else None
    title = f"{criterion.id}{' (preflight)' if purpose == 'preflight' else ''}"
    started_at = timestamp()
    with wrapper_for(workspace, check) as wrapper:
        run = run_command(root, check, workspace.environment, _heartbeat(workspace, title, check), wrapper)

    workspace.forget_tree()
    after = observe(workspace)
    artifacts = outputs.artifact_digests(root, criterion.artifacts)
    # A report left by an earlier run says nothing about this one.
    has_report = check.junit and outputs.written_at(root / check.junit) not in (None, report_before)
    counts = outputs.junit_counts(root / check.junit) if has_report else None
    written = paths_between(before.work.difference, after.work.difference)
    judgement = judge(
        check,
        run,
        written=written,
        missing_artifacts=[path for path in criterion.artifacts if path not in artifacts],
        report=TestCounts(*counts) if counts else None,
    )
    passed = judgement.verdict is Verdict.PASS
    if wrapper and not passed and met_confinement(run.output):
        hint = "It ran confined; if it needs the network or to write elsewhere, ask the user for `unconfined = true`."
        judgement = judgement._replace(detail=f"{judgement.detail} {hint}")
    summary = workspace.portable(excerpt(run.output, passed=passed))
    fingerprint = "" if passed else failure_fingerprint(judgement.cause, workspace.relocated(run.output))
    with workspace.transaction():
        require_tenure(workspace, after.task)
        evidence = _evidence(workspace, after, criterion, "mechanical", check.command, judgement, artifacts)
        evidence = evolve(
            evidence,
            purpose=purpose,
            confined=bool(wrapper),
            started_at=started_at,
            seconds=round(run.seconds, 3),
            exit_status=run.exit_status,
            output_digest=save_output(workspace.runtime.task_folder(after.task.id), evidence.id, run.output),
            excerpt=summary,
            fingerprint=fingerprint,
            written=tuple(written[:100]),
        )
        _store(workspace, after, evidence)
        note_event(workspace, after.task, "check", f"{title}: {evidence.verdict} ({evidence.id}).")
    workspace.progress(f"{title}: {evidence.verdict} in {run.seconds:.1f} s", False)
    return evidence


def record_attestation(workspace: Workspace, situation: Situation, name: str, *, passed: bool, note: str) -> None:
    criterion = next(item for item in situation.contract.acceptance_criteria if item.id == name)
    detail = f"The user {'attested' if passed else 'rejected'} it. {note}".strip()
    judgement = Judgement(Verdict.PASS if passed else Verdict.FAIL, "user", detail)
    artifacts = outputs.artifact_digests(workspace.root, criterion.artifacts)
    procedure = " ".join(criterion.procedures)
    _store(
        workspace,
        situation,
        _evidence(workspace, situation, criterion, "attested", procedure, judgement, artifacts),
    )


def _evidence(
    workspace: Workspace,
    situation: Situation,
    criterion: Criterion,
    method: Method,
    command: str,
    judgement: Judgement,
    artifacts: dict[str, str],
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
        artifacts=artifacts,
    )


def _store(workspace: Workspace, situation: Situation, evidence: Evidence) -> None:
    workspace.runtime.add_evidence(situation.task.id, evidence)
    workspace.runtime.save_tree(situation.task.id, situation.work.tree, situation.work.difference)


def _heartbeat(workspace: Workspace, title: str, check: Mechanical) -> Callable[[float], None]:
    """Shows progress and renews the lease. Once the lease is lost it raises, which ends the check."""
    line = f"{title}: {shortened(workspace.portable(check.command), 200)}"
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
