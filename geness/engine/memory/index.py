"""The search index over the log. It holds nothing that the log does not, so it can always be thrown away."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from geness.model.memory.evaluator import EVALUATOR, RETRIEVED, Lesson, Status, evaluate
from geness.model.memory.events import LessonEvent, event_in_line, line_of
from geness.model.memory.paths import stem
from geness.model.memory.retrieval import Match, Told, one_line
from geness.model.memory.words import indexed
from geness.model.wording import visible
from geness.store import connections

# Raised with any change to the tables or to the terms.
_VERSION = f"1 {EVALUATOR}"
# How many matches of the text, and of each path, are looked at.
_SHORTLIST = 60
_SCHEMA = """
CREATE TABLE source (stamp TEXT NOT NULL);
CREATE TABLE events (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, lesson TEXT NOT NULL, line TEXT NOT NULL);
CREATE INDEX events_by_lesson ON events (lesson);
CREATE TABLE lessons (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL, text TEXT NOT NULL, paths TEXT NOT NULL);
CREATE INDEX lessons_by_status ON lessons (status);
CREATE TABLE stems (stem TEXT NOT NULL, lesson TEXT NOT NULL, PRIMARY KEY (stem, lesson)) WITHOUT ROWID;
CREATE INDEX stems_by_lesson ON stems (lesson);
CREATE VIRTUAL TABLE terms USING fts5(text, paths, tokenize = 'porter unicode61');
INSERT INTO source VALUES ('');
"""
_TOLD = "lessons.id, lessons.status, lessons.text, lessons.paths"


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @classmethod
    def open(cls, path: Path, stamp: str) -> "Index | None":
        """Opens the stored index, or returns None unless it was made from the log as it is now."""
        if not path.is_file():
            return None
        connection = sqlite3.connect(path)
        try:
            if connection.execute("SELECT stamp FROM source").fetchall() == [(f"{_VERSION} {stamp}",)]:
                return cls(connection)
        except sqlite3.Error:
            pass
        connection.close()
        return None

    @classmethod
    def build(cls, lines: Sequence[tuple[LessonEvent, str]], stamp: str) -> "Index":
        """Builds an index from the log's lines. It is kept in RAM, so that a read-only home can still be searched."""
        index = cls(sqlite3.connect(":memory:"))
        index._connection.executescript(_SCHEMA)
        with index._connection:
            index._add_lines(lines, stamp)
            index._add_lessons(evaluate(event for event, _ in lines))
        return index

    def save(self, path: Path) -> None:
        connections.save(self._connection, path)

    def is_like(self, other: "Index") -> bool:
        """Whether this index is sound, and holds the same events and lessons as the other."""
        statements = (
            "PRAGMA integrity_check",
            "SELECT id, lesson FROM events ORDER BY id",
            "SELECT * FROM stems ORDER BY stem, lesson",
            f"SELECT {_TOLD}, terms.* FROM lessons JOIN terms ON terms.rowid = lessons.number ORDER BY lessons.id",
        )
        mine, theirs = self._connection.execute, other._connection.execute
        return all(mine(statement).fetchall() == theirs(statement).fetchall() for statement in statements)

    def close(self) -> None:
        self._connection.close()

    def add(self, events: Sequence[LessonEvent], stamp: str) -> None:
        execute = self._connection.execute
        with self._connection:
            self._add_lines([(event, line_of(event)) for event in events], stamp)
            for name in sorted({event.lesson_id for event in events}):
                execute("DELETE FROM terms WHERE rowid = (SELECT number FROM lessons WHERE id = ?)", (name,))
                execute("DELETE FROM stems WHERE lesson = ?", (name,))
                execute("DELETE FROM lessons WHERE id = ?", (name,))
                self._add_lessons(evaluate(self.events([name])))

    def has_events(self) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM events LIMIT 1").fetchall())

    def holds(self, event_id: str) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM events WHERE id = ?", (event_id,)).fetchall())

    def events(self, lesson_ids: Iterable[str]) -> list[LessonEvent]:
        statement = "SELECT line FROM events WHERE lesson = ? ORDER BY number"
        rows = (row for name in lesson_ids for row in self._connection.execute(statement, (name,)))
        return [event_in_line(line, "the index") for (line,) in rows]

    def enforced(self) -> list[str]:
        rows = self._connection.execute("SELECT id FROM lessons WHERE status = ? ORDER BY id", (Status.ENFORCED,))
        return [name for (name,) in rows]

    def told(self, lesson_id: str) -> Told | None:
        rows = self._connection.execute(f"SELECT {_TOLD} FROM lessons WHERE id = ?", (lesson_id,))
        return next((_told(*row) for row in rows), None)

    def matches(self, words: Sequence[Sequence[str]], paths: Sequence[str], *, count_words: bool) -> list[Match]:
        """Returns the lessons that best match the words, anywhere or near the paths, and those nearest to each path."""
        execute, stems = self._connection.execute, sorted(set(map(_stem, paths)))
        near = [name for one in stems for name in self._near(one)]
        rows = execute(f"SELECT {_TOLD} FROM lessons WHERE id IN (SELECT value FROM json_each(?))", (json.dumps(near),))
        found = {row[0]: Match(_told(*row)) for row in rows}
        if not words:
            return list(found.values())
        statement = (
            f"SELECT lessons.number, -bm25(terms, 1.0, 0.5) AS score, {_TOLD} FROM terms "
            "CROSS JOIN lessons ON lessons.number = terms.rowid WHERE terms MATCH ? {} "
            f"ORDER BY score DESC, lessons.id LIMIT {_SHORTLIST}"
        )
        query = _any_of(term for word in words for term in word)
        scored = execute(statement.format(""), (query,)).fetchall()
        if stems and len(scored) == _SHORTLIST:
            is_near = (
                "AND EXISTS (SELECT 1 FROM stems, json_each(?) WHERE lesson = lessons.id "
                "AND (instr(stem, value) = 1 OR instr(value, stem) = 1))"
            )
            scored += execute(statement.format(is_near), (query, json.dumps(stems))).fetchall()
        parts = [f"{column}({_any_of(word)})" for word in words for column in ("", "paths : ")] if count_words else []
        having = [self._having(part, [row[0] for row in scored]) for part in parts]
        for number, score, *row in scored:
            found[row[0]] = Match(_told(*row), score, sum(number in numbers for numbers in having))
        return list(found.values())

    def _near(self, folder: str) -> list[str]:
        """Returns the ids of the lessons about this place or a folder above it, then of those about what lies below."""
        above = [folder[: at + 1] for at, mark in enumerate(folder) if mark == "/"]
        statement = f"SELECT lesson FROM stems WHERE stem BETWEEN ? AND ? ORDER BY stem, lesson LIMIT {_SHORTLIST}"
        ranges = [*((name, name) for name in ("", *above[:-1])), (folder, f"{folder}\U0010ffff")]
        return [name for bounds in ranges for (name,) in self._connection.execute(statement, bounds)]

    def _having(self, query: str, numbers: Sequence[int]) -> set[int]:
        statement = "SELECT rowid FROM terms WHERE terms MATCH ? AND +rowid IN (SELECT value FROM json_each(?))"
        return {number for (number,) in self._connection.execute(statement, (query, json.dumps(numbers)))}

    def _add_lines(self, lines: Sequence[tuple[LessonEvent, str]], stamp: str) -> None:
        rows = ((event.event_id, event.lesson_id, line) for event, line in lines)
        self._connection.executemany("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?)", rows)
        self._connection.execute("UPDATE source SET stamp = ?", (f"{_VERSION} {stamp}",))

    def _add_lessons(self, lessons: Iterable[Lesson]) -> None:
        execute = self._connection.execute
        for lesson in lessons:
            if lesson.status in RETRIEVED:
                name, text = lesson.lesson_id, one_line(lesson.text)
                values = (name, lesson.status, text, json.dumps(lesson.paths))
                number = execute("INSERT INTO lessons VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                terms = (number, indexed(text), indexed(" ".join(map(_without_suffix, lesson.paths))))
                execute("INSERT INTO terms (rowid, text, paths) VALUES (?, ?, ?)", terms)
                for path in lesson.paths:
                    execute("INSERT OR IGNORE INTO stems VALUES (?, ?)", (_stem(path), name))


def _told(lesson_id: str, status: str, text: str, paths: str) -> Told:
    return Told(lesson_id, status, text, tuple(map(visible, json.loads(paths))))


def _stem(path: str) -> str:
    return "".join(f"{name}/" for name in stem(path))


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in dict.fromkeys(terms))


def _without_suffix(path: str) -> str:
    return os.path.splitext(path)[0]
