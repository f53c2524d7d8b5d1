"""The work of other tasks that has come into a task's tree: during a pause, or by a merge or a rebase."""

from collections.abc import Iterator, Sequence
from functools import partial

from attrs import evolve

from geness.engine.workspace.context import Workspace
from geness.model.boundary.manifest import ABSENT
from geness.model.boundary.tree import Baseline, Work
from geness.model.lifecycle import State
from geness.model.scope import TASKS_FOLDER
from geness.model.task import Task
from geness.store.baselines import kept_bytes
from geness.worktree.git import Git
from geness.worktree.hashing import content_of
from geness.worktree.originals import Originals, present_bytes


def left_during_pause(workspace: Workspace, paused: Task) -> dict[str, str]:
    """Returns the files that count as other tasks' work, with those of the tasks completed during the pause added.

    A task that was completed on another branch adds nothing.
    """
    others_work = dict(paused.others_work)
    for other in workspace.runtime.tasks(workspace.id, State.COMPLETED, after_event=paused.paused_at_event):
        if other.branch == workspace.repository.branch:
            others_work |= other.adopted | other.verified_changes
    return others_work


def without_others_work(workspace: Workspace, task: Task, baseline: Baseline, work: Work) -> Work:
    """Returns the task's work without the changes that other tasks made.

    It shifts the old version of each changed file, as if the task had begun after the others.
    """
    others = _arrived(workspace, task, baseline) if work.changes else []
    paths = [path for path in work.changes if any(path in (other.adopted | other.verified_changes) for other in others)]
    if not paths:
        return work
    originals = Originals(workspace.root, baseline, work, partial(kept_bytes, workspace.runtime.task_folder(task.id)))
    changes, before, origins = dict(work.changes), dict(work.before), dict(work.origins)
    own = (task.as_completed or task).verified_changes if task.completed_at or task.state is State.COMPLETED else {}
    for path in paths:
        content = changes[path]
        is_theirs = any(content in (other.adopted.get(path), other.verified_changes.get(path)) for other in others)
        # Where they built on this task's completed work, the file is as they left it and still this task's too.
        if is_theirs and path not in own:
            before[path] = content
        elif content and (moved := _with_their_edits(workspace, others, path, before[path], originals)) is not None:
            before[path] = content_of(content[0], moved)
            origins[before[path]] = moved
        if before[path] == content:
            del changes[path], before[path]
    added = frozenset(path for path in work.added if before.get(path) == ABSENT)
    return evolve(work, changes=changes, before=before, origins=origins, added=added)


def _with_their_edits(
    workspace: Workspace, others: Sequence[Task], path: str, before: str, originals: Originals
) -> bytes | None:
    """Returns the file as the task found it, with those of their edits that it has now. None where it has none."""
    from geness.engine.task.versions import edit_by
    from geness.model.boundary.edits import Edit, with_edit

    found, present = originals.get(path) if before else b"", present_bytes(workspace.root, path)
    if found is None or present is None:
        return None
    moved = found
    for edit in filter(None, (edit_by(workspace, other, path) for other in others)):
        # The task may have gone on to change the very lines that the other one wrote.
        is_built_on = edit.before == moved and not Edit(*edit[::-1]).is_new_in(present, edit.after)
        if is_built_on or edit.is_new_in(present, moved) or edit.is_new_in(present, edit.before):
            result = with_edit(moved, edit) if is_built_on or not edit.is_new_in(moved, edit.before) else moved
            result = present if edit.is_woven_into(moved, present) else result
            moved = result if _parses(path, result) or not _parses(path, moved) else moved
    return None if moved == found else moved


def _parses(path: str, source: bytes) -> bool:
    from geness.model.languages.language import UnparsedError
    from geness.model.languages.registry import language_of

    try:
        return (language := language_of(path)) is None or bool(language.parse(source))
    except UnparsedError:
        return False


def _arrived(workspace: Workspace, task: Task, baseline: Baseline) -> list[Task]:
    """Returns the completed tasks whose folders have come into this tree since the task began."""
    since = workspace.runtime.changed_since(task.id, workspace.id)
    found = {other.id: other for other in since if (workspace.root / other.folder).is_dir()}
    found |= {other.id: other for other in _merged_in(workspace, task, baseline.commits.get(""))}
    return sorted((other for other in found.values() if other.id != task.id), key=lambda other: other.completed_at)


def _merged_in(workspace: Workspace, task: Task, since: str | None) -> Iterator[Task]:
    repository, runtime = workspace.repository, workspace.runtime
    if not since or repository.head == since:
        return
    options = ("-r", "-z", "--name-only", "--relative", "--no-renames", "--diff-filter=A")
    names = Git(workspace.root, "diff-tree", *options, since, "HEAD", "--", TASKS_FOLDER).names(ok=(0, 128))
    records = {name.rpartition("--")[2].partition("/")[0]: name for name in names if name.endswith("/run.md")}
    for task_id in sorted(records.keys() & set(runtime.task_ids()) - {task.id}) if records else ():
        other = runtime.task(task_id)
        if other.state is State.COMPLETED and other.branch != repository.branch:
            commit = Git(workspace.root, "rev-list", "-1", "HEAD", "--", records[task_id]).lines()[0]
            holders = Git(workspace.root, "for-each-ref", f"--contains={commit}", "--format=%(refname)", "refs/heads")
            # A commit that only this branch has was picked, as for a backport, and that is this task's own work.
            if set(holders.lines()) - {f"refs/heads/{repository.branch}"}:
                yield other
