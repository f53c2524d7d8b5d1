"""Finds the tasks that a hook's call is about: by session, then by path, then by `cwd`."""

import os

from geness.hosts.caller import WORKER_VARIABLE
from geness.hosts.dialects import Payload
from geness.model.boundary.write_rule import Guard
from geness.model.lifecycle import State
from geness.store.guards import Listed, home_path, list_guards
from geness.worktree.targets import find_root


class Context:
    def __init__(self, payload: Payload) -> None:
        self.session = os.environ.get(WORKER_VARIABLE) or payload.session
        self.cwd = payload.cwd
        self.home = home_path(os.environ)
        self._listed = list_guards(self.home)
        self.held = [listed for listed in self._listed if listed.holder == self.session and os.path.isdir(listed.root)]
        self._guards: dict[str, Guard | None] = {}

    def guards_of_write(self, resolved: str) -> list[tuple[str, Guard]]:
        """Returns the write guards that judge a write to this path, each with its root.

        For a path that is in no project, such as the home, it falls back on the guards of the `cwd`.
        """
        return self.guards_at(resolved) or ([] if find_root(resolved) else self.guards_at(self.cwd))

    def guards_at(self, path: str) -> list[tuple[str, Guard]]:
        """Returns the write guards that apply at this path, each with its root.

        A session that holds a task is judged by that task wherever it goes.
        """
        root = find_root(os.path.realpath(path)) if self._listed else None
        here = next((listed for listed in self._listed if listed.root == root), None)
        if root and here is None and any(listed.inode in (0, os.stat(root).st_ino) for listed in self._listed):
            # The folder may have been renamed since it was listed.
            here = Listed("")
        candidates = {} if here in self.held else {listed.root: listed for listed in self.held}
        if root and here:
            candidates[root] = here
        found = ((root, self._guard(root, listed)) for root, listed in candidates.items())
        # A paused task binds only the session that paused it.
        return [
            (root, guard)
            for root, guard in found
            if guard and (guard.state is not State.PAUSED or guard.holder == self.session)
        ]

    def _guard(self, root: str, listed: Listed) -> Guard | None:
        if root not in self._guards:
            guard = listed.guard
            if guard is None or (listed in self.held and guard.state is not State.PAUSED and listed.is_due_for_renewal):
                from geness.entry.hook_events import refreshed_guard

                guard = refreshed_guard(root, self.session)
            self._guards[root] = guard
        return self._guards[root]
