"""The events of lessons in the runtime, where each is first stored.

An event is `new` until its lesson has been evaluated with it. Then it is `held`, for a lesson that has not earned
its place, or `logged`. A logged event is only a spare copy, from which a damaged log can be repaired.
"""

from collections.abc import Iterable
from typing import Literal

from geness.model.memory.events import LessonEvent, event_in_line, line_of
from geness.model.result import Refusal
from geness.store.database import Database


class Candidates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, events: Iterable[LessonEvent]) -> None:
        statement = "INSERT OR IGNORE INTO lesson_events VALUES (NULL, ?, ?, ?, 'new', ?)"
        for event in events:
            self._database.rows(statement, event.event_id, event.lesson_id, event.run_id, line_of(event))

    def mark(self, events: Iterable[LessonEvent], stage: Literal["held", "logged"]) -> None:
        statement = "UPDATE lesson_events SET stage = ? WHERE id = ? AND stage != 'logged'"
        for event in events:
            self._database.rows(statement, stage, event.event_id)

    def unlogged(self, lesson_id: str | None = None) -> list[LessonEvent]:
        if lesson_id is None:
            return self._load("stage IN ('new', 'held')")
        return self._load("lesson = ? AND stage != 'logged'", lesson_id)

    def unsettled(self) -> list[LessonEvent]:
        """Returns the unlogged events of each lesson that has a `new` event."""
        return self._load("stage != 'logged' AND lesson IN (SELECT lesson FROM lesson_events WHERE stage = 'new')")

    def logged(self) -> list[LessonEvent]:
        return self._load("stage = 'logged'")

    def met_by(self, task_id: str) -> list[LessonEvent]:
        """Returns all events that the runtime has of the lessons that the task met or was told."""
        return self._load("lesson IN (SELECT lesson FROM lesson_events WHERE task = ?)", task_id)

    def _load(self, condition: str, *values: object) -> list[LessonEvent]:
        rows = self._database.rows(f"SELECT body FROM lesson_events WHERE {condition} ORDER BY number", *values)
        try:
            return [event_in_line(body, "a lesson's event") for (body,) in rows]
        except Refusal as refused:
            raise self._database.corrupt(refused) from refused
