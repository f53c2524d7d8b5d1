"""The changes of state that porcelain asks for by name. Each records a checkpoint."""

from attrs import evolve

from geness.engine.task.changes import change_state
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.lifecycle import State
from geness.model.task import Task
from geness.model.wording import phrase


def begin_work(workspace: Workspace, task: Task) -> Task:
    """Starts the work under an approved plan, or the next attempt after a failed one."""
    if task.state is State.PLAN_APPROVED:
        return change_state(workspace, task, State.RUNNING, "Work began.")
    return open_successor(workspace, task)


def open_successor(workspace: Workspace, task: Task) -> Task:
    if not task.awaits_successor:
        return task
    return change_state(workspace, task, State.RUNNING, f"Attempt {len(task.attempts) + 1} began.")


def lift_dependency(workspace: Workspace, task: Task) -> Task:
    return change_state(workspace, evolve(task, blocker=None), task.progress, "The dependency is there.")


def withdraw_approval(workspace: Workspace, task: Task) -> Task:
    return change_state(workspace, evolve(task, approval_withdrawn=True), State.REOPENED, phrase("Reopened."))


def reopen_for_amendment(workspace: Workspace, task: Task) -> Task:
    if task.state not in lifecycle.APPROVED:
        return task
    return change_state(workspace, task, State.REOPENED, phrase("The contract was changed."))


def reopen_interview(workspace: Workspace, task: Task) -> Task:
    return change_state(workspace, task, State.INTERVIEWING, "The interview is open again.")
