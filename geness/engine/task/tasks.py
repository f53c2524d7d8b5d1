"""Creates a task, appends to its ledger, and pauses and resumes it."""

import os
from collections.abc import Sequence

from attrs import evolve

from geness.engine.task.begin import check_no_active_task
from geness.engine.task.changes import change_state, record
from geness.engine.task.inheritance import inherited_changes
from geness.engine.task.lease import take_lease
from geness.engine.task.others import left_during_pause
from geness.engine.task.trees import keep_files, write_baseline
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.hosts.caller import host_variables
from geness.model.ledger_batch import new_entries
from geness.model.lifecycle import State
from geness.model.spec.ledger import Entry, request_entry
from geness.model.task import RULES, Task, slug_of
from geness.model.wording import listed, phrase
from geness.store.defaults import load_defaults
from geness.worktree.manifests import suggested_commands
from geness.worktree.targets import temporary_folders


def create_task(
    workspace: Workspace, request: str, *, quick: bool, name: str = "", entries: Sequence[Entry] = ()
) -> Task:
    """Creates a task with its baseline, takes its lease, and returns it.

    The slug comes from `name` if that is given, else from the request. `entries` follow the request in the ledger.
    """
    from geness.hosts.confinement.settings import exposed_rules

    task_id = os.urandom(4).hex()
    task = Task(
        id=task_id,
        slug=slug_of(name or request),
        quick=quick,
        created_at=timestamp(),
        branch=workspace.repository.branch,
        # Kept with the task, so that a later edit to the file hides nothing from the card.
        defaults=load_defaults(workspace.root),
        own_commands=suggested_commands(workspace.root),
        host_rules=tuple(exposed_rules(workspace.environment, os.path.realpath(workspace.root), temporary_folders())),
        inherited=inherited_changes(workspace),
        baseline_digest=write_baseline(workspace, task_id),
        rules=RULES,
    )
    with workspace.transaction():
        check_no_active_task(workspace).require()
        change_state(workspace, task, State.INTERVIEWING, f"The {'quick ' if quick else ''}task began.")
        workspace.runtime.add_entries(task_id, [request_entry(request)])
        workspace.select(task_id)
        take_lease(workspace).require()
        if entries:
            append_entries(workspace, entries, name)
    return workspace.task()


def append_entries(workspace: Workspace, batch: Sequence[Entry], source: str) -> list[Entry]:
    portable = workspace.portable
    batch = [evolve(e, text=portable(e.text), quote=portable(e.quote), ref=portable(e.ref)) for e in batch]
    with workspace.transaction():
        task = workspace.task()
        added = new_entries(workspace.runtime.ledger(task.id), batch, source)
        if added:
            workspace.runtime.add_entries(task.id, added)
            task = task if task.state is State.INTERVIEWING else task.moved_to(State.INTERVIEWING)
            record(workspace, task, "ledger", f"Recorded {listed((entry.id for entry in added), 12)}.")
    return added


def write_pause(workspace: Workspace, task: Task) -> None:
    with workspace.transaction():
        agent = workspace.caller if host_variables(workspace.environment) else None
        task = evolve(task, paused_at_event=workspace.runtime.last_event_number(), paused_by=agent)
        change_state(workspace, task, State.PAUSED, phrase("Paused."))


def end_pause(workspace: Workspace) -> None:
    with workspace.transaction():
        task = workspace.task()
        if task.paused_from is None:
            return
        check_no_active_task(workspace).require()
        others_work = left_during_pause(workspace, task)
        keep_files(workspace, task.id, others_work)
        change_state(workspace, evolve(task, others_work=others_work), task.paused_from, "Resumed.")
        take_lease(workspace).require()


def select_paused_task(workspace: Workspace) -> None:
    """Makes this branch's paused task the command's, unless a task is named or active."""
    if workspace.selector or workspace.active_task():
        return
    paused = workspace.runtime.tasks(workspace.id, State.PAUSED)
    own = [task for task in paused if task.branch == workspace.repository.branch]
    if found := own or [task for task in paused if (workspace.root / task.folder).is_dir()] or paused:
        workspace.select(found[-1].id)
