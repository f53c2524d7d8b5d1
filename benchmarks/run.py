"""Times Geness against what it is measured by, and exits with 1 if a ratio is over its bar.

Run it with the interpreter of the install to measure: .venv/bin/python benchmarks/run.py
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from json import loads
from pathlib import Path

GENESS = str(Path(sys.executable).with_name("geness"))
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
            "PATH": os.environ["PATH"],
            "HOME": str(base),
            "GENESS_HOME": str(base / "home"),
            "LANG": "C.UTF-8",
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

    def run(self, *command: str, status: int = 0) -> bytes:
        ran = subprocess.run(command, cwd=self.root, env=self.environment, capture_output=True)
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

    def compare(self, name: str, work: list[str], against: list[str], bar: float, rounds: int) -> bool:
        # Neither git nor Geness trusts what it cached of a file that has only just changed.
        time.sleep(2.5)
        seconds: tuple[list[float], list[float]] = [], []
        for _ in range(rounds + 2):
            for command, times in zip((work, against), seconds, strict=True):
                started = time.perf_counter()
                self.run(*command)
                times.append(time.perf_counter() - started)
        ours, theirs = (statistics.median(times[2:]) for times in seconds)
        ratio = ours / theirs
        verdict = "ok" if ratio <= bar else "OVER"
        print(f"{name:44}{ours * 1000:7.0f} ms{theirs * 1000:7.0f} ms{ratio:7.1f}x{bar:5}x  {verdict}")
        return ratio <= bar


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000, help="size of the large repository")
    parser.add_argument("--rounds", type=int, default=21, help="interleaved runs of each pair")
    options = parser.parse_args()
    python, git_status = [sys.executable, "-c", "pass"], ["git", "status", "--porcelain"]
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
    print(f"{'':44}{'Geness':>10}{'against':>10}{'ratio':>8}{'bar':>6}")
    held = []
    with tempfile.TemporaryDirectory() as base:
        small = Project(Path(base), 100)
        small.verify_a_task()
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
        held.append(
            large.compare("hash-tree, in a task / git status", [GENESS, "hash-tree"], git_status, 5, options.rounds)
        )
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
