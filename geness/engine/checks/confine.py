"""Decides whether a check runs confined, and within which bounds."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import geness
from geness.engine.workspace.context import Workspace
from geness.hosts.confinement import Bounds, confined
from geness.hosts.sandboxes import may_be_sandboxed
from geness.model.checks.output import met_confinement
from geness.model.spec.contract import Mechanical
from geness.worktree.targets import temporary_folders, trusted_folders, trusted_program

_ADVICE = "It ran confined; if it needs the network or to write elsewhere, ask the user for `unconfined = true`."


class Enclosure(NamedTuple):
    """What one run of a check is started in."""

    # The words to put before its command. Empty where it runs unconfined.
    wrapper: Sequence[str]
    environment: Mapping[str, str]
    # From the output of a run that did not pass: the grant that it lacked, as advice. Empty where it lacked none.
    advice: Callable[[str], str]


@contextmanager
def enclosure_for(workspace: Workspace, check: Mechanical, root: Path) -> Iterator[Enclosure]:
    """`root` is where the check runs: the project, or a scratch copy of it."""
    with wrapper_for(workspace, check, root) as wrapper:
        yield Enclosure(
            wrapper, workspace.environment, lambda said: _ADVICE if wrapper and met_confinement(said) else ""
        )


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
