"""Opening the database at today's version: creating it, migrating it, or reading it where it cannot be written."""

import os
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from geness.model.formats.typed import too_new
from geness.store import files, home, schema

# Only macOS heeds it. There, a plain sync leaves the data in the drive's own cache.
_FULL_SYNC = "PRAGMA fullfsync = ON"

_BUSY_SECONDS = 120


class Opened(NamedTuple):
    connection: sqlite3.Connection
    # Where the file had to be written before it could be read, and could not be. The connection is then to a copy.
    write_error: sqlite3.Error | None = None


def connect(path: Path | str) -> sqlite3.Connection:
    # The journal stays in rollback mode: a sandboxed reader cannot open an idle WAL file.
    return sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)


def is_refused_write(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM"))


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def create(path: Path) -> None:
    """Creates the database at the latest version.

    The file appears whole, so a file with no schema is always damage and never a fresh start.
    """
    with closing(connect(":memory:")) as connection, home.writing_in(path.parent), files.staged(path) as temporary:
        schema.create(connection, schema.latest_version())
        _copy(connection, temporary)
        with suppress(FileExistsError):
            os.link(temporary, path)


def save(connection: sqlite3.Connection, path: Path) -> None:
    with home.writing_in(path.parent), files.staged(path) as temporary:
        _copy(connection, temporary)
        # A journal that a crash left would be played into the new file.
        journal_of(path).unlink(missing_ok=True)
        temporary.replace(path)


def open_current(path: Path) -> Opened:
    with ExitStack() as unless_sound:
        connection = unless_sound.enter_context(closing(connect(path)))
        try:
            version = known_version(connection, path)
            # In rollback mode a commit is the removal of the journal, which only this makes outlast a power cut.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute(_FULL_SYNC)
            if version < schema.latest_version():
                _migrate(connection, path)
        except sqlite3.Error as error:
            if not (is_refused_write(error) and os.access(path, os.R_OK)):
                raise
            connection.close()
            return Opened(_copy_in_memory(path), error)
        unless_sound.pop_all()
    return Opened(connection)


def known_version(connection: sqlite3.Connection, path: Path) -> int:
    version = schema.version_of(connection)
    if version > schema.latest_version():
        raise too_new(str(path), version, schema.latest_version())
    if version < 1:
        raise sqlite3.DatabaseError("it is empty")
    return version


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Backs up the database, and migrates it to the latest version.

    If the migration fails, closing the connection rolls it back.
    """
    connection.execute("BEGIN IMMEDIATE")
    # Another process may have done it while this one waited.
    if (version := known_version(connection, path)) < schema.latest_version():
        # The first write shows whether the file and its journal can be written at all.
        connection.execute(f"PRAGMA user_version = {version}")
        # SQLite copies nothing from a connection that is writing. The lock keeps the file as it is meanwhile.
        with closing(connect(path)) as reader:
            save(reader, path.with_suffix(f".v{version}.backup"))
        schema.migrate(connection, schema.latest_version())
    connection.commit()


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    """Returns an in-memory copy of the database, with any crashed commit rolled back, at the latest version."""
    copy = connect(":memory:")
    try:
        with closing(connect(path)) as source:
            schema.version_of(source)
            source.backup(copy)
    except sqlite3.Error:
        _recover_into(copy, path)
    known_version(copy, path)
    schema.migrate(copy, schema.latest_version())
    return copy


def _recover_into(copy: sqlite3.Connection, path: Path) -> None:
    from tempfile import TemporaryDirectory

    def journal() -> bytes:
        with suppress(FileNotFoundError):
            return journal_of(path).read_bytes()
        return b""

    with TemporaryDirectory(prefix="geness-read-") as folder:
        private = Path(folder, path.name)
        # The two belong together only if no writer has recovered the file in between.
        before = None
        while before != (now := journal()):
            before = now
            private.write_bytes(path.read_bytes())
        journal_of(private).write_bytes(now)
        with closing(connect(private)) as source:
            schema.version_of(source)
            source.backup(copy)


def _copy(connection: sqlite3.Connection, temporary: Path) -> None:
    temporary.touch(mode=0o600)
    with closing(connect(temporary)) as target:
        target.execute("PRAGMA journal_mode = OFF")
        target.execute(_FULL_SYNC)
        connection.backup(target)
