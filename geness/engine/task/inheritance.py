"""Finds the changes that paused tasks left in the tree.

A new task's baseline would pass them off as changes that were always there, so the next card names them.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import evolve

from geness.engine.task.others import left_during_pause
from geness.engine.task.trees import compare_tree
from geness.engine.workspace.context import Workspace
from geness.model.boundary.tree import Baseline
from geness.model.lifecycle import State
from geness.model.task import Task
from geness.store.baselines import load_baseline
from geness.store.bequests import load_bequest, save_bequest
from geness.store.runtime import Runtime
from geness.worktree.git import Git
from geness.worktree.survey import uncommitted_paths


def inherited_changes(workspace: Workspace) -> dict[str, str]:
    """Returns each path that a paused task left changed, mapped to that task's slug."""
    runtime = workspace.runtime
    changes = load_bequest(runtime.folder, workspace.root)
    if changes and any(task.contract_receipt for task in runtime.tasks_newest_first(workspace.id)):
        changes = {}
    for paused in runtime.tasks(workspace.id, State.PAUSED):
        changes |= dict.fromkeys(_left_in_this_tree(workspace, paused), paused.slug)
    return changes


def bequeath(former: Workspace, changes: Mapping[str, str], root: Path, project_id: str) -> None:
    if moved := {os.path.relpath(former.root / path, root): slug for path, slug in changes.items()}:
        save_bequest(Runtime(former.home, project_id).folder, root, moved)


def _left_in_this_tree(workspace: Workspace, paused: Task) -> Iterator[str]:
    """Yields the paths that the paused task changed, and that this tree still has changed.

    Not every difference from the task's baseline counts: one may come from a stash, or from being on another branch.
    """
    baseline = load_baseline(workspace.runtime.task_folder(paused.id), paused.baseline_digest)
    work = compare_tree(workspace, evolve(paused, others_work=left_during_pause(workspace, paused)), paused.contract)
    if not (baseline and work and work.changes):
        return
    repository, dirty = workspace.repository, set(baseline.dirty)
    is_contained = Git(workspace.root, "merge-base", "--is-ancestor", f"refs/heads/{paused.branch}", "HEAD")
    has_its_commits = is_contained.output_if_successful() is not None or paused.branch in (None, repository.branch)
    uncommitted = uncommitted_paths(repository)
    inner = tuple(filter(None, baseline.commits))
    for path, content in work.changes.items():
        if (
            path in uncommitted
            or path.startswith(inner)
            or (has_its_commits and (path not in dirty or (content and _was_committed(workspace, baseline, path))))
        ):
            yield path


def _was_committed(workspace: Workspace, baseline: Baseline, path: str) -> bool:
    since = baseline.commits.get("")
    return not since or Git(workspace.root, "diff-tree", "-r", since, "HEAD", "--", path).output_if_successful() != b""
