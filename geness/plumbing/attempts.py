"""An attempt: the checks that one `verify` runs, and what their failure costs."""

from collections.abc import Collection, Sequence

from attrs import evolve

from geness.model.codes import Code
from geness.model.contract import Contract, Criterion
from geness.model.evidence import PASSES_AFTER_FAILURE, Evidence, Standing, Verdict
from geness.model.gates import block_reasons, flaky
from geness.model.lifecycle import State
from geness.model.output import fingerprint_of
from geness.model.recovery import Attempt, Blocker, blocker_after
from geness.model.result import Reason, Result, refusal
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.wording import listed, suggestion
from geness.plumbing.changes import change_state, record
from geness.plumbing.clock import timestamp
from geness.plumbing.evidence import run_and_record
from geness.plumbing.learning import learn_from_attempts
from geness.plumbing.observe import observe
from geness.plumbing.proof import write_proofs
from geness.plumbing.requests import ask_user
from geness.plumbing.workspace import Workspace


def criteria_named(contract: Contract, names: Sequence[str]) -> list[Criterion]:
    by_id = {criterion.id: criterion for criterion in contract.acceptance_criteria}
    for name in names:
        if name not in by_id:
            raise refusal(Code.INVALID_INPUT, name, f"The contract has no criterion {name}. {suggestion(name, by_id)}")
    return [by_id[name] for name in dict.fromkeys(names)]


def open_successor(workspace: Workspace, task: Task) -> Task:
    if not task.awaits_successor:
        return task
    return change_state(workspace, task, State.RUNNING, f"Attempt {len(task.attempts) + 1} began.")


def make_attempt(workspace: Workspace, criteria: Sequence[Criterion]) -> Result[None]:
    """Runs the criteria's checks. Its reasons are a block, and its notices the checks that passed and then failed."""
    task = workspace.task()
    if criteria:
        task = open_successor(workspace, task)
    if task.state is State.RUNNING:
        finished = task.steps if task.plan.is_derived else task.finished_steps
        change_state(workspace, evolve(task, finished_steps=finished), State.VERIFYING, "Verification began.")
    runs = [_run_until_settled(workspace, criterion) for criterion in criteria]
    with workspace.transaction():
        blocker = _conclude(workspace, observe(workspace), [run[-1] for run in runs if run])
        learn_from_attempts(workspace, observe(workspace))
    relapses = tuple(flaky(run[0].criterion) for run in runs if len({item.verdict for item in run}) > 1)
    return Result(None, ask_to_unblock(workspace) if blocker else (), relapses)


def write_block(workspace: Workspace, task: Task, blocker: Blocker) -> None:
    change_state(
        workspace,
        evolve(task, blocker=blocker),
        State.BLOCKED,
        f"Blocked ({blocker.category}): {blocker.note}",
    )


def ask_to_unblock(workspace: Workspace) -> tuple[Reason, ...]:
    return (*block_reasons(workspace.task()), ask_user(workspace, "unblock"))


def mechanical_standing(situation: Situation, name: str) -> Standing:
    return next(item for item in situation.standings if (item.criterion.id, item.method) == (name, "mechanical"))


def _run_until_settled(workspace: Workspace, criterion: Criterion) -> list[Evidence]:
    """A pass after a failure on the same tree is run again, until it fails or has passed often enough."""
    runs: list[Evidence] = []
    while criterion.mechanical and len(runs) < PASSES_AFTER_FAILURE:
        runs.append(run_and_record(workspace, criterion, criterion.mechanical, "verify"))
        standing = mechanical_standing(observe(workspace), criterion.id)
        if not (standing.flaky and standing.verdict is Verdict.NOT_RUN):
            break
    return runs


def _conclude(workspace: Workspace, situation: Situation, results: Sequence[Evidence]) -> Blocker | None:
    task, work = situation.task, situation.work
    verified = evolve(task, verified_tree=work.tree, verified_changes=dict(work.changes))
    attempt = _attempt(situation, results)
    if attempt is None:
        if verified != task:
            record(workspace, verified, "tree", "The tree was compared with the evidence.")
        return None
    outcome = f"failed {listed(attempt.failed)}" if attempt.failed else "passed"
    task = record(
        workspace,
        evolve(verified, attempts=(*task.attempts, attempt)),
        "attempt",
        f"Attempt {attempt.number} {outcome}.",
    )
    blocker = blocker_after(task.counted_attempts, task.contract.execution.retry.max_successors)
    if blocker:
        write_block(workspace, task, blocker)
    return blocker


def _attempt(situation: Situation, results: Sequence[Evidence]) -> Attempt | None:
    """None where no required check failed, but not all of them have passed either."""
    task = situation.task
    checks = [item for item in situation.standings if item.method == "mechanical" and item.criterion.required]
    required = {item.criterion.id for item in checks}
    unproven = {item.criterion.id for item in checks if item.verdict is not Verdict.PASS}
    ran = [evidence for evidence in results if evidence.criterion in required]
    failures = [evidence for evidence in ran if evidence.verdict is not Verdict.PASS]
    if not ran or (unproven and not failures):
        return None
    # Leaving a failed check out of the run does not make it progress.
    still_failed: Collection[str] = unproven.intersection(task.attempts[-1].failed) if task.attempts else ()
    return Attempt(
        number=len(task.attempts) + 1,
        tree=situation.work.tree,
        at=timestamp(),
        failed=tuple(sorted({*still_failed, *(evidence.criterion for evidence in failures)})),
        fingerprint=fingerprint_of(sorted(f"{e.criterion} {e.fingerprint}" for e in failures)) if failures else "",
        evidence_ids=tuple(evidence.id for evidence in failures or ran),
    )
