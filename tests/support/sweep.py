"""One command, met by a fault at each point at which it changes a file, from the same beginning each time."""

import json
import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing

from harness import snapshot_of

FAULTS = ("kill", "full", "fail", "interrupt")
EVERY_POINT = bool(os.environ.get("GENESS_TEST_EVERY_POINT"))
# Of this many points, each fault takes one.
_SAMPLE = 13
_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\dZ?|-[0-9a-f]{4})?|\b[0-9a-f]{8}(?:[0-9a-f]{4}|[0-9a-f]{24})?\b"
    r'|"seconds":[\d.]+|\d+\.\d+ s\b|(?<=geness-proof-)[\w-]+|(?<=damaged/)[\w-]+|"baseline_digest":"[^"]+"'
)
_COLUMNS = {"workspaces": "id, path", "leases": "task, holder, epoch"}


def steady(text):
    return _VOLATILE.sub("_", text)


class Sweep:
    def __init__(self, repo, arguments):
        self.repo, self.arguments = repo, arguments
        self._places = [repo.home, repo.path / ".geness", repo.path / ".git/hooks", repo.base / "tmp"]
        self._beginning = [(path, _saved(path)) for place in self._places for path in (place, *place.rglob("*"))]
        self._followed = set()
        self._restore()
        old_state, old_texts = self._records(), self._users_texts()
        ran, self.points = repo.meet("none", 0, arguments)
        self.expected = repo.outcome(ran)
        assert self.expected.decision != "ERROR", self.expected
        self._texts = {*old_texts, *self._users_texts()}
        self._new_texts, self._new_lessons = self._users_texts(), self._lessons()
        self._checkpoints = [old_state, self._records()]
        self._diagnosis = repo.geness("doctor").codes
        for number, point in enumerate(self.points, 1):
            if re.fullmatch(r"unlink .*/state.sqlite-journal|(?:link|rename)\w* .*/state.sqlite", point):
                self._restore()
                repo.meet("kill", number + 1, arguments)
                self._checkpoints.append(self._records())

    def chosen(self, fault):
        """Short of every point: the first and last of each series of like calls, shared out among the faults."""
        calls = ["", *map(steady, self.points), ""]
        numbers = range(1, len(calls) - 1)
        edges = [at for at in numbers if not calls[at - 1] == calls[at] == calls[at + 1]]
        return numbers if EVERY_POINT else edges[-1 - 3 * FAULTS.index(fault) :: -_SAMPLE]

    def strike(self, fault, number):
        self._restore()
        ran, reached = self.repo.meet(fault, number, self.arguments)
        assert len(reached) >= number, "the point was never reached"
        if fault == "kill":
            assert ran.returncode == -signal.SIGKILL
        self.judge(None if fault == "kill" else self.repo.outcome(ran))

    def on_a_real_disk(self, free_bytes):
        """Whether that room was enough."""
        self._restore()
        room = os.statvfs(self.repo.base)
        (ballast := self.repo.base / "ballast").write_bytes(bytes(room.f_bavail * room.f_frsize - free_bytes))
        ran = self.repo.run(*self.arguments)
        ballast.unlink()
        self.judge(outcome := self.repo.outcome(ran))
        return outcome.codes == self.expected.codes and "io_failed" not in outcome.notices

    def judge(self, outcome):
        """`outcome` is what the command said, if it lived to say anything."""
        repo = self.repo
        assert set(self._users_texts()) <= self._texts, "a file of the user's is neither the old nor the new"
        if any(repo.home.glob("runtime/*/*-journal")):
            # It is for Geness to recover, not for the test's own connection.
            assert repo.geness("status", "--all").decision == "CLEAR"
        records = self._records()
        # Where no scratch copy can be made, `verify` records that and goes on.
        lacks_proof = outcome and "No scratch copy" in outcome.message
        assert records in self._checkpoints or lacks_proof, "the state is none of the command's checkpoints"
        if outcome and outcome.decision == "ERROR":
            assert set(outcome.codes) <= {"io_failed", "interrupted"}, outcome
        elif outcome and not lacks_proof:
            assert (outcome.codes, outcome.state) == (self.expected.codes, self.expected.state), outcome
        left = repr((records, self._files()))
        if left not in self._followed:
            self._followed.add(left)
            self._go_on()

    def _go_on(self):
        repo = self.repo
        assert repo.geness("status").decision == "CLEAR" or self.arguments[0] in ("setup", "doctor")
        again = repo.geness(*self.arguments)
        assert (again.codes, again.state) == (self.expected.codes, self.expected.state), again
        assert self._users_texts() == self._new_texts, "the documents are not those of an undisturbed run"
        assert self._lessons() == self._new_lessons, "the lessons are not those of an undisturbed run"
        assert list((repo.path / ".geness").rglob("*.swp")) == [], "a staged file was left in the repository"
        diagnosis = repo.geness("doctor")
        assert (diagnosis.codes, "repaired" in diagnosis.notices) == (self._diagnosis, False), diagnosis

    def _restore(self):
        for place in self._places:
            shutil.rmtree(place, ignore_errors=True)
        for path, saved in self._beginning:
            if saved:
                mode, content = saved
                path.mkdir() if content is None else path.write_bytes(content)
                path.chmod(mode)

    def _records(self):
        rows = []
        for database in self.repo.stored("state.sqlite"):
            try:
                with closing(sqlite3.connect(database)) as connection:
                    assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                    for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                        found = connection.execute(f"SELECT {_COLUMNS.get(table, '*')} FROM {table}")
                        rows += [f"{table} {steady(repr(row))}" for row in found]
            except sqlite3.DatabaseError as error:
                rows.append(str(error))
        return rows

    def _users_texts(self):
        names = ("tasks/*/spec.md", "tasks/*/plan.md", "project.json", "../.git/hooks/pre-commit")
        paths = (path for name in names for path in (self.repo.path / ".geness").glob(name))
        return [(path.name, steady(path.read_bytes().decode())) for path in paths]

    def _lessons(self):
        """A failed `verify` that is repeated fails once more, so only what was learned is compared."""
        lines = (line for log in self.repo.home.glob("memory/*/events.jsonl") for line in log.read_text().splitlines())
        return {tuple(map(json.loads(line).get, ("type", "lesson_id", "run_id", "actual_rule"))) for line in lines}

    def _files(self):
        found = (item for place in self._places for item in snapshot_of(place).items())
        return sorted((steady(str(path)), 0 if ".sqlite" in path.name else len(content)) for path, content in found)


def _saved(path):
    return (path.stat().st_mode, path.read_bytes() if path.is_file() else None) if path.exists() else None
