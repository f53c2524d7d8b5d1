"""The SQLite file of one project: its schema, its transactions, and what its errors mean."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from geness.model.codes import Code
from geness.model.formats.typed import too_new
from geness.model.result import Refusal, refusal
from geness.store import home

SCHEMA_VERSION = 1
_BUSY_SECONDS = 120

# Values are JSON in `body`. The other columns are there to find them.
_SCHEMA = """
CREATE TABLE workspaces (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, inode TEXT NOT NULL);
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, workspace INTEGER NOT NULL REFERENCES workspaces, slug TEXT NOT NULL,
    state TEXT NOT NULL, is_active INTEGER NOT NULL, last_event INTEGER NOT NULL, body TEXT NOT NULL);
CREATE UNIQUE INDEX one_active_task ON tasks (workspace) WHERE is_active;
CREATE INDEX tasks_by_recency ON tasks (workspace, is_active, last_event);
CREATE TABLE leases (task TEXT PRIMARY KEY, holder TEXT, epoch INTEGER NOT NULL, renewed_at REAL NOT NULL);
CREATE TABLE events (
    number INTEGER PRIMARY KEY, task TEXT NOT NULL, kind TEXT NOT NULL, operation TEXT, body TEXT NOT NULL);
CREATE INDEX events_by_task ON events (task);
CREATE INDEX events_by_kind ON events (task, kind);
CREATE UNIQUE INDEX one_event_per_operation ON events (task, operation) WHERE operation IS NOT NULL;
CREATE TABLE entries (number INTEGER PRIMARY KEY, task TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX entries_by_task ON entries (task);
CREATE TABLE evidence (number INTEGER PRIMARY KEY, task TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX evidence_by_task ON evidence (task);
CREATE TABLE requests (
    number INTEGER PRIMARY KEY, task TEXT NOT NULL, code TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (code, task));
CREATE INDEX requests_by_task ON requests (task);
CREATE TABLE lesson_events (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, lesson TEXT NOT NULL, task TEXT NOT NULL,
    stage TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX lesson_events_by_lesson ON lesson_events (lesson);
CREATE INDEX lesson_events_by_task ON lesson_events (task);
CREATE INDEX lesson_events_by_stage ON lesson_events (stage);
CREATE TABLE trees (task TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (task, id))
"""


class Database:
    """Reads as empty until the first write creates it, so that looking needs no writable home."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._depth = 0

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._explaining():
            exists = self._connection or self.path.exists()
            return self._connect().execute(statement, values).fetchall() if exists else []

    def value(self, statement: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(statement, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Whole or not at all. An inner one joins the outer one."""
        if self._depth:
            yield
            return
        connection = self._begin()
        self._depth = 1
        try:
            yield
            with self._explaining():
                connection.commit()
        finally:
            self._depth = 0
            with suppress(sqlite3.Error):
                connection.rollback()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def corrupt(self, cause: object) -> Refusal:
        message = (
            f"The state database is damaged ({cause}). Restore {self.path} from a backup, or move it aside "
            "to start afresh: that loses the state of this project's tasks, but not their documents or your code."
        )
        return refusal(Code.STATE_CORRUPT, str(self.path), message)

    def _begin(self) -> sqlite3.Connection:
        with self._explaining():
            if not self.path.exists():
                self._create()
            connection = self._connect()
            connection.execute("BEGIN IMMEDIATE")
        return connection

    def _create(self) -> None:
        """It appears whole, so a file with no schema is always damage and never a fresh start."""
        temporary = self.path.with_name(f".{os.urandom(4).hex()}.new")
        with home.writing_in(self.path.parent):
            temporary.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(temporary)) as connection:
                connection.executescript(f"BEGIN; {_SCHEMA}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT")
            with suppress(FileExistsError):
                os.link(temporary, self.path)
        finally:
            temporary.unlink()

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            with ExitStack() as unless_sound:
                # The journal stays in rollback mode: a sandboxed reader cannot open an idle WAL file.
                connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
                unless_sound.callback(connection.close)
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > SCHEMA_VERSION:
                    raise too_new(str(self.path), version, SCHEMA_VERSION)
                if version < 1:
                    raise self.corrupt("it is empty")
                unless_sound.pop_all()
            self._connection = connection
        return self._connection

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
                raise home.read_only(self.path.parent) from error
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_NOMEM")):
                message = f"Geness could not use {self.path} ({error}). Nothing changed; mend that and try again."
                raise refusal(Code.IO_FAILED, str(self.path), message) from error
            raise self.corrupt(error) from error
