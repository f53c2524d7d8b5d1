"""Making a folder a project."""

import os
from pathlib import Path

from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.lost_project import project_kept_by_git
from geness.model.config import Project
from geness.store.project import add_attributes, is_project, load_project, save_project
from geness.worktree.git import open_repository
from geness.worktree.targets import is_linked_worktree


def create_project(workspace: Workspace, *, here: bool) -> tuple[Path, Project]:
    repository = open_repository(workspace.folder)
    root = workspace.folder if here else repository.top_level
    # A worktree made before project.json was committed still shares the project of its main checkout.
    twin = repository.common_dir.parent / root.relative_to(repository.top_level)
    is_shared = is_linked_worktree(repository.top_level) and is_project(twin)
    # So does a branch, or the two would conflict when they are merged.
    project = load_project(twin) if is_shared else project_kept_by_git(open_repository(root)) or _new_project(root)
    save_project(root, project)
    add_attributes(root)
    return root, project


def detach_project(workspace: Workspace) -> Project:
    project = _new_project(workspace.root)
    save_project(workspace.root, project)
    add_attributes(workspace.root)
    return project


def update_project(root: Path) -> bool:
    """Adds the files that are missing from a project set up by an earlier release. Returns whether it added any."""
    return is_project(root) and add_attributes(root)


def _new_project(root: Path) -> Project:
    return Project(os.urandom(16).hex(), root.name, timestamp())
