"""The database's tables: the first version, and the migrations that lead from it to today's."""

import sqlite3
from collections.abc import Callable

from geness.store import migrations

# The one at index N leads from version N + 1 to the next. It runs inside a transaction, so it must neither commit
# nor call `executescript`. What has been released is never edited: a change to a table or a record is a new entry.
MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [migrations.name_what_sentences_told]

# Values are JSON in `body`. The other columns are there to find them.
_FIRST_VERSION = """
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


def latest_version() -> int:
    return 1 + len(MIGRATIONS)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create(connection: sqlite3.Connection, version: int) -> None:
    """Creates the tables of the first version, and migrates them to `version`.

    A new database goes through the same migrations as an old one, so the two cannot come to differ.
    """
    connection.executescript(f"BEGIN; {_FIRST_VERSION}; PRAGMA user_version = 1")
    migrate(connection, version)
    connection.commit()


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Runs the migrations that lead to `version`, within the caller's transaction."""
    for migration in MIGRATIONS[version_of(connection) - 1 : version - 1]:
        migration(connection)
    connection.execute(f"PRAGMA user_version = {version}")
