"""How to start a fresh, sandboxed headless session that has none of its caller's identity or sandbox openings."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from geness.hosts import claude

# Everything else stays, since it may be how the host logs in.
_CALLERS_OWN = (
    r"CLAUDECODE|AI_AGENT|CLAUDE_(?:PID|ENV_FILE|PROJECT_DIR|PLUGIN_\w+)|PLUGIN_(?:ROOT|DATA)|SANDBOX_RUNTIME"
    r"|CLAUDE_CODE_(?:SESSION_\w+|ENTRYPOINT|CHILD_SESSION|EXECPATH|MESSAGING_\w+|SSE_PORT)"
    r"|CODEX_(?:SESSION_ID|THREAD_ID|CI|SANDBOX\w*|TOOL_CALL_ID|VERSION)|GENESS_(?:SESSION|MCP|WORKER|PROGRAM)"
)
# Those whose worker Geness can give a hook of its own.
GUARDED_BY_SETTINGS = ("claude",)
_CLAUDE_LOGIN = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "env", "forceLoginMethod", "model")
_CLAUDE_TOOLS = {"verifier": "Bash,Read", "reviewer": "Read,Grep,Glob", "worker": "Bash,Read,Grep,Glob,Edit,Write"}


class Launch(NamedTuple):
    arguments: list[str]
    # By name, for a folder that the session cannot write.
    files: dict[str, str]


def fresh_environment(environment: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in environment.items() if not re.fullmatch(_CALLERS_OWN, name)}
    # By default, Claude Code tries an outage ten times, for minutes.
    return {"CLAUDE_CODE_MAX_RETRIES": "3"} | kept


def launch(
    host: str, role: str, schema: Any, max_turns: int, folder: Path, hook: Path, environment: Mapping[str, str]
) -> Launch:
    """The prompt goes to stdin. `hook` is the program that guards a worker's writes."""
    if host == "codex":
        return Launch(_codex_arguments(role, folder), {"schema.json": json.dumps(schema)})
    arguments = [
        *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"),
        *("--setting-sources", "", "--settings", str(folder / "settings.json"), "--disable-slash-commands"),
        *("--tools", _CLAUDE_TOOLS[role], "--permission-mode", "acceptEdits" if role == "worker" else "dontAsk"),
        *("--json-schema", json.dumps(schema), "--max-turns", str(max_turns)),
    ]
    return Launch(arguments, {"settings.json": json.dumps(_claude_settings(role, hook, environment))})


def _claude_settings(role: str, hook: Path, environment: Mapping[str, str]) -> dict[str, Any]:
    path = claude.settings_path(environment)
    users = claude.parse_settings(path.read_bytes(), str(path)) if path.is_file() else {}
    sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": True}
    guard = {"type": "command", "command": shlex.join([str(hook), "claude", "PreToolUse"]), "onFailure": "block"}
    return {
        **{key: users[key] for key in _CLAUDE_LOGIN if key in users},
        "sandbox": sandbox | {"allowUnsandboxedCommands": False},
        "permissions": {"deny": users.get("permissions", {}).get("deny", [])},
        "autoMemoryEnabled": False,
        "hooks": {"PreToolUse": [{"matcher": "Bash|Edit|Write", "hooks": [guard]}]} if role == "worker" else {},
    }


def _codex_arguments(role: str, folder: Path) -> list[str]:
    """A worker keeps the installed plugin, whose hooks are its guard: only the user can trust a hook in Codex."""
    settings = ["sandbox_workspace_write.writable_roots=[]", "sandbox_workspace_write.network_access=false"]
    features = ["multi_agent", "unbounded_connection_retries"]
    if role != "worker":
        # The worker may have written AGENTS.md.
        settings.append("project_doc_max_bytes=0")
        features += ["hooks", "plugins", "apps", "memories"]
    return [
        *("exec", "--json", "--ephemeral", "--ignore-rules", "--output-schema", str(folder / "schema.json")),
        *("--sandbox", "read-only" if role == "reviewer" else "workspace-write"),
        *(word for setting in settings for word in ("--config", setting)),
        *(word for feature in features for word in ("--disable", feature)),
        "-",
    ]
