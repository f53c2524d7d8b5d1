"""`impl --delegate`: a headless worker does the work, once or until the task can go no further by itself."""

from collections.abc import Callable

from attrs import evolve

from geness.engine.agents.worker import run_worker
from geness.engine.task.observe import observe
from geness.engine.task.steps import finish_step
from geness.engine.workspace.context import Workspace
from geness.model.holds.criteria import lacks_a_verdict
from geness.model.holds.table import is_adoptable, reasons_for_worker, worker_can_mend
from geness.model.result import Next, Result
from geness.model.situation import Situation
from geness.model.wording import phrase
from geness.porcelain.adopt import adopt
from geness.porcelain.block import block
from geness.porcelain.done import done
from geness.porcelain.verify import verify

# Starts or goes on with the work, as plain `impl` does.
Start = Callable[[], Result[object]]


def delegate(workspace: Workspace, start: Start) -> Result[object]:
    if (started := start()).reasons:
        return started
    report = run_worker(workspace, reasons_for_worker(observe(workspace)))
    # Its word finishes a step only through the same gate as any agent's.
    claimed = [step.id for step in workspace.task().open_steps if step.id in report.finished_steps]
    refused = [reason for name in claimed for reason in finish_step(workspace, name, is_unchanged=False).reasons]
    if report.needs_user:
        return Result(
            started.data,
            block(workspace, "decision", phrase("The worker asks: {question}", question=report.needs_user)).notices,
        )
    task, after = workspace.task(), start()
    is_built = not after.reasons and (task.plan.is_derived or not task.open_steps)
    notices = (*started.notices, *refused)
    return evolve(after, notices=notices, next=(Next("agent", "geness verify"),) if is_built else after.next)


def until_done(workspace: Workspace, start: Start) -> Result[object]:
    """Delegates and verifies in rounds, until the task is done or can go no further by itself.

    The recovery budget limits the rounds that fail a check. A round that is held for another reason gets one retry.
    """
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
        if not result.reasons or not all(map(worker_can_mend, result.reasons)):
            break
        situation = observe(workspace)
        if any(map(lacks_a_verdict, situation.standings)):
            break
        idle_rounds += not any(attempt.failed for attempt in situation.task.attempts[len(before.attempts) :])
        if idle_rounds > 1:
            needs_user = any(map(is_adoptable, result.reasons))
            return evolve(result, reasons=(*result.reasons, *(adopt(workspace).reasons if needs_user else ())))
        is_work_due = True
    return result


def _is_work_due(situation: Situation) -> bool:
    """Whether a worker has anything to do. False if the work was only waiting for the user, or for an outage to end."""
    task = situation.task
    has_steps = bool(task.open_steps) and not task.plan.is_derived
    return not task.verified_tree or has_steps or bool(reasons_for_worker(situation))
