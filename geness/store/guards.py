"""`guards/` in the home: a file for each workspace with a task to guard, so that a hook need not open the database.

A file's first line is the workspace's root, for the launcher. The rest is JSON: a copy of what the write rule needs,
which counts only while the database and the two documents are as they were. Standard library only.
"""

import json
import os
from collections.abc import Mapping

from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.write_rule import Guard

_VERSION = 1


class Listed:
    """One guard file. `guard` is None where the copy cannot be trusted, and must be made anew."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.root, self.inode = "", 0
        self.holder: str | None = None
        self.renew_at = 0.0
        self._fields: dict[str, object] = {}
        try:
            with open(path, "rb") as file:
                self.root = os.fsdecode(file.readline()[:-1])
                fields = json.loads(file.read())
            self.inode, self.holder, self.renew_at = fields["inode"], fields["guard"]["holder"], fields["renew_at"]
            self._fields = fields
        except (OSError, ValueError, KeyError, TypeError):
            pass

    @property
    def guard(self) -> Guard | None:
        fields, database = self._fields.get("guard"), self._fields.get("database")
        if self._fields.get("version") != _VERSION or not isinstance(fields, dict) or not isinstance(database, str):
            return None
        if self._fields["sources"] != [commit_counter(database), *documents(f"{self.root}/{fields['folder']}")]:
            return None
        guard = Guard(**fields)
        guard.state, guard.shut_by = State(guard.state), guard.shut_by and (Code(guard.shut_by[0]), guard.shut_by[1])
        return guard


def home_path(environment: Mapping[str, str]) -> str:
    return os.path.realpath(os.path.expanduser(environment.get("GENESS_HOME") or "~/.geness"))


def list_guards(home: str) -> list[Listed]:
    try:
        return [Listed(f"{home}/guards/{name}") for name in os.listdir(f"{home}/guards") if not name.startswith(".")]
    except FileNotFoundError:
        return []


def commit_counter(database: str) -> str | None:
    """The start of SQLite's header, which ends with a number that each commit raises."""
    return _bytes(database, 28)


def documents(task_folder: str) -> list[str | None]:
    return [_bytes(f"{task_folder}/spec.md"), _bytes(f"{task_folder}/plan.md")]


def guard_file(root: str, guard: Guard, database: str, made_from: list[str | None], renew_at: float) -> bytes:
    fields = {
        "version": _VERSION,
        "inode": os.stat(root).st_ino,
        "guard": vars(guard),
        "database": database,
        "sources": made_from,
        "renew_at": renew_at,
    }
    return os.fsencode(root) + b"\n" + json.dumps(fields).encode()


def _bytes(path: str, most: int = 2**20 + 1) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read(min(most, os.fstat(file.fileno()).st_size)).decode("latin-1")
    except OSError:
        return None
