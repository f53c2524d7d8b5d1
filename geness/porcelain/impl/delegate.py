"""`impl --delegate`: a headless worker does the work, once or until the task can go no further by itself."""

from collections.abc import Callable

from attrs import evolve

from geness.engine.agents.worker import run_worker
from geness.engine.task.observe import observe
from geness.engine.task.steps import finish_step
from geness.engine.workspace.context import Workspace
from geness.model import gates
from geness.model.checks.evidence import Standing, Verdict
from geness.model.codes import Code
from geness.model.result import Next, Reason, Result
from geness.model.situation import Situation
from geness.porcelain.adopt import adopt
from geness.porcelain.block import block
from geness.porcelain.done import done
from geness.porcelain.verify import verify

_ADOPTABLE = (Code.OUT_OF_SCOPE, Code.TESTS_CHANGED, Code.NEVER_FAILED)
_FAILURES = (Code.CRITERION_FAILED, Code.CRITERION_INDETERMINATE)
_MENDABLE = (*_ADOPTABLE, *_FAILURES, Code.EVIDENCE_MISSING, Code.EVIDENCE_STALE, Code.STEP_OPEN)
# Starts or goes on with the work, as plain `impl` does.
Start = Callable[[], Result[object]]


def delegate(workspace: Workspace, start: Start) -> Result[object]:
    if (started := start()).reasons:
        return started
    report = run_worker(workspace, _to_mend(observe(workspace)))
    # Its word finishes a step only through the same gate as any agent's.
    claimed = [step.id for step in workspace.task().open_steps if step.id in report.finished_steps]
    refused = [reason for name in claimed for reason in finish_step(workspace, name, is_unchanged=False).reasons]
    if report.needs_user:
        return Result(started.data, block(workspace, "decision", f"The worker asks: {report.needs_user}").notices)
    task, after = workspace.task(), start()
    is_built = not after.reasons and (task.plan.is_derived or not task.open_steps)
    notices = (*started.notices, *refused)
    return evolve(after, notices=notices, next=(Next("agent", "geness verify"),) if is_built else after.next)


def until_done(workspace: Workspace, start: Start) -> Result[object]:
    """The recovery budget bounds the rounds that fail a check. One that holds for another reason gets one more."""
    result, idle_rounds = start(), 0
    is_work_due = not result.reasons and _is_work_due(observe(workspace))
    while not result.reasons or is_work_due:
        before = workspace.task()
        if is_work_due and (result := delegate(workspace, start)).reasons:
            break
        task = workspace.task()
        if task.open_steps and not task.plan.is_derived and task.finished_steps != before.finished_steps:
            continue
        result = verify(workspace)
        if not result.reasons:
            result = done(workspace)
        if not result.reasons or any(reason.code not in _MENDABLE for reason in result.reasons):
            break
        situation = observe(workspace)
        if any(map(_lacks_a_verdict, situation.standings)):
            break
        idle_rounds += not any(attempt.failed for attempt in situation.task.attempts[len(before.attempts) :])
        if idle_rounds > 1:
            needs_user = any(reason.code in _ADOPTABLE for reason in result.reasons)
            return evolve(result, reasons=(*result.reasons, *(adopt(workspace).reasons if needs_user else ())))
        is_work_due = True
    return result


def _is_work_due(situation: Situation) -> bool:
    """Not where the work only awaited the user, or an outage."""
    task = situation.task
    return not task.verified_tree or bool(_to_mend(situation)) or (bool(task.open_steps) and not task.plan.is_derived)


def _to_mend(situation: Situation) -> list[Reason]:
    held = (item for item in situation.standings if item.holds_completion and item.evidence)
    failed = (item.reason for item in held if item.reason and not _lacks_a_verdict(item))
    unproven = (reason for reason in gates.proof_reasons(situation) if situation.unproven[reason.subject])
    return [*failed, *gates.scope_reasons(situation), *gates.bent_test_reasons(situation), *unproven]


def _lacks_a_verdict(standing: Standing) -> bool:
    """That is the verifier's trouble, and no worker can mend it."""
    return standing.method == "observed" and standing.verdict is Verdict.INDETERMINATE
