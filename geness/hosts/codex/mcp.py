"""Codex as an MCP client."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

from geness.hosts.codex import CODEX
from geness.hosts.common import identifier
from geness.model.wording import folded

SHELL_VARIABLES: Sequence[str] = (CODEX.session_variable, "CODEX_THREAD_ID")
# Codex gives a server little more than PATH and HOME, unless it is told the names.
_PASSED_ON = (
    "GENESS_HOME CODEX_HOME CLAUDE_CONFIG_DIR TMPDIR XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME CI "
    "VIRTUAL_ENV CONDA_PREFIX PYENV_VERSION NODE_OPTIONS NODE_PATH NVM_DIR GOPATH GOROOT GOFLAGS CARGO_HOME "
    "RUSTUP_HOME JAVA_HOME HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE "
    "ANTHROPIC_API_KEY ANTHROPIC_BASE_URL CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY CODEX_API_KEY"
).split()
# What Codex's form leaves for text on a screen of 80 by 24. It cuts off the rest without a sign.
_COLUMNS, _ROWS, _MOST_PAGES = 74, 10, 8
# Checks have their own time limits.
SERVER_SETTINGS: Mapping[str, object] = {"env_vars": _PASSED_ON, "tool_timeout_sec": 24 * 60 * 60}


def calling_session(environment: Mapping[str, str], metadata: Mapping[str, Any]) -> dict[str, str]:
    session, thread = (identifier(metadata.get(name)) for name in ("sessionId", "threadId"))
    return {CODEX.session_variable: session, "CODEX_THREAD_ID": thread} if session and thread else {}


def is_headless(environment: Mapping[str, str]) -> bool:
    # `codex exec` gives a server no sign, but it answers no form either.
    return False


def form_pages(client: str, card: str) -> list[str] | None:
    if not client.startswith("codex"):
        return None
    rows = [row for line in card.split("\n") for row in folded(line, _COLUMNS)]
    count = ceil(len(rows) / _ROWS)
    if count > _MOST_PAGES:
        return []
    return ["\n".join(rows[len(rows) * page // count : len(rows) * (page + 1) // count]) for page in range(count)]
