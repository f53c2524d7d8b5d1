"""The hold on a spec.md or plan.md that is not the approved one."""

from collections.abc import Iterator

from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.holds.hold import Hold
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.situation import Written
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.model.task import Task
from geness.model.wording import phrase


def contract_change_reasons(task: Task, written: Written) -> Iterator[Reason]:
    yield from written.contract_problems
    receipt = task.contract_receipt
    if not (written.contract and receipt and task.is_approved):
        return
    if receipt.profile != PROFILE:
        message = phrase("It was approved under the digest profile {profile}. Upgrade Geness.", profile=receipt.profile)
        yield Reason(Code.FORMAT_TOO_NEW, "spec.md", message)
    elif contract_digest(written.contract) != receipt.digest:
        message = phrase(
            "The contract is not the approved one. Restore it, or run `geness contract` to ask for approval."
        )
        yield Reason(Code.CONTRACT_CHANGED, "spec.md", message)


def plan_change_reasons(task: Task, written: Written) -> Iterator[Reason]:
    if task.state not in {*lifecycle.PLANNED, State.BLOCKED}:
        return
    yield from written.plan_problems
    if written.plan and plan_digest(written.plan, task.contract) != task.digests[1]:
        message = phrase("The plan is not the approved one. Restore it, or run `geness plan` to have it approved.")
        yield Reason(Code.PLAN_CHANGED, "plan.md", message)


def document_reasons(task: Task, written: Written) -> Iterator[Reason]:
    yield from contract_change_reasons(task, written)
    yield from plan_change_reasons(task, written)


DOCUMENTS = Hold(
    (
        Code.CONTRACT_CHANGED,
        Code.PLAN_CHANGED,
        Code.DOCUMENT_MISSING,
        Code.DOCUMENTS_STASHED,
        Code.TASK_ELSEWHERE,
        Code.GIT_BUSY,
    ),
    lambda situation: document_reasons(situation.task, situation.written),
    advice=None,
    precedes_work=True,
    worker_can_mend=False,
)
