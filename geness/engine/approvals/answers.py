"""Records the user's answer to a card, and carries it out. Commands reach this only through a user's channel."""

from attrs import evolve

from geness.engine.approvals.requests import stale
from geness.engine.task.begin import check_no_active_task
from geness.engine.task.changes import record
from geness.engine.task.evidence import record_attestation
from geness.engine.task.history import first_completion
from geness.engine.task.lease import hand_lease
from geness.engine.task.observe import observe
from geness.engine.task.trees import write_baseline
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.hosts.caller import TERMINAL
from geness.model import lifecycle
from geness.model.approvals.card import Effect, Reply
from geness.model.approvals.kinds import task_card
from geness.model.approvals.requests import pending_requests
from geness.model.approvals.terms import with_plan_receipt
from geness.model.request import Answer, Request
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.wording import phrase
from geness.store import home
from geness.store.evidence import evidence_folder


def record_answer(workspace: Workspace, request: Request, answer: Answer, channel: str, note: str = "") -> None:
    if request.is_about_a_lesson:
        from geness.engine.memory.requests import answer_lesson_request

        answer_lesson_request(workspace, request, answer, channel, note)
        return
    # The user may have read the card for a long time.
    workspace.tree_cache.forget()
    with workspace.transaction():
        situation = observe(workspace)
        if all(pending.code != request.code for pending in pending_requests(situation)):
            raise stale(
                request.code, phrase("What the {own_kind} card showed has changed since.", own_kind=request.kind)
            )
        note = workspace.portable(note)
        effect = task_card(request.kind).answered(situation, answer, Reply(request, channel, timestamp()))
        task = _carry_out(workspace, situation, request, effect, note)
        workspace.runtime.save_request(task.id, evolve(request, answer=answer, note=note))
        record(
            workspace,
            task,
            "answer",
            _summary(request, answer, channel, note),
        )


def with_plan_approved(situation: Situation, task: Task, actor: str, channel: str) -> Task:
    return with_plan_receipt(situation, task, actor, channel, timestamp())


def _summary(request: Request, answer: Answer, channel: str, note: str) -> str:
    about = request.label.removeprefix(request.kind)
    fields = {"own_kind": request.kind, "about": about, "code": request.code, "channel": channel, "note": note}
    return phrase(
        "The user {own_answer}: {own_kind}{about} ({code}, {channel}). {note}", own_answer=answer, **fields
    ).strip()


def _carry_out(workspace: Workspace, situation: Situation, request: Request, effect: Effect, note: str) -> Task:
    """Does what the answer needs beyond the task's own record, and returns the task to store."""
    task = effect.task
    if situation.task.state in lifecycle.ENDED and task.state in lifecycle.ACTIVE:
        check_no_active_task(workspace).require()
        task = evolve(
            task, completed_at=first_completion(workspace, situation.task), branch=workspace.repository.branch
        )
        # The session that asked goes on. A user who asked in a terminal leaves the task to whichever comes.
        if request.asked_by != TERMINAL:
            hand_lease(workspace, task, request.asked_by)
    if effect.has_passed is not None:
        record_attestation(workspace, situation, request.about, passed=effect.has_passed, note=note)
    if effect.new_holder is not None:
        hand_lease(workspace, task, effect.new_holder)
    if effect.needs_baseline:
        home.make_folder(evidence_folder(workspace.runtime.task_folder(task.id)))
        task = evolve(task, baseline_digest=write_baseline(workspace, task.id))
    return task
