"""Having an acting criterion observed by a session that knows nothing of the work."""

from attrs import evolve

from geness.engine.agents.headless import Session, hosts_for, outage, record_usage, run_session
from geness.engine.task.changes import require_tenure
from geness.engine.task.evidence import new_evidence, store_evidence
from geness.engine.task.lease import heartbeat
from geness.engine.task.observe import observe
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.agents.verifier import SCHEMA, judge_observation, transcript, verifiers_prompt
from geness.model.boundary.manifest import paths_between
from geness.model.checks.evidence import Evidence, Verdict
from geness.model.checks.output import failure_fingerprint, plain
from geness.model.checks.verdict import Judgement
from geness.model.codes import Code
from geness.model.result import Reason, Refusal, Result
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion
from geness.model.task import Task
from geness.model.wording import phrase
from geness.store.evidence import save_output
from geness.worktree.outputs import artifact_digests

_EXCERPT_LINES = 16


def has_verifier(workspace: Workspace, task: Task) -> bool:
    """Whether a host can act as the task's verifier. If none can, the user attests each acting criterion."""
    return bool(hosts_for(workspace, task, task.contract.profile, "verifier"))


def observe_criterion(workspace: Workspace, criterion: Criterion) -> Evidence:
    """Has a verifier observe an acting criterion, and returns the evidence that it recorded.

    Under the agent profile `auto`, if one host is out of service the next is tried, and a notice says so.
    """
    before = observe(workspace)
    outages: list[Reason] = []
    for host in hosts_for(workspace, before.task, before.contract.profile, "verifier"):
        started_at, beat = timestamp(), heartbeat(workspace, criterion.id, f"observed by {host}")
        session = run_session(workspace, host, "verifier", verifiers_prompt(criterion), SCHEMA, beat)
        if session.cause != "outage":
            workspace.notices += outages
            return _record(workspace, before, criterion, session, started_at)
        record_usage(workspace, session, f"{host} could not observe {criterion.id}.")
        outages += outage(session).result.reasons
    raise Refusal(
        Result(None, tuple(outages) or (Reason(Code.HOST_UNAVAILABLE, "verifier", phrase("No host is installed.")),))
    )


def _record(
    workspace: Workspace, before: Situation, criterion: Criterion, session: Session, started_at: str
) -> Evidence:
    assert criterion.acting
    after, stream = observe(workspace), session.stream
    written = paths_between(before.work.difference, after.work.difference)
    judgement = judge_observation(stream.answer, stream.seen, written)
    if session.cause and not written:
        judgement = Judgement(
            Verdict.INDETERMINATE,
            session.cause,
            phrase("The verifier did not finish. {own_detail}", own_detail=session.detail),
        )
    output = workspace.portable(plain(transcript(stream.seen))).encode("utf-8", "replace").decode()
    lines = [line[:200] for line in output.splitlines()]
    lines[_EXCERPT_LINES // 2 : -_EXCERPT_LINES // 2] = ["…"] if len(lines) > _EXCERPT_LINES else []
    with workspace.transaction():
        require_tenure(workspace, after.task)
        evidence = new_evidence(workspace, after, criterion, "observed", criterion.acting.procedure, judgement)
        said = (output, evidence.command, evidence.detail)
        evidence = evolve(
            evidence,
            observer=session.host,
            started_at=started_at,
            seconds=session.seconds,
            output_digest=save_output(workspace.runtime.task_folder(after.task.id), evidence.id, output),
            excerpt="\n".join(lines),
            fingerprint=failure_fingerprint("observed", *said) if evidence.verdict is Verdict.FAIL else "",
            written=tuple(written[:100]),
            artifacts=artifact_digests(workspace.root, criterion.artifacts),
        )
        store_evidence(workspace, after, evidence)
        record_usage(
            workspace, session, f"{criterion.id}, observed by {session.host}: {evidence.verdict} ({evidence.id})."
        )
    workspace.progress(f"{criterion.id}: {evidence.verdict} in {session.seconds:.1f} s", False)
    return evidence
