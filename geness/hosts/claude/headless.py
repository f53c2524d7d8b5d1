"""A headless session of Claude Code: `claude -p`."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geness.hosts.claude.install import parse_settings, settings_path
from geness.hosts.events import SessionEvents
from geness.hosts.interface import Launch

CALLERS_VARIABLES = (
    r"CLAUDECODE|AI_AGENT|CLAUDE_(?:PID|ENV_FILE|PROJECT_DIR|PLUGIN_\w+)|SANDBOX_RUNTIME"
    r"|CLAUDE_CODE_(?:SESSION_\w+|ENTRYPOINT|CHILD_SESSION|EXECPATH|MESSAGING_\w+|SSE_PORT)"
)
# By default, it tries an outage ten times, for minutes.
DEFAULT_VARIABLES: Mapping[str, str] = {"CLAUDE_CODE_MAX_RETRIES": "3"}
GUARDS_WORKER = True
_LOGIN = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "env", "forceLoginMethod", "model")
_TOOLS = {"verifier": "Bash,Read", "reviewer": "Read,Grep,Glob", "worker": "Bash,Read,Grep,Glob,Edit,Write"}


def launch(role: str, schema: Any, max_turns: int, folder: Path, hook: Path, environment: Mapping[str, str]) -> Launch:
    arguments = [
        *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"),
        *("--setting-sources", "", "--settings", str(folder / "settings.json"), "--disable-slash-commands"),
        *("--tools", _TOOLS[role], "--permission-mode", "acceptEdits" if role == "worker" else "dontAsk"),
        *("--json-schema", json.dumps(schema), "--max-turns", str(max_turns)),
    ]
    return Launch(arguments, {"settings.json": json.dumps(_settings(role, hook, environment))})


def read_event(event: Any, session: SessionEvents) -> None:
    if event["type"] == "result":
        session.has_ended, session.answer = True, event.get("structured_output")
        session.is_out_of_turns = event.get("subtype") == "error_max_turns"
        # An API failure has the subtype "success".
        if event.get("is_error") and not str(event.get("subtype")).startswith("error_max_"):
            code = f"HTTP {event['api_error_status']}: " if event.get("api_error_status") else ""
            session.error = f"{code}{event.get('result') or event.get('errors')}"
        cost = event.get("total_cost_usd")
        session.cost_usd = float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e9 else None
        session.count(event["usage"], "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    for block in event["message"]["content"] if event["type"] in ("assistant", "user") else ():
        if block["type"] == "tool_use" and block["name"] != "StructuredOutput":
            given = block["input"]
            session.act(str(given.get("command") or f"{block['name']} {given.get('file_path', '')}"))
            session.running |= {block["id"]: given["command"]} if block["name"] == "Bash" else {}
        elif block["type"] == "tool_result" and block["tool_use_id"] in session.running:
            content = block["content"]
            output = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
            status = re.match(r"Exit code (\d{1,3})\n?", output) if block.get("is_error") else None
            # Any other error is a call that was refused, and never ran.
            if status or not block.get("is_error"):
                command = session.running.pop(block["tool_use_id"])
                session.saw(command, int(status[1]) if status else 0, output[status.end() if status else 0 :])


def _settings(role: str, hook: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    path = settings_path(environment)
    users = parse_settings(path.read_bytes(), str(path)) if path.is_file() else {}
    sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": True}
    guard = {"type": "command", "command": shlex.join([str(hook), "claude", "PreToolUse"]), "onFailure": "block"}
    return {
        **{key: users[key] for key in _LOGIN if key in users},
        "sandbox": sandbox | {"allowUnsandboxedCommands": False},
        "permissions": {"deny": users.get("permissions", {}).get("deny", [])},
        "autoMemoryEnabled": False,
        "hooks": {"PreToolUse": [{"matcher": "Bash|Edit|Write", "hooks": [guard]}]} if role == "worker" else {},
    }
