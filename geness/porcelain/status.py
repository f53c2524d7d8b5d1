from shlex import quote

import click

from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.command.decorator import command
from geness.engine.command.respond import ways_to_go_on
from geness.engine.task.history import read_note
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.approvals.requests import pending_requests
from geness.model.codes import Code
from geness.model.holds.criteria import evidence_notices
from geness.model.holds.gates import holding_reasons
from geness.model.result import Next, Reason, Result
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.values import frozen
from geness.model.wording import phrase


@frozen
class StepStatus:
    id: str
    outcome: str
    finished: bool


@frozen
class Status:
    goal: str
    criteria: tuple[CriterionStatus, ...]
    steps: tuple[StepStatus, ...]
    changed: tuple[str, ...]
    holder: str | None
    epoch: int
    attempts: int
    note: str | None


@frozen
class Board:
    """What `--all` gave in 0.1.0. Each row of `Inbox` has the fields that it printed."""

    tasks: tuple[Task, ...]


def status(workspace: Workspace) -> Result[Status | None]:
    task = workspace.find_task()
    if task is None:
        return _without_a_task(workspace)
    situation = observe(workspace)
    awaited = [request.reason for request in pending_requests(situation)]
    return Result(
        status_of(workspace, situation),
        notices=(*holding_reasons(situation), *awaited, *evidence_notices(situation)),
        next=ways_to_go_on(workspace)
        if task.state in lifecycle.ENDED and not (awaited or workspace.active_task())
        else (),
    )


def _without_a_task(workspace: Workspace) -> Result[Status | None]:
    from geness.engine.task.inbox import tasks_elsewhere

    notices, steps = [], list(ways_to_go_on(workspace))
    for root, task in tasks_elsewhere(workspace):
        message = phrase(
            "This worktree has no task. {slug} lives in {root}, and only work there counts for it.",
            slug=task.slug,
            root=root,
        )
        notices.append(Reason(Code.TASK_ELSEWHERE, str(root), message))
        is_callers = workspace.runtime.lease(task.id).holder == workspace.caller
        there = Next(
            "agent",
            f"geness status -C {quote(str(root))}",
            phrase("To go on with {slug}, work in that folder.", slug=task.slug),
        )
        steps.insert(0 if is_callers else len(steps), there)
    return Result(None, notices=tuple(notices), next=tuple(steps))


def status_of(workspace: Workspace, situation: Situation) -> Status:
    task, lease = situation.task, situation.lease
    waiting = set(task.open_steps)
    return Status(
        goal=situation.contract.goal or situation.ledger[0].text,
        criteria=criterion_statuses(situation),
        steps=tuple(StepStatus(step.id, step.outcome, step not in waiting) for step in task.steps),
        changed=tuple(situation.work.changes),
        holder=lease.holder,
        epoch=lease.epoch,
        attempts=len(task.attempts),
        note=read_note(workspace),
    )


@command("status")
@click.option(
    "--all",
    "every",
    is_flag=True,
    help="List the tasks of every worktree, and those in the repository. Waiting cards come first.",
)
def cli(workspace: Workspace, every: bool) -> Result[object]:
    """Show where the task stands, and what is next."""
    if not every:
        return status(workspace)
    from geness.engine.task.inbox import read_inbox

    return read_inbox(workspace)
