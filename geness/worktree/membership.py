"""Which untracked files are left out of the tree, whatever git's ignore rules say."""

import os
from collections.abc import Collection
from pathlib import Path

from geness.model import scope
from geness.model.boundary.tree import is_cache
from geness.model.spec.contract import Contract


class Membership:
    def __init__(
        self,
        root: Path,
        home: Path,
        contract: Contract,
        placeholders: Collection[str],
        hosts_own: Collection[str],
        known: Collection[str],
    ) -> None:
        """Sets up the rules for one contract. `known` are the baseline's files."""
        self._root = root
        self._outputs = contract.outputs
        self._placeholders = placeholders
        self._known = known
        self._is_tool_folder = {"": False}
        own_folders = [
            scope.TASKS_FOLDER,
            *([str(home.relative_to(root))] if home.is_relative_to(root) else []),
        ]
        # Left out even when tracked.
        self.own_prefixes = (*(f"{folder}/" for folder in own_folders), scope.ATTRIBUTES_FILE, *hosts_own)

    def is_output(self, path: str) -> bool:
        return bool(self._outputs) and scope.matches(self._outputs, path) and not scope.is_reserved(path)

    def leaves_out(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return (
            path.startswith(self.own_prefixes)
            or is_cache(name)
            or self._is_tools(folder)
            or self.is_output(path)
            or self._is_placeholder(path)
        )

    def _is_tools(self, folder: str) -> bool:
        if folder not in self._is_tool_folder:
            parent, _, name = folder.rpartition("/")
            self._is_tool_folder[folder] = self._is_tools(parent) or is_cache(name) or self._is_environment(folder)
        return self._is_tool_folder[folder]

    def _is_environment(self, folder: str) -> bool:
        place = f"{self._root}/{folder}"
        is_marked = os.path.isfile(f"{place}/pyvenv.cfg") and os.path.lexists(f"{place}/bin/python")
        # A marker dropped into a source folder must not hide what is added there.
        return (is_marked or os.path.isfile(f"{place}/conda-meta/history")) and not any(
            path.startswith(f"{folder}/") for path in self._known
        )

    def _is_placeholder(self, path: str) -> bool:
        if path.partition("/")[0] not in self._placeholders:
            return False
        try:
            return (self._root / path).lstat().st_size == 0
        except OSError:
            return True
