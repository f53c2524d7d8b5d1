"""The SQLite file of one project: its transactions, and what its errors mean."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from geness.model.codes import Code
from geness.model.result import Next, Refusal, refusal
from geness.model.wording import phrase
from geness.store import connections, home
from geness.store.guards import COUNTER_BYTES

REPAIR = Next("user", "geness doctor --repair", phrase("It keeps what is damaged aside, and deletes nothing."))


class Database:
    """The connection to one project's database.

    It reads as empty until the first write creates the file, so that reading needs no writable home.
    """

    def __init__(self, path: Path, opened: connections.Opened | None = None) -> None:
        self.path = path
        self._opened = opened
        self._depth = 0
        self._descriptor: int | None = None

    @property
    def is_in_transaction(self) -> bool:
        return bool(self._depth)

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self.explaining():
            exists = self._opened or self.path.exists()
            return self._open().connection.execute(statement, values).fetchall() if exists else []

    def value(self, statement: str, *values: object) -> Any:
        return next((row[0] for row in self.rows(statement, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Runs the block as one transaction, which is stored whole or not at all. An inner one joins the outer one."""
        if self._depth:
            yield
            return
        connection = self._writable()
        try:
            self._depth = 1
            with self.explaining():
                connection.execute("BEGIN IMMEDIATE")
                # A newer Geness may have migrated the file while this command ran.
                connections.known_version(connection, self.path)
            yield
            with self.explaining():
                connection.commit()
        finally:
            self._depth = 0
            with suppress(sqlite3.Error):
                connection.rollback()

    def commit_counter(self) -> str:
        """Returns the start of the file's header, which changes with each commit, as a hook reads it.

        Inside a transaction, it is the value for the state that the transaction sees.
        """
        # It stays open: closing any handle on the file would drop SQLite's locks.
        if self._descriptor is None:
            self._descriptor = os.open(self.path, os.O_RDONLY)
        return os.pread(self._descriptor, COUNTER_BYTES, 0).decode("latin-1")

    def close(self) -> None:
        if self._opened:
            self._opened.connection.close()
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._opened = self._descriptor = None

    def corrupt(self, cause: object) -> Refusal:
        """Returns the refusal for a damaged database.

        If a newer Geness wrote the file, it raises that refusal instead.
        """
        if self._opened:
            with suppress(sqlite3.Error):
                connections.known_version(self._opened.connection, self.path)
        message = phrase(
            "The state database is damaged ({own_cause}). Restore {path} from a backup, or run `{run}`, which "
            "saves each task that is still whole. Your documents and your code are not affected.",
            own_cause=cause,
            path=self.path,
            run=REPAIR.run,
        )
        return refusal(Code.STATE_CORRUPT, str(self.path), message, REPAIR)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not is_environments_fault(error):
                raise self.corrupt(error) from error
            # SQLite says "cannot open" of a journal on a full disk too.
            if connections.is_refused_write(error) and home.is_read_only(self.path):
                raise home.read_only(self.path.parent) from error
            message = phrase(
                "Geness could not use {path} ({error}). See that its disk has room, and try again.",
                path=self.path,
                error=error,
            )
            raise refusal(Code.IO_FAILED, str(self.path), message) from error

    def _writable(self) -> sqlite3.Connection:
        with self.explaining():
            if not self.path.exists():
                connections.create(self.path)
            opened = self._open()
            if opened.write_error:
                raise opened.write_error
        return opened.connection

    def _open(self) -> connections.Opened:
        self._opened = self._opened or connections.open_current(self.path)
        return self._opened


def is_environments_fault(error: Exception) -> bool:
    """Whether the environment caused the error, as a full disk does, rather than damage, which no retry gets past."""
    passing = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_NOMEM")
    return connections.is_refused_write(error) or getattr(error, "sqlite_errorname", "").startswith(passing)
