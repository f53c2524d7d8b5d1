"""The records of one project's tasks: the authority for state, approvals and verdicts."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import attrs
import cattrs

from geness.model import lifecycle
from geness.model.boundary.manifest import Contents
from geness.model.checks.evidence import Evidence
from geness.model.codes import Code
from geness.model.formats.typed import is_a
from geness.model.lease import Lease
from geness.model.request import Request
from geness.model.result import refusal
from geness.model.spec.digest import PROFILE, contract_digest
from geness.model.spec.ledger import Entry
from geness.model.task import Event, Task
from geness.store.database import Database

T = TypeVar("T")

# Defaults are stored too, so that a record means the same whatever a later release defaults to.
# The base converter generates no code, which a command would pay for each time that it starts.
_converter = cattrs.BaseConverter(detailed_validation=False)
_converter.register_structure_hook_func(is_a(Annotated), lambda value, _: value)


def runtime_folder(home: Path, project_id: str) -> Path:
    return home / "runtime" / project_id


class Runtime:
    def __init__(self, home: Path, project_id: str) -> None:
        self.folder = runtime_folder(home, project_id)
        self.database = Database(self.folder / "state.sqlite")

    def task_folder(self, task_id: str) -> Path:
        return self.folder / "tasks" / task_id

    def workspace_id(self, root: Path) -> int | None:
        """Returns the id of the workspace at `root`, or None if none is recorded.

        It looks by path, and then by inode among those whose old path is gone, which finds a renamed folder.
        """
        rows = self.database.rows
        for (found,) in rows("SELECT id FROM workspaces WHERE path = ?", os.fsencode(root)):
            return int(found)
        for found, old_path in rows("SELECT id, path FROM workspaces WHERE inode = ?", _inode(root)):
            # A new clone can be given a deleted one's inode, but not its tasks' folders.
            latest = self.default_task(found)
            if not os.path.exists(old_path) and latest and (root / latest.folder).is_dir():
                return int(found)
        return None

    def workspace_roots(self) -> dict[int, Path]:
        return {
            number: Path(os.fsdecode(path)) for number, path in self.database.rows("SELECT id, path FROM workspaces")
        }

    def workspace_of(self, task_id: str) -> int | None:
        found: int | None = self.database.value("SELECT workspace FROM tasks WHERE id = ?", task_id)
        return found

    def claim_workspace(self, root: Path) -> int:
        self.database.rows(
            "INSERT INTO workspaces VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET path = ?2, inode = ?3 "
            "WHERE path != ?2 OR inode != ?3",
            self.workspace_id(root),
            os.fsencode(root),
            _inode(root),
        )
        return int(self.database.value("SELECT id FROM workspaces WHERE path = ?", os.fsencode(root)))

    def task(self, task_id: str) -> Task:
        for task in self._load(Task, "SELECT body FROM tasks WHERE id = ?", task_id):
            return task
        raise refusal(Code.NO_TASK, task_id, "The task was not recorded, or is no longer. Start it again.")

    def task_ids(self) -> list[str]:
        """Returns the ids of the tasks in every workspace of the project."""
        return [name for (name,) in self.database.rows("SELECT id FROM tasks ORDER BY id")]

    def default_task(self, workspace: int | None) -> Task | None:
        """Returns the workspace's active task, else the one that changed last."""
        statement = "SELECT body FROM tasks WHERE workspace = ? ORDER BY is_active DESC, last_event DESC LIMIT 1"
        return next(iter(self._load(Task, statement, workspace)), None)

    def tasks_newest_first(self, workspace: int | None) -> Iterator[Task]:
        statement = "SELECT id FROM tasks WHERE workspace = ? ORDER BY last_event DESC"
        return (self.task(name) for (name,) in self.database.rows(statement, workspace))

    def changed_since(self, task_id: str, workspace: int | None) -> list[Task]:
        """Returns the workspace's completed tasks that have changed since this task began."""
        began = self.database.value("SELECT min(number) FROM events WHERE task = ?", task_id)
        return self.tasks(workspace, lifecycle.State.COMPLETED, began) if began else []

    def tasks_named(self, workspace: int | None, name: str) -> list[Task]:
        statement = "SELECT body FROM tasks WHERE workspace = ?1 AND ?2 IN (id, slug, slug || '--' || id)"
        return self._load(Task, statement, workspace, name)

    def tasks(self, workspace: int | None, state: lifecycle.State | None = None, after_event: int = 0) -> list[Task]:
        statement = (
            "SELECT body FROM tasks WHERE workspace = ?1 AND (?2 IS NULL OR state = ?2) AND last_event > ?3 "
            "ORDER BY last_event"
        )
        return self._load(Task, statement, workspace, state, after_event)

    def project_tasks(self) -> list[Task]:
        return self._load(Task, "SELECT body FROM tasks ORDER BY last_event")

    def ended_tasks(self) -> list[Task]:
        """Returns the tasks that have ended, in every workspace of the project."""
        return self._load(Task, "SELECT body FROM tasks WHERE state IN (?, ?) ORDER BY last_event", *lifecycle.ENDED)

    def save_task(self, workspace: int, task: Task) -> None:
        self.database.rows(
            "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
            "ON CONFLICT (id) DO UPDATE SET state = ?4, is_active = ?5, last_event = ?6, body = ?7",
            *(task.id, workspace, task.slug, task.state, task.state in lifecycle.ACTIVE),
            *(self.last_event_number(), _dump(task)),
        )

    def lease(self, task_id: str) -> Lease:
        rows = self.database.rows("SELECT holder, epoch, renewed_at FROM leases WHERE task = ?", task_id)
        return Lease(*rows[0]) if rows else Lease()

    def save_lease(self, task_id: str, lease: Lease) -> None:
        values = (task_id, lease.holder, lease.epoch, lease.renewed_at)
        self.database.rows("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", *values)

    def events(self, task_id: str, latest: int = -1) -> list[Event]:
        statement = "SELECT body FROM events WHERE task = ? ORDER BY number DESC LIMIT ?"
        return self._load(Event, statement, task_id, latest)[::-1]

    def event_of(self, task_id: str, operation: str) -> Event | None:
        statement = "SELECT body FROM events WHERE task = ? AND operation = ?"
        return next(iter(self._load(Event, statement, task_id, operation)), None)

    def last_event_of_kind(self, task_id: str, kind: str) -> Event | None:
        statement = "SELECT body FROM events WHERE task = ? AND kind = ? ORDER BY number DESC LIMIT 1"
        return next(iter(self._load(Event, statement, task_id, kind)), None)

    def last_event_number(self) -> int:
        return int(self.database.value("SELECT max(number) FROM events") or 0)

    def add_event(self, task_id: str, event: Event, operation: str | None = None) -> None:
        self.database.rows("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", task_id, event.kind, operation, _dump(event))

    def ledger(self, task_id: str) -> list[Entry]:
        return self._load(Entry, "SELECT body FROM entries WHERE task = ? ORDER BY number", task_id)

    def add_entries(self, task_id: str, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.database.rows("INSERT INTO entries VALUES (NULL, ?, ?)", task_id, _dump(entry))

    def evidence(self, task_id: str) -> list[Evidence]:
        return self._load(Evidence, "SELECT body FROM evidence WHERE task = ? ORDER BY number", task_id)

    def evidence_of(self, task_id: str, criterion: str) -> list[Evidence]:
        return [item for item in self._evidence_with(task_id, criterion) if item.criterion == criterion]

    def first_evidence(self, task_id: str, purpose: str, command: str) -> Evidence | None:
        found = self._evidence_with(task_id, command)
        return next((item for item in found if (item.purpose, item.command) == (purpose, command)), None)

    def next_evidence_id(self, task_id: str) -> str:
        return f"E-{self.database.value('SELECT count(*) + 1 FROM evidence WHERE task = ?', task_id)}"

    def add_evidence(self, task_id: str, evidence: Evidence) -> None:
        self.database.rows("INSERT INTO evidence VALUES (NULL, ?, ?)", task_id, _dump(evidence))

    def requests(self, task_id: str) -> list[Request]:
        return self._load(Request, "SELECT body FROM requests WHERE task = ? ORDER BY number", task_id)

    def awaits_revision(self, task: Task) -> bool:
        """Whether a completed task has a card that would open it again."""
        last = self.requests(task.id)[-1:] if task.state is lifecycle.State.COMPLETED else ()
        return any(request.kind == "revise" and request.answer is None for request in last)

    def task_that_asked(self, workspace: int | None, code: str) -> str | None:
        statement = "SELECT task FROM requests JOIN tasks ON task = id WHERE code = ? AND workspace = ?"
        found: str | None = self.database.value(statement, code, workspace)
        return found

    def save_request(self, task_id: str, request: Request) -> None:
        statement = "INSERT OR REPLACE INTO requests VALUES (NULL, ?, ?, ?)"
        self.database.rows(statement, task_id, request.code, _dump(request))

    def drop_request(self, task_id: str, code: str) -> None:
        self.database.rows("DELETE FROM requests WHERE task = ? AND code = ?", task_id, code)

    def has_unsettled_lessons(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM lesson_events WHERE stage = 'new' LIMIT 1"))

    def tree(self, task_id: str, tree_id: str) -> Contents | None:
        """Returns a tree that evidence was taken on, as its difference from the baseline, or None if it is gone."""
        statement = "SELECT body FROM trees WHERE task = ? AND id = ?"
        return next(iter(self._load(dict[str, str], statement, task_id, tree_id)), None)

    def save_tree(self, task_id: str, tree_id: str, difference: Contents) -> None:
        self.database.rows("INSERT OR REPLACE INTO trees VALUES (?, ?, ?)", task_id, tree_id, _dump(difference))

    def drop_trees(self, task_id: str) -> None:
        self.database.rows("DELETE FROM trees WHERE task = ?", task_id)

    def examine(self, task_id: str) -> None:
        """Reads every record of the task, and raises if one is damaged.

        SQLite's own check does not look inside them.
        """
        task, lease = self.task(task_id), self.lease(task_id)
        ledger, events, evidence = self.ledger(task_id), self.events(task_id), self.evidence(task_id)
        self.requests(task_id)
        self._load(dict[str, str], "SELECT body FROM trees WHERE task = ?", task_id)
        receipt = task.contract_receipt
        soundness = {
            "record": task.id == task_id,
            "lease": isinstance(lease.epoch, int) and isinstance(lease.renewed_at, float),
            "ledger": bool(ledger),
            "history": {event.revision for event in events} >= set(range(1, min(task.revision, len(events) + 1) + 1)),
            "evidence": all(item.id == f"E-{number}" for number, item in enumerate(evidence, 1)),
            "contract": not receipt or receipt.profile != PROFILE or receipt.digest == contract_digest(task.contract),
        }
        for part in (part for part, is_sound in soundness.items() if not is_sound):
            raise self.database.corrupt(f"the {part} of the task {task_id} is not as it was stored")

    def _evidence_with(self, task_id: str, text: str) -> list[Evidence]:
        """Returns the records that have this text as a value. Searching costs far less than reading them all."""
        statement = "SELECT body FROM evidence WHERE task = ? AND instr(body, ?) ORDER BY number"
        return self._load(Evidence, statement, task_id, _dump(text))

    def _load(self, kind: type[T], statement: str, *values: object) -> list[T]:
        rows = self.database.rows(statement, *values)
        read: Callable[[str, Any], Any] = _read_frozen if attrs.has(kind) else _read
        try:
            return [read(body, kind) for (body,) in rows]
        except (ValueError, TypeError, KeyError, AttributeError, cattrs.errors.CattrsError) as error:
            raise self.database.corrupt(f"a record cannot be read: {error}") from error


def _read(body: str, kind: Any) -> Any:
    return _converter.structure(json.loads(body), kind)


# A command reads the same records many times over.
_read_frozen = lru_cache(maxsize=2048)(_read)


def _dump(value: object) -> str:
    return json.dumps(_converter.unstructure(value), separators=(",", ":"))


def _inode(root: Path) -> str:
    status = root.stat()
    return f"{status.st_dev}:{status.st_ino}"
