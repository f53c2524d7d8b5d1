"""What one command has read of the user's repository."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geness.model.boundary.tree import Work
from geness.model.shortcuts.signs import Signs
from geness.worktree.git import Repository, open_repository


class TreeCache:
    """A cache that lets a command read git and the tree only once.

    Whatever may change the files, such as a check, runs inside `changing`.
    """

    def __init__(self) -> None:
        # By what was searched.
        self.signs: dict[str, Signs] = {}
        # The tasks of which git keeps no newer documents elsewhere.
        self.at_hand: set[str] = set()
        self.opened: Repository | None = None
        # The last comparison of the tree, with what it depended on.
        self.compared: tuple[object, Work | None] | None = None
        # The same for the tests. It outlives a check, since what it depends on includes every file's content.
        self.tests: tuple[object, Any] | None = None

    def repository(self, root: Path) -> Repository:
        self.opened = self.opened or open_repository(root)
        return self.opened

    def work(self, basis: object, compare: Callable[[], Work | None]) -> Work | None:
        if self.compared is None or self.compared[0] != basis:
            self.compared = (basis, compare())
        return self.compared[1]

    @contextmanager
    def changing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.forget()

    def forget(self) -> None:
        self.opened = self.compared = None
        self.at_hand.clear()
