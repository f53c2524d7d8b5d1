import click

from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.command.decorator import command
from geness.engine.command.respond import ways_to_go_on
from geness.engine.task.history import list_tasks, read_note
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.approvals.requests import pending_requests
from geness.model.holds.criteria import evidence_notices
from geness.model.holds.gates import holding_reasons
from geness.model.result import Result
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.values import frozen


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
    tasks: tuple[Task, ...]


def status(workspace: Workspace) -> Result[Status | None]:
    task = workspace.find_task()
    if task is None:
        return Result(None, next=ways_to_go_on(workspace))
    situation = observe(workspace)
    awaited = (request.reason for request in pending_requests(situation))
    return Result(
        status_of(workspace, situation),
        notices=(*holding_reasons(situation), *awaited, *evidence_notices(situation)),
        next=ways_to_go_on(workspace) if task.state in lifecycle.ENDED and not workspace.active_task() else (),
    )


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
@click.option("--all", "every", is_flag=True, help="List every task of this workspace.")
def cli(workspace: Workspace, every: bool) -> Result[object]:
    """Show where the task stands, and what is next."""
    return Result(Board(tuple(list_tasks(workspace)))) if every else status(workspace)
