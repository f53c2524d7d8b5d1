"""A task as the runtime holds it. The runtime, not the documents, is the authority for all of this."""

import re
import unicodedata
from collections.abc import Collection
from itertools import chain
from typing import Literal

from attrs import Factory, asdict, evolve, fields

from geness.model import lifecycle
from geness.model.checks.keeping import Finding, Keeping, Move
from geness.model.checks.proof import Proof
from geness.model.checks.recovery import Attempt, Blocker, blocker_after
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Reason, require_none
from geness.model.scope import TASKS_FOLDER
from geness.model.shortcuts.signs import Signs
from geness.model.spec.contract import Contract, Criterion
from geness.model.spec.plan import Plan, Step
from geness.model.spec.receipt import Receipt
from geness.model.strength.outcome import Strength
from geness.model.values import frozen
from geness.model.wording import phrase

# Which rules judge a task's work. Release 0.1.0 had the first, and left no mark of them.
FIRST_RULES, RULES = 1, 2


@frozen
class Usage:
    """What one headless session took, as far as its host reported it."""

    role: str
    host: str
    seconds: float
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


@frozen
class Revision:
    """Work on a task after it was completed: what the user asked for, or a renewal after a change of layout."""

    kind: Literal["revise", "layout"]
    note: str
    # What the completion before it held for.
    earlier_contract: str
    earlier_tree: str
    # Empty while it is open.
    completed_at: str = ""


@frozen
class Completed:
    """The fields of a task as it was last completed. They come back if a revision is cancelled."""

    baseline_digest: str
    contract: Contract
    contract_receipt: Receipt | None
    plan: Plan
    plan_receipt: Receipt | None
    finished_steps: tuple[Step, ...]
    adopted: dict[str, str]
    others_work: dict[str, str]
    set_aside: tuple[str, ...]
    adopted_tests: dict[str, str]
    adopted_shortcuts: tuple[str, ...]
    verified_tree: str
    verified_changes: dict[str, str]
    verified_before: dict[str, str]
    verified_signs: Signs
    strength: Strength
    strength_basis: tuple[str, ...]
    rules: int
    keeping: Keeping = Keeping()
    findings: tuple[Finding, ...] = ()
    findings_tree: str = ""
    given_up: dict[str, str] = Factory(dict)
    rewrites: dict[str, str] = Factory(dict)
    rewrites_basis: tuple[str, ...] = ()


@frozen
class Task:
    id: str
    slug: str
    quick: bool
    created_at: str
    branch: str | None
    baseline_digest: str
    state: State = State.INITIALIZING
    revision: int = 0
    # The last state on the way from brief to done, which pausing or blocking leaves as it is.
    progress: State = State.INITIALIZING
    paused_from: State | None = None
    paused_at_event: int = 0
    # The agent's session that paused it, which stays guarded until the user's next message.
    paused_by: str | None = None

    # The project's standing defaults, as they were when the task began.
    defaults: Contract = Contract()

    # What was last approved. Each is empty until it has a receipt.
    contract: Contract = Contract()
    contract_receipt: Receipt | None = None
    plan: Plan = Plan()
    plan_receipt: Receipt | None = None
    # After `reopen`, even the same contract goes back to the user.
    approval_withdrawn: bool = False
    changed_before_approval: bool = False
    finished_steps: tuple[Step, ...] = ()

    attempts: tuple[Attempt, ...] = ()
    counted_from: int = 0
    blocker: Blocker | None = None

    # Changes that this task does not answer for: path to content, and path to the other task's slug.
    adopted: dict[str, str] = Factory(dict)
    others_work: dict[str, str] = Factory(dict)
    inherited: dict[str, str] = Factory(dict)
    set_aside: tuple[str, ...] = ()
    # What the user accepted: a sentence on each change to a test, by its key, and the subjects of missing proofs.
    adopted_tests: dict[str, str] = Factory(dict)
    waived: tuple[str, ...] = ()
    proofs: tuple[Proof, ...] = ()
    usage: tuple[Usage, ...] = ()
    is_reviewed: bool = False
    # The tree as the last `verify` or `done` saw it, and this task's changes in it.
    verified_tree: str = ""
    verified_changes: dict[str, str] = Factory(dict)
    # What each of those was before, by which a report finds both sides of a diff in git.
    verified_before: dict[str, str] = Factory(dict)
    # The file or test that each of `adopted_tests` is about, by the same keys.
    adopted_subjects: dict[str, str] = Factory(dict)
    # For the draft: the project's own commands when the task began, each with what it is for.
    own_commands: tuple[tuple[str, str], ...] = ()
    # For the card: each check's programs that were not on the PATH of the session that asked.
    missing_programs: tuple[tuple[str, str], ...] = ()
    # What the hosts' settings within the agent's reach said when the task began: a host, a kind of rule, its value.
    host_rules: tuple[tuple[str, str, str], ...] = ()
    # The user lets its checks run unconfined where nothing can confine them.
    may_run_unconfined: bool = False
    # Those of the release that completed it, or until then of the one that began it.
    rules: int = FIRST_RULES
    # The signs of a shortcut in the tree that was last verified, and the keys of those that the user accepted.
    verified_signs: Signs = Signs()
    adopted_shortcuts: tuple[str, ...] = ()
    # How the wrong versions fared, and the tree and the contract's digest that they were tried on.
    strength: Strength = Strength()
    strength_basis: tuple[str, ...] = ()
    # When it was first completed. Empty until then, and where 0.1.0 completed it.
    completed_at: str = ""
    revisions: tuple[Revision, ...] = ()
    # Set while the last of them is open.
    as_completed: Completed | None = None
    # The guarantees of earlier tasks: as they were approved with the contract, and as its waiting card shows them.
    keeping: Keeping = Keeping()
    offered: Keeping = Keeping()
    # How they fared, and on which tree.
    findings: tuple[Finding, ...] = ()
    findings_tree: str = ""
    # The outcome of each one that the user gave up after a hold.
    given_up: dict[str, str] = Factory(dict)
    # For the guarantees of others and its own: where it moved tests, and by file, those that it added.
    moves: tuple[Move, ...] = ()
    added_tests: dict[str, tuple[str, ...]] = Factory(dict)
    # A sentence on each rewritten test whose old version passed, by its key, and the tree and the contract's digest.
    rewrites: dict[str, str] = Factory(dict)
    rewrites_basis: tuple[str, ...] = ()

    @property
    def has_short_record(self) -> bool:
        """Whether the task's documents leave out all that went as usual, as a quick task's do once it is completed."""
        return self.quick and self.state is State.COMPLETED and bool(self.completed_at)

    @property
    def open_revision(self) -> Revision | None:
        return self.revisions[-1] if self.as_completed else None

    @property
    def is_renewing(self) -> bool:
        """Whether it is open again without the user's word, and so may differ from its completion only in layout."""
        revision = self.open_revision
        return revision is not None and (revision.kind, revision.earlier_contract) == ("layout", self.digests[0])

    @property
    def folder(self) -> str:
        return f"{TASKS_FOLDER}/{self.slug}--{self.id}"

    @property
    def headline(self) -> str:
        """The line of run.md by which a later command knows that the projections are current."""
        return f"Task `{self.id}` is **{self.state}**, at revision {self.revision}."

    @property
    def stage(self) -> str:
        return lifecycle.STAGE_OF[self.progress]

    @property
    def is_approved(self) -> bool:
        return (self.paused_from or self.state) in lifecycle.APPROVED or self.state is State.COMPLETED

    @property
    def digests(self) -> tuple[str, str]:
        contract, plan = self.contract_receipt, self.plan_receipt
        return contract.digest if contract else "", plan.digest if plan else ""

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.plan.steps_for(self.contract) if self.plan_receipt else ()

    @property
    def open_steps(self) -> tuple[Step, ...]:
        finished = set(self.finished_steps)
        return tuple(step for step in self.steps if step not in finished)

    @property
    def ready_steps(self) -> tuple[Step, ...]:
        waiting = {step.id for step in self.open_steps}
        return tuple(step for step in self.open_steps if waiting.isdisjoint(step.depends_on))

    @property
    def counted_attempts(self) -> tuple[Attempt, ...]:
        return self.attempts[self.counted_from :]

    @property
    def awaits_successor(self) -> bool:
        return self.state is State.VERIFYING and any(attempt.failed for attempt in self.counted_attempts[-1:])

    @property
    def blocker_due(self) -> Blocker | None:
        """The block that the newest attempt causes, if any."""
        return blocker_after(self.counted_attempts, self.contract.execution.retry.max_successors)

    def needless_of(self, contract: Contract, changes: Collection[str]) -> list[Criterion]:
        """Returns the criteria that do not apply to these changes, nor to those that the user adopted."""
        return [item for item in contract.acceptance_criteria if not item.applies_to(chain(changes, self.adopted))]

    def keeps_approval_for(self, contract_digest: str) -> bool:
        """Whether that contract needs no card: the user approved it, and nothing since calls for their word."""
        return contract_digest == self.digests[0] and not (self.approval_withdrawn or self.blocker)

    def proof_of(self, criterion: str, tree: str) -> Proof | None:
        wanted = (criterion, tree, self.digests[0])
        return next((item for item in self.proofs if (item.criterion, item.tree, item.contract_digest) == wanted), None)

    def strength_on(self, tree: str) -> Strength | None:
        return self.strength if self.strength_basis == (tree, self.digests[0]) else None

    def rewrites_on(self, tree: str) -> dict[str, str] | None:
        """Returns the rewritten tests whose old versions passed on that tree, or None if none was tried on it."""
        return self.rewrites if self.rewrites_basis == (tree, self.digests[0]) else None

    def findings_on(self, tree: str) -> tuple[Finding, ...] | None:
        """Returns how the guarantees fared on that tree, or None if they were not checked on it."""
        return self.findings if self.findings_tree == tree or not self.keeping.count else None

    def is_waived(self, proof: Proof | None) -> bool:
        return proof is not None and not proof.evidence_id and proof.subject in self.waived

    def moved_to(self, target: State, *, by_user: bool = False) -> "Task":
        if not lifecycle.allows(self.state, target, by_user=by_user, paused_from=self.paused_from):
            require_none([wrong_state(self, phrase("it cannot become {own_state}", own_state=target))])
        return evolve(
            self,
            state=target,
            progress=target if target in lifecycle.STAGE_OF else self.progress,
            paused_by=self.paused_by if target is State.PAUSED else None,
            paused_from=self.state if target is State.PAUSED else None,
            rules=RULES if target is State.COMPLETED else self.rules,
        )

    def with_revision(self, kind: Literal["revise", "layout"], note: str = "") -> "Task":
        """Returns the task with an open revision. That takes the place of a renewal that is open."""
        if opened := self.open_revision:
            return evolve(self, revisions=(*self.revisions[:-1], evolve(opened, kind=kind, note=note)))
        kept = Completed(**{field.name: getattr(self, field.name) for field in fields(Completed)})
        revision = Revision(kind, note, self.digests[0], self.verified_tree)
        return evolve(self.with_counts_restarted(), revisions=(*self.revisions, revision), as_completed=kept)

    def with_revision_closed(self, time: str) -> "Task":
        if (opened := self.open_revision) is None:
            return self
        # An amended contract makes a renewal more than that.
        closed = evolve(opened, kind="layout" if self.is_renewing else "revise", completed_at=time)
        return evolve(self, revisions=(*self.revisions[:-1], closed), as_completed=None)

    def without_revision(self) -> "Task":
        """Returns the task as it was last completed, without its open revision."""
        assert self.as_completed
        restored = evolve(self, **asdict(self.as_completed, recurse=False))
        return evolve(
            restored.with_counts_restarted(),
            state=State.COMPLETED,
            progress=State.COMPLETED,
            paused_from=None,
            paused_by=None,
            approval_withdrawn=False,
            revisions=self.revisions[:-1],
            as_completed=None,
        )

    def with_counts_restarted(self) -> "Task":
        return evolve(self, blocker=None, counted_from=len(self.attempts))


@frozen
class Event:
    """A line of a task's history. Each one that raised the revision is a checkpoint."""

    revision: int
    at: str
    state: State
    kind: str
    summary: str


def revision_in_words(kind: str, note: str) -> str:
    if kind == "layout":
        return phrase("Only the layout, or the work of others, had changed, and the checks ran again.")
    if not note:
        return phrase("The user approved a revision: an amended contract.")
    return phrase("The user approved a revision: {note}.", note=note.rstrip("."))


def revision_in(run_document: bytes) -> int:
    """Returns the change counter in the `Task.headline` of a run.md, or 0 if it has none."""
    found = re.search(rb"^Task `\w+` is \*\*\w+\*\*, at revision (\d{1,9})\.", run_document, re.MULTILINE)
    return int(found[1]) if found else 0


def wrong_state(task: Task, consequence: str) -> Reason:
    return Reason(
        Code.WRONG_STATE,
        task.state,
        phrase("The task is {own_state}, so {own_consequence}.", own_state=task.state, own_consequence=consequence),
    )


def slug_of(request: str) -> str:
    slug = ""
    for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", request[:400]).casefold().replace("'", "")):
        if slug and len(slug) + len(word) >= 40:
            break
        slug = f"{slug}-{word}" if slug else word[:40]
    return slug or "task"
