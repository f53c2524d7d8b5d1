"""A branch's tasks as their committed documents tell of them, and what an audit finds."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from geness.model import lifecycle
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.record import Record, RecordedFile, RecordedRevision
from geness.model.result import Reason
from geness.model.scope import TASKS_FOLDER
from geness.model.spec.contract import Contract, Criterion
from geness.model.spec.contract_gate import contract_reasons
from geness.model.spec.digest import PROFILE, contract_digest, plan_digest
from geness.model.spec.plan import Plan
from geness.model.spec.receipt import Receipt
from geness.model.strength.outcome import Strength
from geness.model.task import revision_in_words


@frozen
class CommittedTask:
    name: str
    record: Record
    contract: Contract = Contract()
    plan: Plan = Plan()
    contract_receipt: Receipt | None = None
    plan_receipt: Receipt | None = None

    @property
    def folder(self) -> str:
        return f"{TASKS_FOLDER}/{self.name}"

    @property
    def slug(self) -> str:
        return self.name.rpartition("--")[0]

    @property
    def is_completed(self) -> bool:
        return self.record.state == State.COMPLETED

    @property
    def counts(self) -> bool:
        """Whether the audit checks this task.

        One that is cancelled, paused or not approved is not checked, and so it accounts for no change.
        """
        return self.is_completed or self.record.state in lifecycle.APPROVED

    @property
    def verified(self) -> dict[str, RecordedFile]:
        return {file.path: file for file in self.record.files if file.why == "verified"}

    def subject(self, criterion: Criterion) -> str:
        return f"{self.name} {criterion.id}"


@frozen
class AuditedCriterion:
    id: str
    outcome: str
    required: bool
    command: str | None
    verdict: Verdict
    # Whether it was seen to fail on the base's code. None where that was not tried.
    fails_on_base: bool | None = None
    # The known failures that it passed with. Each was seen to fail on the base.
    tolerated: tuple[str, ...] = ()


@frozen
class AuditedTask:
    id: str
    slug: str
    dir: str
    state: str
    goal: str
    allowed_scope: tuple[str, ...]
    forbidden_scope: tuple[str, ...]
    criteria: tuple[AuditedCriterion, ...]
    # How many wrong versions of the changed lines were tried, and how many of them the task's tests caught.
    wrong_versions: int = 0
    caught: int = 0
    revisions: tuple[RecordedRevision, ...] = ()


@frozen
class AuditedGuarantee:
    """A guarantee of the base that the branch's changes reach, and what became of it."""

    id: str
    outcome: str
    # "kept", "broken", "excused" where it fails on the base too, "unchecked", or how the branch ends it.
    status: str


@frozen
class Audit:
    base: str
    fork: str
    head: str
    audited: tuple[AuditedTask, ...] = ()
    changed: tuple[str, ...] = ()
    violations: tuple[str, ...] = ()
    guarantees: tuple[AuditedGuarantee, ...] = ()


@frozen
class Findings:
    reasons: tuple[Reason, ...] = ()
    notices: tuple[Reason, ...] = ()


def of_newer_rules(task: CommittedTask, reasons: Iterable[Reason]) -> Findings:
    """Returns what rules that came after 0.1.0 found in a task: holds, or notices if that release completed it."""
    if not task.record.follows_first_rules:
        return Findings(tuple(reasons))
    excuse = f"Geness 0.1.0 completed {task.slug}, says run.md, so this does not hold."
    told = (Reason(Code.TO_VOUCH_FOR, reason.subject, f"{excuse} {reason.message}") for reason in reasons)
    return Findings(notices=tuple(told))


def audited_task(
    task: CommittedTask, criteria: Sequence[AuditedCriterion], strength: Strength | None = None
) -> AuditedTask:
    strength = strength or Strength()
    goal, execution = task.contract.goal, task.contract.execution
    return AuditedTask(
        task.record.task,
        task.slug,
        task.folder,
        task.record.state,
        goal,
        execution.allowed_scope,
        execution.forbidden_scope,
        tuple(criteria),
        strength.tried,
        strength.caught,
        task.record.revisions,
    )


def task_reasons(task: CommittedTask) -> Iterator[Reason]:
    if not task.is_completed:
        message = f"The task is {task.record.state}. Take it to `geness done`, and commit its folder again."
        yield Reason(Code.WRONG_STATE, task.name, message)
    yield from _digest_reasons(task)
    # The ledger is not in a clone, so what cites it is left out.
    criteria = tuple(evolve(item, source_refs=()) for item in task.contract.acceptance_criteria)
    for reason in contract_reasons(evolve(task.contract, decisions=(), acceptance_criteria=criteria), ()):
        yield evolve(reason, subject=f"{task.name} {reason.subject}")


def task_notices(task: CommittedTask) -> Iterator[Reason]:
    if receipt := task.contract_receipt:
        plan = f", and that the {task.plan_receipt.actor} approved the plan" if task.plan_receipt else ""
        message = (
            f"Its receipts say that the {receipt.actor} approved the contract {receipt.digest[:19]} "
            f"({receipt.channel}, {receipt.time}){plan}. A clone cannot show who wrote a receipt: "
            f"read `{task.folder}/spec.md`."
        )
        yield Reason(Code.TO_VOUCH_FOR, task.name, message)
    if revisions := task.record.revisions:
        told = " ".join(
            f"({number}) {revision_in_words(item.kind, item.note)}" for number, item in enumerate(revisions, 1)
        )
        yield Reason(
            Code.TO_VOUCH_FOR, f"{task.name} revisions", f"It was opened again after `done`, says run.md. {told}"
        )
    for criterion in task.contract.acceptance_criteria:
        if criterion.procedures:
            message = f"Someone has to observe this, so it was not checked here: {' '.join(criterion.procedures)}"
            yield Reason(Code.NOT_PROVEN, task.subject(criterion), message)


def _digest_reasons(task: CommittedTask) -> Iterator[Reason]:
    spec, plan = f"{task.folder}/spec.md", f"{task.folder}/plan.md"
    receipts = {spec: task.contract_receipt, plan: task.plan_receipt}
    for path, receipt in receipts.items():
        if receipt is None and (path == spec or task.is_completed):
            yield Reason(Code.TASK_DAMAGED, path, f"`{path}` has no receipt. `geness write-documents` restores it.")
        elif receipt and receipt.profile != PROFILE:
            message = f"It was approved under the digest profile {receipt.profile}. Upgrade Geness."
            yield Reason(Code.FORMAT_TOO_NEW, path, message)
            return
    digests = (contract_digest(task.contract), plan_digest(task.plan, task.contract))
    recorded = (task.record.contract, task.record.plan)
    codes = {"contract": Code.CONTRACT_CHANGED, "plan": Code.PLAN_CHANGED}
    for (what, code), (path, receipt), digest, known in zip(
        codes.items(), receipts.items(), digests, recorded, strict=True
    ):
        if receipt and {receipt.digest, known} != {digest}:
            witness = "its receipt" if receipt.digest != digest else "the run record"
            yield Reason(code, path, f"The {what} is not the one that {witness} names. Restore the approved {what}.")
            # The plan's digest covers the contract's, so it would only say the same again.
            return
