"""Everything that the rules may look at, taken at one moment."""

from functools import cached_property

from attrs import evolve

from geness.model.boundary.tree import Work
from geness.model.checks.evidence import Evidence, Present, Standing, Verdict, standings
from geness.model.checks.proof import Proof, needs_proof
from geness.model.lease import Lease
from geness.model.request import Request
from geness.model.result import Reason
from geness.model.shortcuts.signs import Signs
from geness.model.spec.contract import Contract, Criterion
from geness.model.spec.digest import contract_digest, plan_digest
from geness.model.spec.ledger import Entry
from geness.model.spec.plan import Plan
from geness.model.task import Task
from geness.model.testguard.changes import Change, Comparison, Rewrite, unagreed, vanishing
from geness.model.values import frozen


@frozen
class Written:
    """spec.md and plan.md as they are now. One that cannot be read is None, with the reasons."""

    contract: Contract | None
    plan: Plan | None
    contract_problems: tuple[Reason, ...] = ()
    plan_problems: tuple[Reason, ...] = ()
    # Where git has put them out of reach: what to do about it.
    way_back: str | None = None

    def governing(self, task: Task) -> Contract:
        """Returns the contract whose scope applies: the approved one, and until then the draft."""
        return task.contract if task.is_approved or self.contract is None else self.contract


@frozen
class Situation:
    task: Task
    caller: str
    lease: Lease
    ledger: tuple[Entry, ...]
    written: Written
    work: Work
    evidence: tuple[Evidence, ...]
    present: Present
    requests: tuple[Request, ...]
    # Why the task cannot go on: its baseline or its evidence is gone from the home.
    lost: tuple[Reason, ...] = ()
    tests: Comparison = Comparison()
    # Whether the profile gives the work to another host than the caller's.
    is_for_a_worker: bool = False
    # Empty until this tree is verified, since the search parses every changed file.
    signs: Signs = Signs()
    # While a completed task is renewed: the files that changed in more than layout, each with how.
    beyond_layout: tuple[tuple[str, str], ...] = ()

    @property
    def contract(self) -> Contract:
        return self.written.governing(self.task)

    @property
    def verified_task(self) -> Task:
        """The task, with this tree as the one that was last verified."""
        work = self.work
        return evolve(
            self.task,
            verified_tree=work.tree,
            verified_changes=dict(work.changes),
            verified_before=work.before,
            verified_signs=self.signs,
        )

    def missing_artifacts(self, criterion: Criterion) -> list[str]:
        return [path for path in criterion.artifacts if path not in (self.present.artifacts or {})]

    @cached_property
    def written_digests(self) -> tuple[str, str]:
        contract, plan = self.written.contract, self.written.plan
        return contract_digest(contract) if contract else "", plan_digest(plan, contract) if plan and contract else ""

    @cached_property
    def needless(self) -> list[Criterion]:
        """The criteria whose `paths` the work has not changed. They have no standing, and hold nothing."""
        return self.task.needless_of(self.contract, self.work.changes)

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        criteria = [item for item in self.contract.acceptance_criteria if item not in self.needless]
        return tuple(standings(criteria, self.evidence, self.present))

    @cached_property
    def changed_tests(self) -> list[Change]:
        """The changes to existing tests that the user has not agreed to, and that were not shown to hide nothing."""
        gone = dict.fromkeys(name for item in self.standings if item.evidence for name in item.evidence.vanished)
        unlisted = (item.criterion.id for item in self.standings if item.evidence and item.evidence.has_lost_list)
        changes = [*self.tests.changes, *map(vanishing, gone), *(Change(name, "", "unlisted", "") for name in unlisted)]
        settled = self.task.adopted_tests | (self.task.rewrites_on(self.work.tree) or {})
        return unagreed(changes, self.task.contract.execution.test_changes, settled)

    @cached_property
    def rewrites(self) -> list[Change]:
        """Those of `changed_tests` that look like rewrites."""
        return [change for change in self.changed_tests if isinstance(change, Rewrite)]

    @property
    def untried_rewrites(self) -> list[Change]:
        return self.rewrites if self.task.rewrites_on(self.work.tree) is None else []

    def proof_of(self, criterion: Criterion) -> Proof | None:
        return self.task.proof_of(criterion.id, self.work.tree)

    @cached_property
    def unproven(self) -> dict[str, Proof | None]:
        """The criteria whose checks pass and were never seen to fail.

        Each has a `Proof` that says why, or None where Geness has yet to try.
        """
        passed = (item for item in self.standings if item.method == "mechanical" and item.verdict is Verdict.PASS)
        proofs = {item.criterion.id: self.proof_of(item.criterion) for item in passed if needs_proof(item.criterion)}
        return {
            name: proof
            for name, proof in proofs.items()
            if proof is None or not (proof.evidence_id or self.task.is_waived(proof))
        }

    @property
    def has_passed_its_checks(self) -> bool:
        return not any(item.method == "mechanical" and item.holds_completion for item in self.standings)

    @property
    def awaits_guarantees(self) -> bool:
        """Whether the guarantees of earlier tasks are due to be checked on this tree.

        They are checked once the task's own checks pass, since until then the work has to change anyway.
        """
        return self.task.findings_on(self.work.tree) is None and self.has_passed_its_checks

    @cached_property
    def broken_guarantees(self) -> list[str]:
        """The ids of the guarantees that this tree breaks, and that the user has not given up."""
        broken = (item for item in self.task.findings_on(self.work.tree) or () if item.fate == "broken")
        names = dict.fromkeys(name for item in broken for name in item.guarantees)
        return [name for name in names if name not in self.task.given_up]

    @property
    def waivable(self) -> list[Proof]:
        return [proof for proof in self.unproven.values() if proof]
