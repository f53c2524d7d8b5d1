"""Gathers only what one run of a check needs to know. `observe` costs more, since it reads all the evidence too."""

from typing import NamedTuple

from geness.engine.task.changed_tests import TaskTests, tests_of
from geness.engine.task.observe import observe
from geness.engine.task.trees import compare_tree
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.boundary.tree import Work
from geness.model.task import Task


class Footing(NamedTuple):
    task: Task
    work: Work
    tests: TaskTests


def footing_of(workspace: Workspace) -> Footing:
    """Returns the task, its work and its tests as they are now, at a cost that does not grow with the criteria."""
    task = workspace.task()
    is_under_way = task.is_approved and task.state not in lifecycle.ENDED and not workspace.removed_root
    contract, work = task.contract, compare_tree(workspace, task, task.contract) if is_under_way else None
    if work is None:
        situation = observe(workspace)
        contract, work = situation.contract, situation.work
    return Footing(task, work, tests_of(workspace, task, contract, work))
