"""Claude Code as an MCP client."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from geness.hosts.claude import CLAUDE_CODE
from geness.hosts.common import identifier

SHELL_VARIABLES: Sequence[str] = ("CLAUDE_PID",)
SERVER_SETTINGS: Mapping[str, object] = {}


def calling_session(environment: Mapping[str, str], metadata: Mapping[str, Any]) -> dict[str, str]:
    is_own = CLAUDE_CODE.session_variable in environment and not identifier(metadata.get("sessionId"))
    live = _live_session(environment) if is_own else None
    return {CLAUDE_CODE.session_variable: live} if live else {}


def is_headless(environment: Mapping[str, str]) -> bool:
    return environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def form_pages(client: str, card: str) -> list[str] | None:
    # Its form shows three lines of the message, and has no way to the rest.
    return [] if client == "claude-code" else None


def _live_session(environment: Mapping[str, str]) -> str | None:
    """Reads the session from its process's record. Its calls name none, and the variable goes stale at /clear."""
    # Where a launcher stands between the two, the socket is still named for the process.
    for process in (os.getppid(), Path(environment.get("CLAUDE_CODE_MESSAGING_SOCKET", "")).stem):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = Path(CLAUDE_CODE.home(environment), "sessions", f"{process}.json")
            return identifier(json.loads(record.read_bytes())["sessionId"])
    return None
