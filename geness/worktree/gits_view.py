"""What git's state tells about a file that is to be written. Standard library only, because the hook uses it."""

import os

from geness.worktree.targets import git_dir_of, operation_in, start_of, top_level_of


class GitsView:
    """Tells whether git is in mid-operation, and whether a path is in conflict or in another worktree.

    Most answers come from a few files, so that an ordinary denial starts no program.
    """

    def __init__(self, resolved: str, root: str) -> None:
        self.root, self._resolved = root, resolved

    def is_busy(self) -> bool:
        top_level = top_level_of(self.root)
        return bool(top_level and operation_in(git_dir_of(top_level)))

    def is_in_conflict(self) -> bool:
        # `git stash pop` leaves conflicts without being under way.
        if not (self.is_busy() or _has_conflict_markers(self._resolved)):
            return False
        from pathlib import Path

        from geness.worktree.whereabouts import is_unmerged

        return os.path.isfile(self._resolved) and is_unmerged(Path(self.root), self._resolved)

    def is_in_another_worktree(self) -> bool:
        return are_sibling_worktrees(self.root, self._resolved)


def _has_conflict_markers(path: str) -> bool:
    return b"\n=======" in start_of(path, 2**22)


def are_sibling_worktrees(one: str, other: str) -> bool:
    """Whether two paths are in different worktrees of one repository."""
    here, there = top_level_of(one), top_level_of(other)
    return bool(here and there and here != there and _common_dir(here) == _common_dir(there))


def _common_dir(top_level: str) -> str:
    git_dir = git_dir_of(top_level)
    return os.path.realpath(os.path.join(git_dir, os.fsdecode(start_of(f"{git_dir}/commondir", 8192)).strip()))
