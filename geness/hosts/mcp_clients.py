"""The hosts as MCP clients: whose session a call is, whether a person is there, and how the server is registered."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from geness.hosts.caller import MCP_VARIABLE
from geness.hosts.places import host_home
from geness.model.wording import folded

SERVER = "geness"
# The hosts set these for an agent's shell commands, and not for the servers that they start themselves.
_SHELL_VARIABLES = ("CLAUDE_PID", "CODEX_SESSION_ID", "CODEX_THREAD_ID", MCP_VARIABLE)
# Codex gives a server little more than PATH and HOME, unless it is told the names.
_PASSED_BY_CODEX = (
    "GENESS_HOME CODEX_HOME CLAUDE_CONFIG_DIR TMPDIR XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME CI "
    "VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION NODE_OPTIONS NODE_PATH NVM_DIR GOPATH GOROOT GOFLAGS CARGO_HOME "
    "RUSTUP_HOME JAVA_HOME HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE "
    "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY"
).split()
# What Codex's form leaves for text on a screen of 80 by 24. It cuts off the rest without a sign.
_CODEX_COLUMNS, _CODEX_ROWS, _MOST_PAGES = 74, 10, 8
_LONGEST_CARD = 10_000
_DAY = 24 * 60 * 60


def call_environment(environment: Mapping[str, str], metadata: Mapping[str, Any]) -> dict[str, str]:
    """As a shell command of the calling session would have it, so that every rule sees the same caller."""
    found = {**environment, MCP_VARIABLE: "1"}
    session, thread = (_identifier(metadata.get(name)) for name in ("sessionId", "threadId"))
    if session:
        for name in ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"):
            found.pop(name, None)
        found |= {"CODEX_SESSION_ID": session, "CODEX_THREAD_ID": thread} if thread else {"GENESS_SESSION": session}
    elif "CLAUDE_CODE_SESSION_ID" in found and (live := _live_claude_session(environment)):
        found["CLAUDE_CODE_SESSION_ID"] = live
    return found


def may_be_attended(environment: Mapping[str, str]) -> bool:
    """Not where an agent's own command is the client, nor under a headless Claude Code."""
    is_headless = environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return not is_headless and not any(map(environment.get, _SHELL_VARIABLES))


def form_pages(client: str, card: str) -> list[str]:
    """The card in parts that the client's form shows whole. Without any, it is left to the chat or the terminal."""
    if client == "claude-code" or len(card) > _LONGEST_CARD:
        # Claude Code's form shows three lines of its message, and has no way to the rest.
        return []
    if not client.startswith("codex"):
        return [card]
    rows = [row for line in card.split("\n") for row in folded(line, _CODEX_COLUMNS // _widest_character(line))]
    count = ceil(len(rows) / _CODEX_ROWS)
    if count > _MOST_PAGES:
        return []
    return ["\n".join(rows[len(rows) * page // count : len(rows) * (page + 1) // count]) for page in range(count)]


def registration(host: str, program: Path) -> bytes:
    server: dict[str, object] = {"command": str(program), "args": ["mcp"]}
    if host == "codex":
        # Checks have their own time limits.
        server |= {"env_vars": _PASSED_BY_CODEX, "tool_timeout_sec": _DAY}
    return (json.dumps({"mcpServers": {SERVER: server}}, indent=2) + "\n").encode()


def _live_claude_session(environment: Mapping[str, str]) -> str | None:
    """Claude Code's calls name no session, and the variable goes stale at /clear. Its process's record does not."""
    # Where a launcher stands between the two, the socket is still named for the process.
    for process in (os.getppid(), Path(environment.get("CLAUDE_CODE_MESSAGING_SOCKET", "")).stem):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = Path(host_home("claude", environment), "sessions", f"{process}.json")
            return _identifier(json.loads(record.read_bytes())["sessionId"])
    return None


def _widest_character(line: str) -> int:
    return 2 if any(east_asian_width(character) in "WF" for character in line) else 1


def _identifier(value: object) -> str | None:
    return value if isinstance(value, str) and 0 < len(value) <= 200 and value.isprintable() else None
