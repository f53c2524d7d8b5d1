"""Finds a project whose project.json is gone: cleaned away, stashed, or committed on another branch only."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from geness.model import lifecycle
from geness.model.config import Project
from geness.model.formats.readers import read_project
from geness.model.formats.text import decode
from geness.model.result import Refusal
from geness.model.scope import PROJECT_FILE
from geness.model.task import Task
from geness.store.baselines import load_baseline
from geness.store.project import add_attributes, save_project
from geness.store.runtime import Runtime
from geness.worktree.git import Repository, has_commit, open_repository
from geness.worktree.targets import top_level_of
from geness.worktree.whereabouts import committed_version, kept_versions


class Found(NamedTuple):
    root: Path
    project: Project
    was_written: bool


def find_again(home: Path, folder: Path) -> Found | None:
    """Finds the project through an unfinished task in the home, and writes project.json again where that is safe.

    The task must be this folder's, or that of a folder above it in the same repository. With none, it returns None.
    """
    for project_id, root, task in _unfinished_tasks(home, folder):
        repository = open_repository(root)
        # Where git has the file, an untracked copy would keep git from bringing it back.
        if (kept := project_kept_by_git(repository)) and kept.project_id == project_id:
            return Found(root, kept, was_written=False)
        committed = _read(committed_version(repository, PROJECT_FILE))
        is_same = committed is not None and committed.project_id == project_id
        project = committed if committed and is_same else Project(project_id, root.name, task.created_at)
        if is_free := not repository.operation_under_way():
            save_project(root, project)
            add_attributes(root)
        return Found(root, project, was_written=is_free)
    return None


def project_kept_by_git(repository: Repository) -> Project | None:
    """Returns the project whose project.json is in a stash or on another branch, or None.

    It also returns None if HEAD has the file, since then it was deleted on purpose.
    """
    if committed_version(repository, PROJECT_FILE) is not None:
        return None
    return next(filter(None, (_read(kept.content) for kept in kept_versions(repository, PROJECT_FILE))), None)


def _read(content: bytes | None) -> Project | None:
    with suppress(Refusal):
        return read_project(decode(content, PROJECT_FILE)) if content else None
    return None


def _unfinished_tasks(home: Path, folder: Path) -> Iterator[tuple[str, Path, Task]]:
    top_level = top_level_of(str(folder))
    for database in sorted(home.glob("runtime/*/state.sqlite")) if top_level else ():
        runtime = Runtime(home, database.parent.name)
        # Another project's damage is no matter here.
        with closing(runtime.database), suppress(Refusal):
            for number, root in runtime.workspace_roots().items():
                if folder.is_relative_to(root) and top_level_of(str(root)) == top_level:
                    tasks = (task for task in runtime.tasks_newest_first(number) if task.state in lifecycle.UNFINISHED)
                    if (task := next(tasks, None)) and _began_in(runtime, root, task):
                        yield database.parent.name, root, task


def _began_in(runtime: Runtime, root: Path, task: Task) -> bool:
    """Whether the task began in the repository that is at `root` now. Another may have taken the folder's place."""
    baseline = load_baseline(runtime.task_folder(task.id), task.baseline_digest)
    commit = baseline and baseline.commits.get("")
    return baseline is not None and (not commit or has_commit(root, commit))
