"""The project's other worktrees. Another clone does not count as one, although it shares the runtime."""

from pathlib import Path
from typing import NamedTuple

from geness.store.runtime import Runtime
from geness.worktree.gits_view import are_sibling_worktrees


class Worktree(NamedTuple):
    id: int
    root: Path
    is_removed: bool


def other_worktrees(runtime: Runtime, root: Path) -> list[Worktree]:
    own = runtime.workspace_id(root)
    found = []
    for number, other in runtime.workspace_roots().items():
        is_removed = not other.is_dir()
        if number != own and (is_removed or are_sibling_worktrees(str(root), str(other))):
            found.append(Worktree(number, other, is_removed))
    return found
