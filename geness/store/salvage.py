"""Making a sound database out of the tasks that are still whole in a damaged one."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from geness.model.codes import Code
from geness.model.memory.events import event_in_line
from geness.model.request import NO_TASK
from geness.model.result import Refusal
from geness.store import connections, schema
from geness.store.aside import Aside
from geness.store.candidates import Candidates
from geness.store.database import Database, is_environments_fault
from geness.store.runtime import Runtime

# The tables that a task cannot do without. With one row less, an older pass could stand in for a newer failure.
_VITAL = ("tasks", "events", "entries", "evidence")
_OTHERS = ("leases", "requests", "trees")


def examine(runtime: Runtime) -> None:
    """Raises where the database is damaged."""
    database = runtime.database
    finding = database.value("PRAGMA integrity_check(1)")
    if finding not in (None, "ok"):
        raise database.corrupt(" ".join(str(finding).split()))
    for task_id in runtime.task_ids():
        _examine_task(runtime, task_id)
    runtime.requests(NO_TASK)
    Candidates(database).unlogged()
    Candidates(database).logged()


def salvage(runtime: Runtime, aside: Aside) -> list[str] | None:
    """Replaces a damaged database with one that has its whole tasks, and keeps a copy of the damaged one aside.

    Returns the ids of the tasks that were saved, or None if the database is sound.
    """
    path = runtime.database.path
    with _alone_in(runtime.folder):
        runtime.database.close()
        try:
            examine(runtime)
            return None
        except Refusal as refused:
            if refused.result.reasons[0].code is not Code.STATE_CORRUPT:
                raise
        runtime.database.close()
        for file in filter(Path.exists, (path, connections.journal_of(path))):
            aside.copy(file, file.name)
        with (
            runtime.database.explaining(),
            closing(connections.connect(path)) as damaged,
            closing(connections.connect(":memory:")) as sound,
        ):
            # Without this, SQLite reads nothing of a file that was cut short.
            _rows(damaged, "PRAGMA writable_schema = ON")
            # A writer that the damage has not stopped must not commit what the new file would lack.
            _rows(damaged, "BEGIN IMMEDIATE")
            _copy_readable(damaged, sound)
            saved = _drop_broken(runtime, sound)
            connections.save(sound, path)
    return saved


def _examine_task(runtime: Runtime, task_id: str) -> None:
    try:
        runtime.examine(task_id)
    except (ValueError, TypeError, AttributeError) as error:
        raise runtime.database.corrupt(f"a record of the task {task_id} cannot be read: {error}") from error
    except Refusal as refused:
        if refused.result.reasons[0].code is not Code.NO_TASK:
            raise
        raise runtime.database.corrupt(f"the task {task_id} cannot be found") from refused


def _copy_readable(damaged: sqlite3.Connection, sound: sqlite3.Connection) -> None:
    ((version,),) = _rows(damaged, "PRAGMA user_version") or [(0,)]
    schema.create(sound, version if 1 <= version <= schema.latest_version() else schema.latest_version())
    broken = set()
    listings = (_rows(damaged, f"SELECT id FROM tasks {way}") or () for way in ("", "NOT INDEXED"))
    task_ids = {name for listing in listings for (name,) in listing}
    for (table,) in sound.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        rows = _rows(damaged, f"SELECT * FROM {table} NOT INDEXED")
        if rows is None and table in (*_VITAL, *_OTHERS):
            # The damaged page may hold rows of some tasks only, and an index leads around it.
            found = {name: _rows(damaged, f"SELECT * FROM {table} WHERE {_key(table)} = ?", name) for name in task_ids}
            broken |= {name for name, own in found.items() if own is None and table in _VITAL}
            rows = [row for own in found.values() for row in own or ()]
        if rows is None and table == "workspaces":
            # The index of the paths has all that matters. The next change notes the inode again.
            rows = _rows(damaged, "SELECT id, path, '' FROM workspaces ORDER BY path")
        for row in rows or ():
            with suppress(sqlite3.DatabaseError):
                sound.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    sound.executemany("DELETE FROM tasks WHERE id = ?", [(task_id,) for task_id in broken])
    schema.migrate(sound, schema.latest_version())


def _drop_broken(runtime: Runtime, sound: sqlite3.Connection) -> list[str]:
    copy = Runtime(runtime.folder.parents[1], runtime.folder.name)
    copy.database = Database(runtime.database.path, connections.Opened(sound))
    sound.execute("DELETE FROM tasks WHERE workspace NOT IN (SELECT id FROM workspaces)")
    for task_id in [*copy.task_ids(), NO_TASK]:
        # A card can be asked for again, so one that cannot be read costs no task.
        try:
            copy.requests(task_id)
        except Refusal:
            sound.execute("DELETE FROM requests WHERE task = ?", (task_id,))
    for task_id in copy.task_ids():
        try:
            _examine_task(copy, task_id)
        except Refusal:
            sound.execute("DELETE FROM tasks WHERE id = ?", (task_id,))
    for table in (*_VITAL[1:], *_OTHERS):
        sound.execute(f"DELETE FROM {table} WHERE task != ? AND task NOT IN (SELECT id FROM tasks)", (NO_TASK,))
    for number, body in sound.execute("SELECT number, body FROM lesson_events").fetchall():
        try:
            event_in_line(body, "a lesson's event")
        except Refusal:
            sound.execute("DELETE FROM lesson_events WHERE number = ?", (number,))
    return copy.task_ids()


def _key(table: str) -> str:
    return "id" if table == "tasks" else "task"


def _rows(connection: sqlite3.Connection, statement: str, *values: object) -> list[Any] | None:
    """Returns the statement's rows, or None if damage keeps them from being read."""
    try:
        return connection.execute(statement, values).fetchall()
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if is_environments_fault(error):
            raise
        return None


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
