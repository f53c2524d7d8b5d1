"""A scratch repository with a home of its own, driven through the real command line."""

import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geness.model.codes import Code
from geness.model.result import refusal
from geness.worktree.git import Git


class Playground:
    def __init__(self, environment: Mapping[str, str], files: Mapping[str, str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="geness-demo-")).resolve()
        self.project, self.home, tools = (self.folder / name for name in ("project", "home", "bin"))
        for folder in (self.project, self.home, tools):
            folder.mkdir(mode=0o700)
        # Its checks run on the interpreter that runs Geness, whatever else is installed.
        (tools / "python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
        (tools / "python3").chmod(0o700)
        (self.home / "config.toml").write_text("scripted_approvals = true\n", encoding="utf-8")
        self._environment = {
            "PATH": f"{tools}:{environment.get('PATH', '')}",
            "HOME": str(self.folder),
            "GENESS_HOME": str(self.home),
            "PYTHONPATH": str(Path(__file__).parents[3]),
            "PYTHONUTF8": "1",
        }
        for name, content in files.items():
            self.write(name, content)
        Git(self.project, "init", "--quiet", "--template=").output()

    def write(self, path: str, content: str) -> None:
        (self.project / path).write_text(content, encoding="utf-8")

    def geness(self, *arguments: str) -> Any:
        """Runs a `geness` command in the project, and returns its JSON result."""
        command = [sys.executable, "-P", "-m", "geness", *arguments, "--json"]
        ran = subprocess.run(
            command, cwd=self.project, env=self._environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        if not ran.stdout:
            raise refusal(Code.IO_FAILED, "demo", f"Geness could not run itself: {ran.stderr.decode(errors='replace')}")
        return json.loads(ran.stdout)
