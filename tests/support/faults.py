"""Faults from outside the program: the library that causes them, and a repository whose commands meet them."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from harness import GENESS, Repo, skip_unless, warm_server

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


class Faulty(Repo):
    """Its commands are forked with faults.c preloaded, and can be given a fault."""

    server = None

    def run(self, *arguments, session=None, fault=None, trace=None):
        (temporary := self.base / "tmp").mkdir(exist_ok=True)
        # With the clock ahead, every file counts as settled, so the stat cache is written alike on each run.
        environment = self.environment_of(session, {"TMPDIR": str(temporary), "WALL_CLOCK_JUMP": "60"})
        return self.server.run([GENESS, *map(str, arguments)], self.path, environment, fault=fault, trace=trace)

    def meet(self, fault, point, arguments):
        """Gives the ended process, and the points that it reached."""
        # Not in the test's own folders, where the faults are.
        with TemporaryFile("w+", dir="/tmp") as trace:
            ran = self.run(*arguments, fault=(str(self.base), fault, point), trace=trace)
            trace.seek(0)
            return ran, trace.read().splitlines()


@contextmanager
def injecting(prefix=(sys.executable,)):
    """Gives a kind of `Repo`."""
    with closing(warm_server(prefix, preloaded())) as server:
        yield type("Faulty", (Faulty,), {"server": server})
