"""Recording evidence, whoever took it: a check, a verifier or the user."""

from collections.abc import Sequence
from typing import Protocol

from attrs import evolve

from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.boundary.tree import Work
from geness.model.checks.evidence import USER, Evidence, Method, Verdict
from geness.model.checks.verdict import Judgement
from geness.model.situation import Situation
from geness.model.spec.contract import Criterion, Observed
from geness.model.spec.digest import PROFILE
from geness.model.task import Task
from geness.model.wording import phrase
from geness.worktree import outputs

_ATTESTED, _REJECTED = phrase("The user attested it."), phrase("The user rejected it.")


class TaskAtWork(Protocol):
    @property
    def task(self) -> Task: ...

    @property
    def work(self) -> Work: ...


def record_attestation(
    workspace: Workspace, situation: Situation, about: Sequence[str], *, passed: bool, note: str
) -> None:
    """Stores the user's verdict on a criterion as evidence.

    `about` is the criterion's id, followed by "acting" if the user stands in for a verifier.
    """
    criterion = next(item for item in situation.contract.acceptance_criteria if item.id == about[0])
    detail = f"{_ATTESTED if passed else _REJECTED} {note}".strip()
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
    workspace: Workspace,
    situation: TaskAtWork,
    criterion: Criterion,
    method: Method,
    command: str,
    judgement: Judgement,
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


def store_evidence(workspace: Workspace, situation: TaskAtWork, evidence: Evidence) -> None:
    workspace.runtime.add_evidence(situation.task.id, evidence)
    workspace.runtime.save_tree(situation.task.id, situation.work.tree, situation.work.difference)
