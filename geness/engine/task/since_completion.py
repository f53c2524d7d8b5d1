"""How a task's files differ from those that it was completed on."""

from geness.engine.task.changed_tests import TaskTests
from geness.engine.task.versions import bytes_of
from geness.engine.workspace.context import Workspace
from geness.model.boundary.edits import Edit
from geness.model.boundary.manifest import ABSENT, paths_between
from geness.model.boundary.tree import Work
from geness.model.languages.layout import why_not_layout
from geness.model.task import Task
from geness.model.wording import phrase
from geness.worktree.originals import Originals, present_bytes
from geness.worktree.upstream import merged


def changes_beyond_layout(workspace: Workspace, task: Task, work: Work) -> tuple[tuple[str, str], ...]:
    """Returns each path that has changed in more than layout since the completion, with what happened to it.

    A pull, or another task's work, does not count as this task's change.
    """
    originals = TaskTests(workspace, task, task.contract, work).originals
    verified = (task.as_completed or task).verified_changes
    found = ((path, _how(workspace, task, work, originals, path)) for path in paths_between(verified, work.changes))
    return tuple((path, how) for path, how in found if how)


def _how(workspace: Workspace, task: Task, work: Work, originals: Originals, path: str) -> str | None:
    completed = task.as_completed or task
    verified, was_before = completed.verified_changes.get(path), completed.verified_before.get(path, ABSENT)
    then = work.before[path] if verified is None else verified
    now = work.changes.get(path, was_before)
    if ABSENT in (then, now):
        return phrase("was deleted") if then else phrase("was added")
    if "g" not in (then[0], now[0]) and (then[0] != now[0] or now[0] == "l"):
        return phrase("changed its mode, or is a link that changed,")
    if not task.contract.execution.covers(path):
        return phrase("is outside the scope, and changed")
    present = present_bytes(workspace.root, path)
    old = originals.get(path) if verified is None else bytes_of(workspace, task, [(path, then)]).get((path, then))
    if old is None or present is None:
        return phrase("is too large to compare, or its verified version is gone. It changed")
    how = why_not_layout(path, old, present)
    if how and verified and work.before.get(path) != was_before:
        # What the task began from has moved on, so its work is to be expected on top of that.
        base = bytes_of(workspace, task, [(path, was_before)]).get((path, was_before))
        moved = originals.get(path)
        if base is not None and moved is not None and _is_on_top(path, Edit(base, old), moved, present):
            return None
    return how


def _is_on_top(path: str, edit: Edit, moved: bytes, present: bytes) -> bool:
    sides = ((edit.after, moved), (moved, edit.after))
    versions = [merged(ours, edit.before, theirs, keeps_both=edit.only_adds) for ours, theirs in sides]
    return edit.is_woven_into(moved, present) or any(
        version is not None and not why_not_layout(path, version, present) for version in versions
    )
