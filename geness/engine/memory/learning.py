"""Records what a task teaches. It writes only to the runtime, so nothing is lost while the log is damaged."""

from geness.engine.memory.lookup import add_events, as_of_now, candidates
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.memory.evaluator import evaluate
from geness.model.memory.learning import failure_events, guard_events, success_events
from geness.model.situation import Situation
from geness.model.task import Task


def learn_from_attempts(workspace: Workspace, situation: Situation) -> None:
    """Makes a candidate of each failed check, and notes each guard that has now proved itself."""
    task, evidence = situation.task, situation.evidence
    add_events(workspace, failure_events(task, evidence, situation.work.changes))
    add_events(workspace, guard_events(evaluate(candidates(workspace).met_by(task.id)), task, evidence, timestamp()))


def learn_from_completion(workspace: Workspace, task: Task) -> None:
    store = candidates(workspace)
    add_events(workspace, success_events(as_of_now([*store.unlogged(), *store.met_by(task.id)]), task, timestamp()))
