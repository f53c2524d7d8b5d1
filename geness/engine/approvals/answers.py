"""The user's answer to a request, and its effect. No command reaches this but through a user's channel."""

from attrs import evolve

from geness.engine.approvals.requests import stale
from geness.engine.task.changes import record
from geness.engine.task.evidence import record_attestation
from geness.engine.task.lease import hand_lease
from geness.engine.task.observe import observe
from geness.engine.task.trees import write_baseline
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.approvals.subjects import pending_requests, plan_for_card
from geness.model.boundary.tree import violations
from geness.model.lifecycle import State
from geness.model.request import Answer, Request
from geness.model.situation import Situation
from geness.model.spec.digest import PROFILE
from geness.model.spec.plan import Plan
from geness.model.task import Receipt, Task
from geness.store import home
from geness.store.evidence import evidence_folder


def record_answer(workspace: Workspace, request: Request, answer: Answer, channel: str, note: str = "") -> None:
    if request.is_about_a_lesson:
        from geness.engine.memory.requests import answer_lesson_request

        answer_lesson_request(workspace, request, answer, channel, note)
        return
    # The user may have read the card for a long time.
    workspace.forget_tree()
    with workspace.transaction():
        situation = observe(workspace)
        if all(pending.code != request.code for pending in pending_requests(situation)):
            raise stale(request.code, f"What the {request.kind} card showed has changed since.")
        task, note = situation.task, workspace.portable(note)
        if request.kind == "attest":
            record_attestation(workspace, situation, request.about, passed=answer == "approved", note=note)
        elif answer == "approved":
            task = _approved(workspace, situation, request, channel)
        elif request.kind == "contract":
            task = task.moved_to(State.INTERVIEWING)
        workspace.runtime.save_request(task.id, evolve(request, answer=answer, note=note))
        record(
            workspace,
            task,
            "answer",
            f"The user {answer}: {request.label} ({request.code}, {channel}). {note}".strip(),
        )


def with_plan_approved(situation: Situation, task: Task, actor: str, channel: str) -> Task:
    receipt = _receipt(task, situation.written_digests[1], actor, channel)
    return evolve(task, plan=situation.written.plan or Plan(), plan_receipt=receipt)


def _approved(workspace: Workspace, situation: Situation, request: Request, channel: str) -> Task:
    task = situation.task
    match request.kind:
        case "contract":
            return _with_contract_approved(situation, channel)
        case "plan":
            return with_plan_approved(situation, task, "user", channel).moved_to(State.PLAN_APPROVED)
        case "adopt" if request.about:
            return evolve(task, set_aside=tuple(sorted({*task.set_aside, *request.about})))
        case "adopt":
            strays = {path: situation.work.changes[path] for path in violations(situation.work, task.contract)}
            tests = {change.key: change.sentence for change in situation.changed_tests}
            waived = (*task.waived, *(proof.subject for proof in situation.waivable))
            return evolve(task, adopted=task.adopted | strays, adopted_tests=task.adopted_tests | tests, waived=waived)
        case "takeover":
            hand_lease(workspace, task, request.about[0])
        case "unblock":
            return task.with_counts_restarted().moved_to(State.RUNNING)
        case "reopen":
            return _on_a_new_baseline(workspace, task).moved_to(State.REOPENED, by_user=True)
        case "cancel":
            return evolve(task, blocker=None).moved_to(State.CANCELLED, by_user=True)
    return task


def _with_contract_approved(situation: Situation, channel: str) -> Task:
    task = situation.task
    if task.contract_receipt is None:
        task = evolve(task, changed_before_approval=bool(situation.work.changes or task.inherited))
    if task.blocker:
        task = task.with_counts_restarted()
    if plan_for_card(situation):
        task = with_plan_approved(situation, task, "user", channel)
    receipt = _receipt(task, situation.written_digests[0], "user", channel)
    task = evolve(task, contract=situation.contract, contract_receipt=receipt, approval_withdrawn=False)
    return task.moved_to(State.SPEC_APPROVED)


def _on_a_new_baseline(workspace: Workspace, task: Task) -> Task:
    home.make_folder(evidence_folder(workspace.runtime.task_folder(task.id)))
    return evolve(
        task,
        baseline_digest=write_baseline(workspace, task.id),
        approval_withdrawn=True,
        # The work so far is now part of the baseline, where no comparison can see it.
        changed_before_approval=True,
    )


def _receipt(task: Task, digest: str, actor: str, channel: str) -> Receipt:
    return Receipt(digest, PROFILE, task.revision + 1, actor, channel, timestamp())
