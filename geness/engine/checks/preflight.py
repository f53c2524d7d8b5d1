"""Preflight: whether work can begin, and how each check behaves before it does."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve

from geness.engine.checks.known_failures import stored_id
from geness.engine.checks.runs import Finished, record_in_tree, run_for, run_on_baseline
from geness.engine.checks.shared_runs import SharedRuns
from geness.engine.task.changes import change_state
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import IN_SCRATCH_COPIES, Evidence, Verdict
from geness.model.checks.tolerance import before_work
from geness.model.codes import Code
from geness.model.holds.away import busy_reason
from geness.model.holds.strays import scope_reasons
from geness.model.lifecycle import State
from geness.model.memory.paths import touch_scope
from geness.model.result import Reason, Result
from geness.model.situation import Situation
from geness.model.spec.contract import Mechanical
from geness.model.spec.digest import digest_of, projection
from geness.model.wording import listed


def preflight(workspace: Workspace) -> Result[None]:
    situation = observe(workspace)
    if situation.task.state is State.SPEC_APPROVED:
        change_state(workspace, situation.task, State.PREFLIGHT, "Preflight began.")
    strays = tuple(scope_reasons(situation))
    if operation := workspace.repository.operation_under_way():
        return Result(None, (busy_reason(operation),))
    if strays:
        return Result(None, strays)
    # After an amended contract, only the commands that are new have anything to tell.
    tried = {(evidence.criterion, evidence.command) for evidence in situation.evidence}
    notices: list[Reason] = []
    shared = SharedRuns(workspace.root, situation.contract.acceptance_criteria)
    on_this_tree = {item.check_digest: item for item in situation.evidence if _stands_for_preflight(item, situation)}
    for criterion in situation.contract.acceptance_criteria:
        check = criterion.check
        if criterion.paths and not touch_scope(criterion.paths, situation.contract.execution):
            continue
        if check and check.preflight and (criterion.id, workspace.portable(check.command)) not in tried:
            earlier = on_this_tree.get(digest_of(projection(check)))
            if earlier and not criterion.artifacts and (earlier.verdict is Verdict.PASS or not check.regression):
                notices += _notices(
                    check, evolve(earlier, criterion=criterion.id), has_work=bool(situation.work.changes)
                )
                continue
            finished = run_for(workspace, criterion, check, "preflight", shared)
            evidence = record_in_tree(workspace, finished, "preflight")
            if check.regression and evidence.verdict is Verdict.FAIL and not situation.work.changes:
                notices.append(_fails_before_work(workspace, finished, evidence))
            notices += _notices(check, evidence, has_work=bool(situation.work.changes))
    return Result(None, notices=tuple(notices))


def _stands_for_preflight(evidence: Evidence, situation: Situation) -> bool:
    """Whether an earlier run can stand in for preflight: it passed or failed on this same tree.

    A check that could not run is tried again, since the machine may have changed.
    """
    is_here = evidence.tree == situation.work.tree and evidence.purpose not in IN_SCRATCH_COPIES
    return is_here and evidence.verdict in (Verdict.PASS, Verdict.FAIL)


def _fails_before_work(workspace: Workspace, finished: Finished, evidence: Evidence) -> Reason:
    run, check = finished.run, finished.check
    # The amendment has to cover the runners that the first failure kept from starting too.
    if run.results.failures and not run.baseline:
        run = run_on_baseline(workspace, finished.criterion, check).run
    advice = before_work(check, run.exit_status, run.results, partial(stored_id, workspace))
    shown = f"`geness show {evidence.id}` has the output."
    message = f"It should pass before the work, and does not. {evidence.detail} {advice} {shown}\n{evidence.excerpt}"
    return Reason(Code.FAILS_BEFORE_WORK, evidence.criterion, message.rstrip())


def _notices(check: Mechanical, evidence: Evidence, *, has_work: bool) -> Iterator[Reason]:
    name = evidence.criterion
    if evidence.written:
        message = f"Its check wrote {listed(evidence.written)}. List that in `generated`, or write it elsewhere."
        yield Reason(Code.CHECK_WRITES_FILES, name, message)
    if evidence.verdict is Verdict.INDETERMINATE and evidence.cause != "tree_changed":
        message = f"{evidence.detail} If the work will add what it runs, all is well."
        yield Reason(Code.CHECK_CANNOT_RUN, name, message)
    if evidence.verdict is Verdict.PASS and not (check.regression or has_work):
        message = (
            "It passes before any work, so the work must add a test that it runs. "
            "If it is only meant to keep passing, mark it `regression = true`."
        )
        yield Reason(Code.PASSES_BEFORE_WORK, name, message)
