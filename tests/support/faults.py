"""Faults from outside the program: the library that causes them, and a repository whose commands meet them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Outcome, Repo, skip_unless

HERE = Path(__file__).parent
# A prefix under which the command is a later release, whose database has one more version.
NEXT_RELEASE = (sys.executable, str(HERE / "next_release.py"))


@cache
def _built():
    folder = TemporaryDirectory(prefix="geness-faults-")
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", f"{folder.name}/faults.so", HERE / "faults.c", "-ldl"], check=True)
    return folder


def preloaded(**variables):
    skip_unless(sys.platform == "linux" and shutil.which("gcc"), "injecting faults needs Linux and gcc")
    return {"LD_PRELOAD": f"{_built().name}/faults.so", **variables}


def clock_jumped(seconds):
    return preloaded(WALL_CLOCK_JUMP=str(seconds))


def bound_by_permissions():
    """A prefix under which even root cannot write a read-only file."""
    if os.geteuid() != 0:
        return ()
    skip_unless(shutil.which("setpriv"), "root needs setpriv to give up its power over permissions")
    return ("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield bound_by_permissions()
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def query(database, statement, *values):
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        return connection.execute(statement, values).fetchall()


class Forked(Repo):
    """Its commands cost a fork instead of a start of Python, and can be given a fault."""

    server = None

    def run(self, arguments, fault=None, session=None):
        """The exit status, stdout, stderr, and the points that were reached."""
        (temporary := self.base / "tmp").mkdir(exist_ok=True)
        # With the clock ahead, every file counts as settled, so the stat cache is written alike on each run.
        environment = self.environment | {"TMPDIR": str(temporary), "WALL_CLOCK_JUMP": "60"}
        asked = {
            "arguments": list(map(str, arguments)),
            "folder": str(self.path),
            "environment": environment | ({"GENESS_SESSION": session} if session else {}),
            "fault": fault and (str(self.base), *fault),
        }
        print(json.dumps(asked), file=self.server.stdin, flush=True)
        *ending, trace = json.loads(self.server.stdout.readline())
        return *ending, trace.splitlines()

    def geness(self, *arguments, session=None):
        return self.outcome(*self.run(arguments, session=session)[:3])

    def outcome(self, *ending):
        outcome = Outcome(*ending)
        assert "internal_error" not in outcome.codes, outcome
        self.dir = outcome.task["dir"] if outcome.task else self.dir
        return outcome


@contextmanager
def forking(prefix=(sys.executable,)):
    """Gives a kind of `Repo`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*prefix, HERE / "forked.py"], env=preloaded(PYTHONUTF8="1"), text=True, **pipes) as server:
        yield type("Forked", (Forked,), {"server": server})
