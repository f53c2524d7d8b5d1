"""Takes one change through a task with the installed command, as an agent would, and gives what `verify` says."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from geness import api


class Verified(NamedTuple):
    result: dict
    # The task's verification.md.
    document: str

    @property
    def codes(self) -> set[str]:
        return {reason["code"] for reason in self.result["reasons"]}

    @property
    def said(self) -> str:
        return " | ".join(f"{reason['code']}: {reason['message'][:300]}" for reason in self.result["reasons"])


def git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def verify_change(
    root: Path, request: str, criteria: Sequence[dict], change: Callable[[], object], **execution: object
) -> Verified:
    """`root` is a repository with the files as they were, and `change` does the work. Anything may change."""
    with tempfile.TemporaryDirectory() as home:
        # Wrong versions never hold, and would only take time.
        Path(home, "config.toml").write_text("scripted_approvals = true\nwrong_versions = 0\n")
        kept = {name: os.environ[name] for name in ("HOME", "RUSTUP_HOME", "NODE_PATH") if name in os.environ}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = {**kept, "PATH": path, "LANG": "C.UTF-8", "GENESS_HOME": home, "GENESS_SESSION": "benchmark"}
        # No check is to download anything.
        environment |= {"GOPROXY": "off", "GOTOOLCHAIN": "local"}

        def geness(*words: str, stdin: str = "", expected: str = "CLEAR") -> dict:
            result = api.run(words, folder=root, environment=environment, stdin=stdin)
            if expected and result["decision"] != expected:
                raise RuntimeError(f"geness {words[0]}: {result['reasons']}")
            return result

        geness("setup")
        geness("brief", "start", "--quick", "--", request)
        numbered = [{"id": f"AC-{n}", "outcome": request, **criterion} for n, criterion in enumerate(criteria, 1)]
        terms = {"goal": request, "acceptance_criteria": numbered, "execution": {"allowed_scope": ["**"], **execution}}
        Path(home, "contract.json").write_text(json.dumps(terms))
        asked = geness("contract", f"{home}/contract.json", expected="HOLD")
        geness("approve", asked["data"]["request"]["code"], "--scripted")
        geness("impl")
        change()
        result = geness("verify", expected="")
        return Verified(result, (root / result["task"]["dir"] / "verification.md").read_text())
