"""All tasks of the project: those of every worktree, and the records that came through git."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.worktrees import Worktree
from geness.model import lifecycle
from geness.model.approvals.requests import pending_requests
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.result import Reason, Refusal, Result
from geness.model.task import Task
from geness.model.values import frozen
from geness.store.records import TaskFolder, task_folders


@frozen
class Waiting:
    kind: str
    code: str


@frozen
class Listed:
    id: str
    slug: str
    state: str
    stage: str
    revision: int
    dir: str
    # The day of its last change.
    date: str
    # None for a record from the repository, which this machine did not verify.
    worktree: str | None = None
    branch: str | None = None
    verified_here: bool = False
    worktree_removed: bool = False
    cards: tuple[Waiting, ...] = ()


@frozen
class Inbox:
    tasks: tuple[Listed, ...]


def read_inbox(workspace: Workspace) -> Result[Inbox]:
    """Lists all tasks of the project. Those with a waiting card come first, and the others follow from old to new."""
    runtime = workspace.runtime
    worktrees = {other.id: other for other in workspace.other_worktrees()}
    places = ((task, runtime.workspace_of(task.id)) for task in runtime.project_tasks())
    own = [
        _listed(workspace, task, worktrees.get(place or 0))
        for task, place in places
        if place == workspace.id or place in worktrees
    ]
    known, damaged = {row.id for row in own}, []
    records = []
    for folder in (folder for folder in task_folders(workspace.root) if folder.id not in known):
        try:
            records.append(_from_the_repository(folder))
        except Refusal as refused:
            damaged.append(Reason(Code.TASK_DAMAGED, folder.path, refused.result.reasons[0].message))
    rows = sorted([*records, *own], key=lambda row: (not row.cards, row.date))
    return Result(Inbox(tuple(rows)), notices=tuple(damaged))


def tasks_elsewhere(workspace: Workspace) -> Iterator[tuple[Path, Task]]:
    """Yields the active task of each other worktree, with that worktree's root."""
    for other in workspace.other_worktrees():
        task = workspace.runtime.default_task(other.id)
        if task and task.state in lifecycle.ACTIVE and not other.is_removed:
            yield other.root, task


def _listed(workspace: Workspace, task: Task, other: Worktree | None) -> Listed:
    return Listed(
        *(task.id, task.slug, task.state, task.stage, task.revision, task.folder),
        date=workspace.runtime.events(task.id, 1)[0].at[:10],
        worktree=str(other.root if other else workspace.root),
        branch=task.branch,
        verified_here=True,
        worktree_removed=bool(other and other.is_removed),
        cards=_waiting(workspace, task, other),
    )


def _waiting(workspace: Workspace, task: Task, other: Worktree | None) -> tuple[Waiting, ...]:
    """Returns the task's waiting cards.

    It looks in the task's own worktree, since only there can it tell whether a card is still up to date.
    """
    runtime = workspace.runtime
    may_wait = task.state in lifecycle.UNFINISHED or runtime.awaits_revision(task)
    if not (may_wait and any(request.answer is None for request in runtime.requests(task.id))):
        return ()
    there = Workspace(workspace.root, workspace.environment, task.id, session=workspace.caller)
    with there.held, suppress(Refusal):
        if other:
            there.go_to(other, task.id)
        return tuple(Waiting(request.kind, request.code) for request in pending_requests(observe(there)))
    return ()


def _from_the_repository(folder: TaskFolder) -> Listed:
    record, revision = folder.record()
    stage = lifecycle.STAGE_OF.get(State(record.state), "impl" if record.plan else "brief")
    return Listed(
        folder.id,
        folder.slug,
        record.state,
        stage,
        revision or 1,
        folder.path,
        record.last_time[:10] if record.has_ended else record.time[:10],
    )
