"""`guards/` in the home: a file for each workspace with a task to guard, so that a hook need not open the database.

A file's first line is the workspace's root, for the launcher. The rest is JSON: a copy of what the write rule needs,
which counts only while the database and the two documents are as they were. Standard library only.
"""

import json
import os
import time
from collections.abc import Mapping

from geness.model.boundary.write_rule import Guard
from geness.model.lifecycle import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_VERSION = 1
# The start of SQLite's header, which ends with a number that each commit raises.
COUNTER_BYTES = 28


class Listed:
    """One guard file. `guard` is None where the copy cannot be trusted, and must be made anew."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.root, self.inode = "", 0
        self.holder: str | None = None
        self._renewed_at = self._renew_at = 0.0
        self._fields: dict[str, Any] = {}
        try:
            with open(path, "rb") as file:
                self.root = os.fsdecode(file.readline()[:-1])
                fields = json.loads(file.read())
            self.inode, self.holder = fields["inode"], fields["guard"]["holder"]
            self._renewed_at, self._renew_at = map(float, fields["renewal"])
            self._fields = fields
        except (OSError, ValueError, KeyError, TypeError):
            pass

    @property
    def guard(self) -> Guard | None:
        stored = self._fields
        try:
            fields = stored["guard"]
            sources = [_bytes(stored["database"], COUNTER_BYTES), *documents(f"{self.root}/{fields['folder']}")]
            if (stored["version"], stored["sources"]) != (_VERSION, sources):
                return None
            guard = Guard(**fields)
            guard.state = State(guard.state)
            if guard.shut_by:
                from geness.model.codes import Code

                guard.shut_by = (Code(guard.shut_by[0]), guard.shut_by[1])
        except (ValueError, LookupError, TypeError):
            return None
        return guard

    def agrees_with(self, root: str, guard: Guard) -> bool:
        """Whether this file is readable and matches the root and the guard.

        A copy that can tell that it is out of date counts as matching, since it does no harm.
        """
        copy = self.guard
        is_same = copy is None or json.dumps(vars(copy)) == json.dumps(vars(guard))
        return self.root == root and bool(self._fields) and is_same

    @property
    def is_due_for_renewal(self) -> bool:
        """Whether the lease is due for renewal, by the lease's clock, which starts again when the machine does."""
        return not self._renewed_at <= time.monotonic() <= self._renew_at


def home_path(environment: Mapping[str, str]) -> str:
    return os.path.realpath(os.path.expanduser(environment.get("GENESS_HOME") or "~/.geness"))


def list_guards(home: str) -> list[Listed]:
    try:
        return [Listed(f"{home}/guards/{name}") for name in os.listdir(f"{home}/guards") if not name.startswith(".")]
    except FileNotFoundError:
        return []


def documents(task_folder: str) -> list[str | None]:
    return [_bytes(f"{task_folder}/spec.md"), _bytes(f"{task_folder}/plan.md")]


def guard_file(root: str, guard: Guard, database: str, made_from: list[str | None], renewal: list[float]) -> bytes:
    fields = {
        "version": _VERSION,
        "inode": os.stat(root).st_ino,
        "guard": vars(guard),
        "database": database,
        "sources": made_from,
        "renewal": renewal,
    }
    return os.fsencode(root) + b"\n" + json.dumps(fields).encode()


def _bytes(path: str, most: int = 2**20 + 1) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read(min(most, os.fstat(file.fileno()).st_size)).decode("latin-1")
    except OSError:
        return None
