"""Decides whether a check runs confined, and within which bounds."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import geness
from geness.engine.workspace.context import Workspace
from geness.hosts.confinement import Bounds, confined
from geness.hosts.sandboxes import may_be_sandboxed
from geness.model.spec.contract import Mechanical
from geness.worktree.targets import temporary_folders, trusted_folders, trusted_program


def wrapper_for(workspace: Workspace, check: Mechanical, root: Path) -> AbstractContextManager[list[str]]:
    is_free = check.unconfined or not may_be_sandboxed(workspace.environment)
    return nullcontext([]) if is_free else confinement(workspace, root)


def confinement(workspace: Workspace, root: Path | None = None) -> AbstractContextManager[list[str]]:
    """`root` is where the check runs: the project, or a scratch copy of it."""
    root = root or workspace.root
    repository = workspace.repository
    program = [
        path for path in (Path(sys.prefix), Path(geness.__file__).parent) if not path.is_relative_to(workspace.root)
    ]
    protected = [workspace.home, repository.git_dir, repository.common_dir]
    protected += [path for path in program if not workspace.root.is_relative_to(path)]
    protected += [] if root == workspace.root else [workspace.root]
    bounds = Bounds(root, temporary_folders(), protected, ":".join(trusted_folders()))
    return confined(bounds, workspace.environment, trusted_program)
