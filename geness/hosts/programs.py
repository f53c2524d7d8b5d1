"""Running a host's own command line, to install the plugin or to ask about it."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from typing import TYPE_CHECKING

from geness import former_names
from geness.model.codes import Code
from geness.model.result import Next, Refusal, refusal
from geness.model.wording import shortened

PATIENCE_SECONDS = 120


def find_host(host: str, environment: Mapping[str, str]) -> str:
    program = shutil.which(host, path=environment.get("PATH", ""))
    if program is None:
        raise host_unavailable(host, f"`{host}` is not on PATH. Install it first.")
    return program


def run_host(
    host: str, environment: Mapping[str, str], *arguments: str, may_fail: bool = False, answers_on_stderr: bool = False
) -> str:
    if may_fail and not shutil.which(host, path=environment.get("PATH", "")):
        return ""
    command = [find_host(host, environment), *arguments]
    try:
        ran = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise host_unavailable(
            host, f"`{host} {' '.join(arguments)}` did not end. Run it yourself to see why."
        ) from None
    if ran.returncode and not may_fail:
        said = shortened((ran.stderr or ran.stdout).decode(errors="replace"), 400)
        raise host_unavailable(host, f"`{host} {' '.join(arguments)}` failed: {said}")
    return (ran.stderr if answers_on_stderr else ran.stdout).decode(errors="replace")


def host_version(host: str, environment: Mapping[str, str]) -> str:
    found = re.search(r"\d+\.\d+\.\d+", run_host(host, environment, "--version"))
    return found[0] if found else "unknown"


def host_unavailable(host: str, message: str) -> Refusal:
    return refusal(Code.HOST_UNAVAILABLE, host, message, Next("user", f"geness setup --host {host}", message))


if not TYPE_CHECKING:
    __getattr__ = former_names(__name__)
