"""Looking up what the runtime has recorded."""

from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import IN_SCRATCH_COPIES, Evidence
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Next, refusal
from geness.model.spec.ledger import Entry
from geness.model.task import Event, Task
from geness.store.evidence import load_output


def list_tasks(workspace: Workspace) -> list[Task]:
    return workspace.runtime.tasks(workspace.id)


def read_request(workspace: Workspace, task: Task) -> Entry:
    return workspace.runtime.ledger(task.id)[0]


def read_events(workspace: Workspace, latest: int | None = None) -> list[Event]:
    return workspace.runtime.events(workspace.task().id, latest or -1)


def read_evidence(workspace: Workspace, name: str | None) -> tuple[Evidence, str | None]:
    """Returns one piece of evidence and its output. The output is None if it is gone.

    `name` is the evidence's id, or a criterion for its newest evidence, or None for the newest of all.
    """
    task = workspace.task()
    every = workspace.runtime.evidence(task.id)
    named = [item for item in every if name in (None, item.criterion) and item.purpose not in IN_SCRATCH_COPIES]
    named = named or [item for item in every if item.id == name]
    if not named:
        message = f"No evidence is recorded{f' for {name}' if name else ' yet'}. `geness log` lists what there is."
        raise refusal(Code.INVALID_INPUT, name or "evidence", message, Next("agent", "geness log"))
    return named[-1], load_output(workspace.runtime.task_folder(task.id), named[-1])


def read_note(workspace: Workspace) -> str | None:
    note = workspace.runtime.last_event_of_kind(workspace.task().id, "note")
    return note.summary if note else None


def first_completion(workspace: Workspace, task: Task) -> str:
    """Returns when the task was first completed, or "" if it never was. Release 0.1.0 kept that only in the history."""
    if task.completed_at or task.state is not State.COMPLETED:
        return task.completed_at
    return next((event.at for event in workspace.runtime.events(task.id) if event.state is State.COMPLETED), "")
