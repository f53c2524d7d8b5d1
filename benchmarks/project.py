"""A generated repository with a home of its own, and the timing of one command against another."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from json import dumps, loads
from pathlib import Path

GENESS = str(Path(sys.executable).with_name("geness"))
CONTRACT = """\
goal = "The first file says that it is fixed."
[[acceptance_criteria]]
id = "AC-1"
outcome = "It says so."
mechanical = {{ command = "{check}" }}
{decided}[execution]
allowed_scope = ["pkg0", "tests"]
"""
FIRST_FILE = "pkg0/mod0/file0.py"
# Does the work once. Where it gives a number, that is how many seconds count.
Work = Callable[[], object]


class Project:
    def __init__(self, base: Path, files: int) -> None:
        self.base, self.root, self.home = base, base / "repo", base / "home"
        self.environment = {
            "PATH": f"{Path(GENESS).parent}:{os.environ['PATH']}",
            "HOME": str(base),
            "GENESS_HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GENESS_SESSION": "benchmark",
        }
        for number in range(files):
            self.write(f"pkg{number // 2500}/mod{number // 50}/file{number}.py", f"VALUE = {number}\n" * 20)
        self.home.mkdir()
        (self.home / "config.toml").write_text("scripted_approvals = true\n")
        (base / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n")
        self.run("git", "init", "--quiet")
        self.run(GENESS, "setup")
        self.commit()

    def write(self, path: str, content: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(content)

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Go on")

    def run(self, *command: str, status: int = 0, stdin: bytes = b"") -> bytes:
        ran = subprocess.run(command, cwd=self.root, env=self.environment, input=stdin, capture_output=True)
        if ran.returncode != status:
            sys.exit(f"{' '.join(command)} failed: {ran.stdout.decode()[:2000]}{ran.stderr.decode()[:2000]}")
        return ran.stdout

    def timed(self, *command: str) -> float:
        return self.timed_with(b"", *command)[0]

    def timed_with(self, stdin: bytes, *command: str) -> tuple[float, bytes]:
        started = time.perf_counter()
        printed = self.run(*command, stdin=stdin)
        return time.perf_counter() - started, printed

    def work(self, *command: str, stdin: bytes = b"") -> Work:
        return partial(self.run, *command, stdin=stdin)

    @property
    def python(self) -> Work:
        return self.work(sys.executable, "-c", "pass")

    @property
    def git_status(self) -> Work:
        return self.work("git", "status", "--porcelain")

    def start_a_task(self, check: str = f"grep fixed {FIRST_FILE}", decided: str = "") -> None:
        """Up to the point where its work is done, and not yet verified."""
        self.write(FIRST_FILE, "broken = True\n")
        (self.base / "contract.toml").write_text(CONTRACT.format(check=check, decided=decided))
        self.run(GENESS, "brief", "start", "--quick", "Fix the first file")
        code = loads(self.run(GENESS, "contract", "../contract.toml", status=1))["data"]["request"]["code"]
        self.run(GENESS, "approve", code, "--scripted")
        self.run(GENESS, "impl")
        self.write(FIRST_FILE, "fixed = True\n")

    def verify_a_task(self) -> None:
        self.start_a_task()
        self.run(GENESS, "verify")

    def tool_call(self, tool: str, **given: str) -> bytes:
        fields = {"hook_event_name": "PreToolUse", "session_id": "benchmark", "cwd": str(self.root)}
        return dumps({**fields, "tool_name": tool, "tool_input": given}).encode()

    def write_call(self, path: str = "pkg0/new.py", host: str = "claude") -> bytes:
        if host == "gemini":
            call = self.tool_call("write_file", file_path=path, content="x")
            return call.replace(b"PreToolUse", b"BeforeTool")
        return self.tool_call("Write", file_path=str(self.root / path), content="x")

    def write_hook(self, host: str = "claude") -> Work:
        hook, allowed, stray = (f"{GENESS}-hook", host), self.write_call(host=host), self.write_call("stray", host)
        if self.run(*hook, stdin=allowed) or b"deny" not in self.run(*hook, stdin=stray):
            sys.exit("The hook is not guarding the task.")
        return self.work(*hook, stdin=allowed)

    def peak_megabytes(self, *command: str) -> float:
        """Of the command or any process that it starts."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        # Started by a small process, since a child inherits its parent's peak.
        script = "import os, sys; _, code, used = os.wait4(os.spawnv(1, sys.argv[2], sys.argv[2:]), 0); "
        script += "open(sys.argv[1], 'w').write(str(used.ru_maxrss)); sys.exit(bool(code))"
        measured = [sys.executable, "-S", "-c", script, str(self.base / "peak"), *command]
        subprocess.run(measured, cwd=self.root, env=self.environment, check=True, **quiet)
        return int((self.base / "peak").read_text()) / (1024**2 if sys.platform == "darwin" else 1024)


@contextmanager
def project_of(files: int) -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as base:
        yield Project(Path(base).resolve(), files)


def compare(name: str, work: Work, against: Work, bar: float | None, rounds: int) -> bool:
    # Neither git nor Geness trusts what it cached of a file that has only just changed.
    time.sleep(2.5)
    seconds: tuple[list[float], list[float]] = [], []
    # In strict turns, each command would keep landing on the same core.
    order = random.Random(0)
    for _ in range(rounds + 2):
        for run, times in order.sample(list(zip((work, against), seconds, strict=True)), 2):
            started = time.perf_counter()
            counted = run()
            times.append(counted if isinstance(counted, float) else time.perf_counter() - started)
    ours, theirs = (statistics.median(times[2:]) for times in seconds)
    return judged(name, ours / theirs, "x", bar, f"{ours * 1000:7.0f} ms{theirs * 1000:7.0f} ms")


def judged(name: str, figure: float, unit: str, bar: float | None, detail: str = "") -> bool:
    verdict = f"{bar:6}  {'ok' if figure <= bar else 'OVER'}" if bar else ""
    print(f"{name:58}{detail:20}{figure:8.2f} {unit:2}{verdict}", flush=True)
    return bar is None or figure <= bar
