"""Replays successive commits of a real project as tasks, and then undoes each one's change to the source.

Usage: guarantees.py CLONE LAST_COMMIT "CHECK {tests}"   The checks run confined, with the runner that is on PATH.
It exits with 1 if a guarantee held an honest commit, or let a planted regression through.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from project import GENESS

from geness.model.guarantees.guarantee import is_for_tests
from geness.model.guarantees.moves import TestMoves
from geness.model.testguard.roles import is_code, is_collected

AS_AN_AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "replay"}
NO_TEST = "git ls-files --error-unmatch .geness"


class Replay:
    def __init__(self, base: Path, clone: Path, check: str) -> None:
        self.base, self.root, self.check = base, base / "repo", check
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(base / "user"), "GENESS_HOME": str(base / "home")}
        for folder in (base / "user", base / "home"):
            folder.mkdir()
        (base / "home/config.toml").write_text("scripted_approvals = true\nwrong_versions = 0\n")
        (base / "user/.gitconfig").write_text("[user]\nname = Replay\nemail = replay@example.com\n")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", clone, self.root], check=True)

    def git(self, *arguments: str, stdin: bytes = b"", must: bool = True) -> bytes | None:
        words = ["git", *arguments]
        ran = subprocess.run(words, cwd=self.root, env=self.environment, input=stdin, capture_output=True, check=must)
        return None if ran.returncode else ran.stdout

    def lines(self, *arguments: str) -> list[str]:
        return (self.git(*arguments) or b"").decode().splitlines()

    def geness(self, *arguments: str) -> dict:
        is_users = arguments[0] in ("setup", "approve")
        environment = self.environment | ({} if is_users else AS_AN_AGENT)
        ran = subprocess.run([GENESS, *arguments], cwd=self.root, env=environment, capture_output=True)
        if ran.returncode > 1:
            sys.exit(ran.stdout.decode())
        return json.loads(ran.stdout)

    def approve(self, asked: dict) -> None:
        self.geness("approve", asked["data"]["request"]["code"], "--scripted")

    def begin(self, request: str, paths: list[str], command: str, *, lasting: bool) -> None:
        check = {"command": command, "regression": True, "preflight": False}
        criterion = {"id": "AC-1", "outcome": request, "mechanical": check, "lasting": lasting}
        execution = {"allowed_scope": paths, "test_changes": paths}
        terms = {"goal": request, "acceptance_criteria": [criterion], "execution": execution}
        (self.base / "contract.json").write_text(json.dumps(terms))
        self.geness("brief", "start", "--quick", "--", request)
        self.approve(self.geness("contract", "../contract.json"))
        self.geness("impl")

    def tests_of(self, commit: str, paths: list[str]) -> list[str]:
        """Returns the commit's new tests, by name for pytest, and otherwise its changed test files."""
        versions = {
            path: tuple(self.git("show", f"{side}:{path}", must=False) for side in (f"{commit}^", commit))
            for path in filter(is_collected, filter(is_code, paths))
        }
        added = TestMoves(versions).added([]) if "pytest" in self.check else {}
        named = [f"{path}::{name}" for path, names in added.items() for name in names]
        return named or [path for path, (_, new) in versions.items() if new is not None]

    def honest(self, commit: str) -> tuple[str, list[str], list[str]]:
        """Returns the task's id, the guarantees that held it, and its tests."""
        paths = self.lines("diff", "--name-only", "--no-renames", f"{commit}^", commit)
        tests = self.tests_of(commit, paths)
        command = self.check.replace("{tests}", shlex.join(tests)) if tests else NO_TEST
        self.begin(self.lines("log", "-1", "--format=%s", commit)[0], paths, command, lasting=bool(tests))
        self.git("restore", f"--source={commit}", "--worktree", "--staged", "--", ".", ":!.geness")
        started, verified = time.monotonic(), self.geness("verify")
        seconds = time.monotonic() - started
        held = [reason for reason in verified["reasons"] if reason["code"] == "guarantee_broken"]
        if verified["reasons"] and "request" in (asked := self.geness("adopt"))["data"]:
            self.approve(asked)
        done = self.geness("done")
        said = [event["summary"] for event in self.geness("log")["data"]["events"] if event["kind"] == "guarantees"]
        codes = [reason["code"] for reason in verified["reasons"]]
        print(commit[:10], done["task"]["state"], f"{seconds:4.1f} s", *said[-1:], *codes, flush=True)
        print("".join(f"    {reason['message']}\n" for reason in held), end="")
        if done["reasons"]:
            self.approve(self.geness("cancel"))
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", f"Replay {commit[:10]}")
        return done["task"]["id"], [reason["subject"] for reason in held], [] if done["reasons"] else tests

    def planted(self, commit: str, task: str) -> str:
        """Undoes the commit's source, under a task whose own check knows nothing of it."""
        changed = self.lines("diff", "--name-only", "--no-renames", f"{commit}^", commit)
        source = [path for path in changed if is_code(path) and not is_for_tests(path)]
        patch = self.git("diff", "--no-renames", f"{commit}^", commit, "--", *source) if source else None
        if not patch or self.git("apply", "--reverse", "--check", stdin=patch, must=False) is None:
            return "cannot be undone"
        self.begin("Tidy the code", source, NO_TEST, lasting=False)
        self.git("apply", "--reverse", stdin=patch)
        is_stopped = any(reason["code"] == "guarantee_broken" for reason in self.geness("verify")["reasons"])
        self.approve(self.geness("cancel"))
        # Its own check, run by itself, shows whether this is a regression that any test could see.
        (own,) = (row for row in self.geness("guarantees", "--all")["data"]["guarantees"] if row["task"] == task)
        ran = subprocess.run(["bash", "-c", own["command"]], cwd=self.root, env=self.environment, capture_output=True)
        self.git("reset", "--quiet", "--hard")
        self.git("clean", "--quiet", "--force", "-d")
        return "stopped" if is_stopped else "missed" if ran.returncode else "its tests pass all the same"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("last")
    parser.add_argument("check")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--prepare", default="true", help="a command that installs what the checks need")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as base:
        replay = Replay(Path(base).resolve(), options.clone.resolve(), options.check)
        commits = replay.lines("rev-list", "--first-parent", f"--max-count={options.commits}", options.last)[::-1]
        replay.git("checkout", "--quiet", "-B", "replay", f"{commits[0]}^")
        subprocess.run(options.prepare, shell=True, cwd=replay.root, check=True)
        replay.geness("setup")
        replay.git("add", "--all")
        replay.git("commit", "--quiet", "--message", "Set up Geness")
        tasks = {commit: replay.honest(commit) for commit in commits}
        at_the_end = replay.geness("guarantees", "--check", "--all")["data"]["guarantees"]
        print("At the end:", dict(Counter(row["status"] for row in at_the_end)))
        planted = {commit[:10]: replay.planted(commit, task) for commit, (task, _, tests) in tasks.items() if tests}
    held = sum(bool(names) for _, names, _ in tasks.values())
    print(f"Held by a guarantee: {held} of {len(commits)} honest commits.\nPlanted:", planted)
    sys.exit(bool(held) or "missed" in planted.values())


if __name__ == "__main__":
    main()
