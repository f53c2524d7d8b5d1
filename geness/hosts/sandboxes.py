"""Whether the caller's sandbox may be on. No variable tells, so this reads the host's own transcript."""

import json
from collections.abc import Mapping
from glob import escape
from pathlib import Path

from geness.hosts.caller import MCP_VARIABLE, calling_hosts, host_variables
from geness.hosts.places import host_home


def may_be_sandboxed(environment: Mapping[str, str]) -> bool:
    """In doubt, yes."""
    if host_variables(environment) == [MCP_VARIABLE]:
        return True
    hosts = calling_hosts(environment)
    try:
        return not all(
            _claude_is_open(environment) if host == "claude" else _codex_is_open(environment) for host in hosts
        )
    except (OSError, ValueError, KeyError, TypeError):
        return True


def _claude_is_open(environment: Mapping[str, str]) -> bool:
    name = escape(environment["CLAUDE_CODE_SESSION_ID"])
    transcript = _transcript("claude", environment, f"projects/*/{name}.jsonl")
    with transcript.open("rb") as rows:
        seen = {(b'"sandbox_instructions"' in row, b'"type":"user"' in row) for row in rows}
    # One that does not even have the prompt yet shows nothing either way.
    return any(has_prompt for _, has_prompt in seen) and not any(has_sandbox for has_sandbox, _ in seen)


def _codex_is_open(environment: Mapping[str, str]) -> bool:
    name = escape(environment["CODEX_THREAD_ID"])
    transcript = _transcript("codex", environment, f"sessions/**/*{name}*")
    policy = None
    with transcript.open("rb") as rows:
        for row in map(json.loads, (row for row in rows if b'"turn_context"' in row)):
            if row["type"] == "turn_context":
                policy = row["payload"]["sandbox_policy"]["type"]
    return policy == "danger-full-access"


def _transcript(host: str, environment: Mapping[str, str], pattern: str) -> Path:
    for path in Path(host_home(host, environment)).glob(pattern):
        return path
    raise FileNotFoundError(pattern)
