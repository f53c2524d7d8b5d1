"""Times Geness against what it is measured by, and exits with 1 if a ratio is over its bar.

Run it with the interpreter of the install to measure: .venv/bin/python benchmarks/run.py
"""

import argparse
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from json import dumps, loads
from pathlib import Path

GENESS = str(Path(sys.executable).with_name("geness"))
LAUNCHER = str(Path(__file__).parents[1] / "hooks" / "launch")
CONTRACT = """\
goal = "The first file says that it is fixed."
[[acceptance_criteria]]
id = "AC-1"
outcome = "It says so."
mechanical = { command = "grep fixed pkg0/mod0/file0.py" }
[execution]
allowed_scope = ["pkg0"]
"""


class Project:
    def __init__(self, base: Path, files: int) -> None:
        self.root = base / "repo"
        self.environment = {
            "PATH": f"{Path(GENESS).parent}:{os.environ['PATH']}",
            "HOME": str(base),
            "GENESS_HOME": str(base / "home"),
            "LANG": "C.UTF-8",
            "GENESS_SESSION": "benchmark",
        }
        for number in range(files):
            path = self.root / f"pkg{number // 2500}/mod{number // 50}/file{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"VALUE = {number}\n" * 20)
        (base / "home").mkdir()
        (base / "home/config.toml").write_text("scripted_approvals = true\n")
        (base / "contract.toml").write_text(CONTRACT)
        (base / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n")
        self.run("git", "init", "--quiet")
        self.run(GENESS, "setup")
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", "Begin")

    def run(self, *command: str, status: int = 0, stdin: bytes = b"") -> bytes:
        ran = subprocess.run(command, cwd=self.root, env=self.environment, input=stdin, capture_output=True)
        if ran.returncode != status:
            sys.exit(f"{' '.join(command)} failed: {ran.stdout.decode()}{ran.stderr.decode()}")
        return ran.stdout

    def verify_a_task(self) -> None:
        self.run(GENESS, "brief", "start", "--quick", "Fix the first file")
        code = loads(self.run(GENESS, "contract", "../contract.toml", status=1))["data"]["request"]["code"]
        self.run(GENESS, "approve", code, "--scripted")
        self.run(GENESS, "impl")
        (self.root / "pkg0/mod0/file0.py").write_text("fixed = True\n")
        self.run(GENESS, "verify")

    def compare(
        self, name: str, work: list[str], against: list[str], bar: float | None, rounds: int, stdin: bytes = b""
    ) -> bool:
        # Neither git nor Geness trusts what it cached of a file that has only just changed.
        time.sleep(2.5)
        seconds: tuple[list[float], list[float]] = [], []
        # In strict turns, each command would keep landing on the same core.
        order = random.Random(0)
        for _ in range(rounds + 2):
            for command, times in order.sample(list(zip((work, against), seconds, strict=True)), 2):
                started = time.perf_counter()
                self.run(*command, stdin=stdin)
                times.append(time.perf_counter() - started)
        ours, theirs = (statistics.median(times[2:]) for times in seconds)
        ratio = ours / theirs
        verdict = f"{bar:5}x  {'ok' if ratio <= bar else 'OVER'}" if bar else ""
        print(f"{name:52}{ours * 1000:7.0f} ms{theirs * 1000:7.0f} ms{ratio:7.2f}x{verdict}")
        return bar is None or ratio <= bar

    def tool_call(self, tool: str, **given: str) -> bytes:
        fields = {"hook_event_name": "PreToolUse", "session_id": "benchmark", "cwd": str(self.root)}
        return dumps({**fields, "tool_name": tool, "tool_input": given}).encode()

    def write_call(self, path: str = "pkg0/new.py") -> bytes:
        return self.tool_call("Write", file_path=str(self.root / path), content="x")

    def compare_write_hook(self, size: str, python: list[str], rounds: int) -> bool:
        hook = [f"{GENESS}-hook", "claude"]
        if self.run(*hook, stdin=self.write_call()) or b"deny" not in self.run(*hook, stdin=self.write_call("stray")):
            sys.exit("The hook is not guarding the task.")
        return self.compare(f"write hook, {size} / python -c pass", hook, python, 2.5, rounds, self.write_call())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000, help="size of the large repository")
    parser.add_argument("--rounds", type=int, default=41, help="interleaved runs of each pair")
    options = parser.parse_args()
    python, git_status = [sys.executable, "-c", "pass"], ["git", "status", "--porcelain"]
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    print(f"{'':52}{'Geness':>10}{'against':>10}{'ratio':>8}{'bar':>6}")
    held = []
    with tempfile.TemporaryDirectory() as base:
        small = Project(Path(base), 100)
        launch, rounds = [LAUNCHER, "claude", "PreToolUse"], options.rounds
        small.compare("launcher, no task / python -c pass", launch, python, None, rounds, small.write_call())
        small.verify_a_task()
        held.append(small.compare_write_hook("100 files", python, rounds))
        small.compare("launcher and write hook / python -c pass", launch, python, None, rounds, small.write_call())
        shell_call = small.tool_call("Bash", command="cd pkg0 && pytest -q 2>&1 | tail -5")
        small.compare("launcher and shell hook / python -c pass", launch, python, None, rounds, shell_call)
        for form in ("--json", "--text"):
            held.append(
                small.compare(f"status {form} / python -c pass", [GENESS, "status", form], python, 12, options.rounds)
            )
    with tempfile.TemporaryDirectory() as base:
        large = Project(Path(base), options.files)
        held.append(
            large.compare("hash-tree, no task / git status", [GENESS, "hash-tree"], git_status, 5, options.rounds)
        )
        large.verify_a_task()
        held.append(large.compare_write_hook(f"{options.files:,} files", python, rounds))
        held.append(
            large.compare("hash-tree, in a task / git status", [GENESS, "hash-tree"], git_status, 5, options.rounds)
        )
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
