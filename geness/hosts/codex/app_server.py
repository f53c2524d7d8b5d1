"""Sends a request to `codex app-server`."""

import json
import subprocess
import threading
from collections.abc import Mapping
from typing import Any

from geness.hosts.programs import PATIENCE_SECONDS, find_host, host_unavailable


def ask_codex(environment: Mapping[str, str], method: str, parameters: Mapping[str, Any]) -> Any:
    """Returns the result of one call to `codex app-server`. Nothing else tells whether hooks are trusted."""
    command, pipe = [find_host("codex", environment), "app-server"], subprocess.PIPE
    client = {"clientInfo": {"name": "geness", "version": "1"}}
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdin
        assert server.stdout
        limit = threading.Timer(PATIENCE_SECONDS, server.terminate)
        limit.start()
        try:
            for number, (name, given) in enumerate((("initialize", client), (method, parameters))):
                server.stdin.write(json.dumps({"id": number, "method": name, "params": given}).encode() + b"\n")
                server.stdin.flush()
                answer = next(row for row in map(json.loads, server.stdout) if row.get("id") == number)
            return answer["result"]
        except (OSError, ValueError, KeyError, StopIteration):
            raise host_unavailable("codex", f"`codex app-server` did not answer `{method}`. Upgrade Codex.") from None
        finally:
            limit.cancel()
            server.terminate()
