"""What each request is about. Its code is a digest of that, so a changed subject makes it stale."""

import hashlib
import json

from geness.model import lifecycle
from geness.model.boundary.tree import violations
from geness.model.gates import contract_change_reasons, work_reasons
from geness.model.lifecycle import State
from geness.model.request import Kind, Request
from geness.model.situation import Situation
from geness.model.spec.plan import Plan


def request_code(situation: Situation, kind: Kind, about: tuple[str, ...]) -> str | None:
    """None where there is no such thing to ask now."""
    subject = None if situation.task.state in lifecycle.ENDED else _subject(situation, kind, about)
    if not subject:
        return None
    named = json.dumps([kind, situation.task.id, about, subject], sort_keys=True)
    return hashlib.sha256(named.encode()).hexdigest()[:8]


def pending_requests(situation: Situation) -> list[Request]:
    return [
        request
        for request in situation.requests
        if request.answer is None and request.code == request_code(situation, request.kind, request.about)
    ]


def plan_for_card(situation: Situation) -> Plan | None:
    """A valid plan that is already there goes on the contract's card, so that one approval covers both."""
    from geness.model.spec.plan_gate import plan_reasons

    task, contract, plan = situation.task, situation.written.contract, situation.written.plan
    if contract is None or plan is None or any(plan_reasons(plan, contract)):
        return None
    is_carried_over = task.plan_receipt is not None and task.plan.is_derived
    return plan if plan.steps or task.quick or is_carried_over else None


def _subject(situation: Situation, kind: Kind, about: tuple[str, ...]) -> object:
    task, work = situation.task, situation.work
    contract_digest, plan_digest = situation.written_digests
    match kind:
        case "contract" if task.state is State.SPEC_READY and contract_digest:
            return [contract_digest, plan_digest if plan_for_card(situation) else ""]
        case "plan" if task.state is State.PLAN_READY and not any(contract_change_reasons(task, situation.written)):
            return plan_digest
        case "adopt" if about:
            return about
        case "adopt" if task.state in lifecycle.APPROVED:
            strays = [[path, work.changes[path]] for path in violations(work, task.contract)]
            return [*strays, *(test.key for test in situation.changed_tests), *(p.subject for p in situation.waivable)]
        case "attest" if not any(work_reasons(situation, "attesting")):
            criteria = (item for item in task.contract.acceptance_criteria if item.id == about[0])
            built = situation.present.artifacts or {}
            return [
                task.digests,
                work.tree,
                [built.get(path) for item in criteria for path in item.artifacts],
            ]
        case "takeover" if situation.lease.is_anothers(about[0]):
            return situation.lease.epoch
        case "unblock" if task.state is State.BLOCKED and task.blocker:
            return [task.blocker.category, task.blocker.note, len(task.attempts)]
        case "reopen" if task.state is State.FAILED:
            return task.baseline_digest
        case "cancel":
            return task.id
    return None
