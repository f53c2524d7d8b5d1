"""Running a host's own command line, to install the plugin or to ask about it."""

import json
import re
import shutil
import subprocess
import threading
from collections.abc import Mapping
from typing import Any

from geness.model.codes import Code
from geness.model.result import Next, Refusal, refusal
from geness.model.wording import shortened

TESTED_VERSIONS = {"claude": "2.1.358", "codex": "0.177.3"}
_SECONDS = 120


def find_host(host: str, environment: Mapping[str, str]) -> str:
    program = shutil.which(host, path=environment.get("PATH", ""))
    if program is None:
        raise _unavailable(host, f"`{host}` is not on PATH. Install it first.")
    return program


def run_host(host: str, environment: Mapping[str, str], *arguments: str, may_fail: bool = False) -> str:
    if may_fail and not shutil.which(host, path=environment.get("PATH", "")):
        return ""
    command = [find_host(host, environment), *arguments]
    try:
        ran = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise _unavailable(host, f"`{host} {' '.join(arguments)}` did not end. Run it yourself to see why.") from None
    if ran.returncode and not may_fail:
        said = shortened((ran.stderr or ran.stdout).decode(errors="replace"), 400)
        raise _unavailable(host, f"`{host} {' '.join(arguments)}` failed: {said}")
    return ran.stdout.decode(errors="replace")


def host_version(host: str, environment: Mapping[str, str]) -> str:
    found = re.search(r"\d+\.\d+\.\d+", run_host(host, environment, "--version"))
    return found[0] if found else "unknown"


def ask_codex(environment: Mapping[str, str], method: str, parameters: Mapping[str, Any]) -> Any:
    """One call to `codex app-server`, which is the only place that tells whether hooks are trusted."""
    command, pipe = [find_host("codex", environment), "app-server"], subprocess.PIPE
    client = {"clientInfo": {"name": "geness", "version": "1"}}
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdin
        assert server.stdout
        limit = threading.Timer(_SECONDS, server.terminate)
        limit.start()
        try:
            for number, (name, given) in enumerate((("initialize", client), (method, parameters))):
                server.stdin.write(json.dumps({"id": number, "method": name, "params": given}).encode() + b"\n")
                server.stdin.flush()
                answer = next(row for row in map(json.loads, server.stdout) if row.get("id") == number)
            return answer["result"]
        except (OSError, ValueError, KeyError, StopIteration):
            raise _unavailable("codex", f"`codex app-server` did not answer `{method}`. Upgrade Codex.") from None
        finally:
            limit.cancel()
            server.terminate()


def _unavailable(host: str, message: str) -> Refusal:
    return refusal(Code.HOST_UNAVAILABLE, host, message, Next("user", f"geness setup --host {host}", message))
