"""An attempt: the checks that one `verify` runs, and what their failure costs."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import evolve

from geness.engine.agents.verifier import observe_criterion
from geness.engine.approvals.requests import ask_user
from geness.engine.checks.proof import write_proofs
from geness.engine.checks.rewrites import write_rewrites
from geness.engine.checks.rig import Bench
from geness.engine.checks.runs import record_in_tree, run_for
from geness.engine.checks.shared_runs import SharedRuns
from geness.engine.checks.strength import write_strength
from geness.engine.memory.learning import learn_from_attempts
from geness.engine.task.changes import change_state, record
from geness.engine.task.observe import observe
from geness.engine.task.transitions import open_successor
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.checks.attempts import attempt_of, with_broken_guarantees
from geness.model.checks.evidence import PASSES_AFTER_FAILURE, Evidence, Method, Standing, Verdict, needs_more_passes
from geness.model.checks.recovery import Attempt, Blocker
from geness.model.codes import Code
from geness.model.holds.criteria import flaky
from geness.model.holds.gates import block_reasons, is_premature
from geness.model.lifecycle import State
from geness.model.result import Reason, Refusal, Result, refusal
from geness.model.runners.results import Results
from geness.model.situation import Situation
from geness.model.spec.contract import Contract, Criterion
from geness.model.task import Task
from geness.model.wording import listed, phrase, suggestion


def criteria_named(contract: Contract, names: Sequence[str]) -> list[Criterion]:
    by_id = {criterion.id: criterion for criterion in contract.acceptance_criteria}
    for name in names:
        if name not in by_id:
            raise refusal(
                Code.INVALID_INPUT,
                name,
                phrase("The contract has no criterion {name}. {own_hint}", name=name, own_hint=suggestion(name, by_id)),
            )
    return [by_id[name] for name in dict.fromkeys(names)]


def make_attempt(
    workspace: Workspace, criteria: Sequence[Criterion], to_observe: Sequence[Criterion] = ()
) -> Result[None]:
    """Runs the checks, and then the verifiers if there is nothing left to mend.

    The result's reasons report a block or a host's outage. Its notices include the checks that passed and then failed.
    """
    task = workspace.task()
    if criteria or to_observe:
        task = open_successor(workspace, task)
    if task.state is State.RUNNING:
        finished = task.steps if task.plan.is_derived else task.finished_steps
        change_state(workspace, evolve(task, finished_steps=finished), State.VERIFYING, "Verification began.")
    just_run: dict[str, Results] = {}
    run_check = partial(_run_check, workspace, SharedRuns(workspace.root, criteria), just_run)
    runs = [_until_settled(workspace, item, "mechanical", partial(run_check, item)) for item in criteria]
    has_findings = _check_guarantees(workspace, just_run)
    with Bench() as bench:
        write_proofs(workspace, [criterion.id for criterion in criteria], bench)
        write_strength(workspace, bench)
        write_rewrites(workspace, bench, again=bool(criteria))
    observed, outages = _observe_all(workspace, to_observe)
    results = [run[-1] for run in (*runs, *observed)]
    with workspace.transaction():
        blocker = _conclude(
            workspace, observe(workspace), results, is_cut_short=bool(outages), has_findings=has_findings
        )
        learn_from_attempts(workspace, observe(workspace))
    relapses = tuple(flaky(run[0].criterion) for run in (*runs, *observed) if len({item.verdict for item in run}) > 1)
    return Result(None, (*outages, *(ask_to_unblock(workspace) if blocker else ())), relapses)


def write_block(workspace: Workspace, task: Task, blocker: Blocker) -> None:
    change_state(
        workspace,
        evolve(task, blocker=blocker),
        State.BLOCKED,
        phrase("Blocked ({category}): {own_note}", category=blocker.category, own_note=blocker.note),
    )


def ask_to_unblock(workspace: Workspace) -> tuple[Reason, ...]:
    return (*block_reasons(workspace.task()), ask_user(workspace, "unblock"))


def standing_of(situation: Situation, name: str, method: Method = "mechanical") -> Standing:
    return next(item for item in situation.standings if (item.criterion.id, item.method) == (name, method))


def _run_check(
    workspace: Workspace, shared: SharedRuns, just_run: dict[str, Results], criterion: Criterion
) -> Evidence:
    assert criterion.check
    finished = run_for(workspace, criterion, criterion.check, "verify", shared)
    just_run[criterion.id] = finished.run.results
    return record_in_tree(workspace, finished, "verify")


def _check_guarantees(workspace: Workspace, just_run: dict[str, Results]) -> bool:
    """Checks the task's guarantees if they are due and its own checks have passed. Returns whether it checked them."""
    if not workspace.task().keeping.count:
        return False
    situation = observe(workspace)
    is_due = just_run or situation.awaits_guarantees or situation.broken_guarantees
    if not (is_due and situation.has_passed_its_checks):
        return False
    from geness.engine.checks.guarantees import write_findings

    write_findings(workspace, just_run)
    return True


def _observe_all(workspace: Workspace, criteria: Sequence[Criterion]) -> tuple[list[list[Evidence]], Sequence[Reason]]:
    runs: list[list[Evidence]] = []
    for criterion in criteria:
        situation = observe(workspace)
        # No model is paid to look at work that has to change anyway.
        has_failed = any(run[-1].verdict is not Verdict.PASS for run in runs) and criterion.required
        if has_failed or is_premature(situation, criterion, is_named=False) or situation.missing_artifacts(criterion):
            continue
        try:
            runs.append(
                _until_settled(workspace, criterion, "observed", partial(observe_criterion, workspace, criterion))
            )
        except Refusal as refused:
            if any(reason.code is not Code.HOST_UNAVAILABLE for reason in refused.result.reasons):
                raise
            return runs, refused.result.reasons
    return runs, ()


def _until_settled(
    workspace: Workspace, criterion: Criterion, method: Method, run: Callable[[], Evidence]
) -> list[Evidence]:
    """Runs a check or a verifier until its verdict is settled, and returns the evidence of each run.

    A pass that follows a failure on the same tree is repeated, until it fails or has passed often enough.
    """
    runs: list[Evidence] = []
    while len(runs) < PASSES_AFTER_FAILURE:
        runs.append(run())
        history = workspace.runtime.evidence_of(workspace.task().id, criterion.id)
        if not needs_more_passes([item for item in history if item.method == method]):
            break
    return runs


def _conclude(
    workspace: Workspace, situation: Situation, results: Sequence[Evidence], *, is_cut_short: bool, has_findings: bool
) -> Blocker | None:
    task, verified = situation.task, situation.verified_task
    attempt = attempt_of(
        results,
        situation.standings,
        task.attempts,
        tree=verified.verified_tree,
        at=timestamp(),
        was_cut_short=is_cut_short,
    )
    if has_findings and (attempt or situation.broken_guarantees or not (results or is_cut_short)):
        named = {item.evidence_id for item in task.findings if item.fate == "broken"}
        attempt = with_broken_guarantees(
            attempt or Attempt(len(task.attempts) + 1, verified.verified_tree, timestamp()),
            situation.broken_guarantees,
            [item for item in situation.evidence if item.id in named],
        )
    if attempt is None:
        if verified != task:
            record(workspace, verified, "tree", "The tree was compared with the evidence.")
        return None
    task = record(
        workspace,
        evolve(verified, attempts=(*task.attempts, attempt)),
        "attempt",
        phrase("Attempt {number} failed {name_list}.", number=attempt.number, name_list=listed(attempt.failed))
        if attempt.failed
        else phrase("Attempt {number} passed.", number=attempt.number),
    )
    if blocker := task.blocker_due:
        write_block(workspace, task, blocker)
    return blocker
