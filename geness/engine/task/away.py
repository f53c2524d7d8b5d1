"""Reading a task's documents when git may have moved them: into a stash, onto a branch, or back in time."""

from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.holds.away import kept_elsewhere, while_git_is_busy
from geness.model.result import Refusal, Result
from geness.model.situation import Written
from geness.model.task import Task, revision_in
from geness.store.documents import projected_run, read_written


def written_of(workspace: Workspace, task: Task) -> Written:
    away = None if task.state in lifecycle.ENDED else out_of_reach(workspace, task)
    return away or read_written(workspace.root, task)


def out_of_reach(workspace: Workspace, task: Task) -> Written | None:
    """Returns why git has put the task's documents out of reach, as a `Written`, or None if it has not.

    Geness writes nothing in the task's folder while they are out of reach.
    """
    return _while_busy(workspace, task) or moved_by_git(workspace, task)


def require_within_reach(workspace: Workspace, task: Task, *, even_if_moved: bool = False) -> None:
    if away := _while_busy(workspace, task) if even_if_moved else out_of_reach(workspace, task):
        raise Refusal(Result(None, away.contract_problems))


def moved_by_git(workspace: Workspace, task: Task) -> Written | None:
    on_disk = _recency(projected_run(workspace.root, task))
    # The usual case asks git nothing: the documents were current when this command began.
    is_current = on_disk[0] >= workspace.first_revisions.get(task.id, task.revision)
    if task.id in workspace.tree_cache.at_hand or (is_current and not workspace.repository.may_have_stashes):
        return None
    from geness.worktree.whereabouts import committed_version, kept_versions

    repository, path = workspace.repository, f"{task.folder}/run.md"
    newest = max(kept_versions(repository, path), key=lambda kept: _recency(kept.content), default=None)
    if newest is None or _recency(newest.content) <= max(on_disk, _recency(committed_version(repository, path) or b"")):
        workspace.tree_cache.at_hand.add(task.id)
        return None
    branch = None if newest.branch == repository.branch else newest.branch
    is_gone = not (workspace.root / task.folder / "spec.md").is_file()
    return kept_elsewhere(task.folder, is_gone=is_gone, branch=branch, stash=newest.stash)


def _recency(run_document: bytes) -> tuple[int, int]:
    """Returns a key that orders versions of run.md by age: the change counter, then the number of lines.

    The lines count because the history can grow while the counter stays the same, as when a card is raised.
    """
    return revision_in(run_document), run_document.count(b"\n")


def _while_busy(workspace: Workspace, task: Task) -> Written | None:
    operation = workspace.repository.operation_under_way()
    if operation is None:
        return None
    from geness.worktree.whereabouts import is_tracked

    # A new task can be drafted meanwhile, since git knows nothing of its folder.
    is_new = task.state in lifecycle.DRAFTING and not is_tracked(workspace.root, task.folder)
    return None if is_new and not moved_by_git(workspace, task) else while_git_is_busy(operation)
