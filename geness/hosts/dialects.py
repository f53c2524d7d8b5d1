"""Each host's hook payloads, and the answers that it acts on. Standard library only, because the hook uses it.

Several answers that look right let the tool run, so only the forms here are ever printed.
"""

import re
from collections.abc import Mapping

HOSTS = ("claude", "codex")
# The longest system message that each shows whole, with a margin.
LONGEST_MESSAGE = {"claude": 9_500, "codex": 45_000}
LONGEST_PAYLOAD = 64 * 1024 * 1024
SKILL_PREFIX = {"claude": "/", "codex": "$"}

Json = dict[str, object]
_PATH_FIELDS = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Move to:", "*** Delete File:")


def bounded(raw: bytes) -> bytes:
    if len(raw) > LONGEST_PAYLOAD:
        raise ValueError(f"the payload is larger than {LONGEST_PAYLOAD >> 20} MiB")
    return raw


class Payload:
    """Raises ValueError where a field that is needed is not as the hosts send it."""

    def __init__(self, host: str, fields: object) -> None:
        if not isinstance(fields, dict):
            raise ValueError("the payload is not a JSON object")
        self.host = host
        self.fields: Json = fields
        self.event = _text(fields, "hook_event_name")
        self.session = _text(fields, "session_id")
        self.cwd = _text(fields, "cwd")

    @property
    def tool_input(self) -> Json:
        given = self.fields.get("tool_input")
        if not isinstance(given, dict):
            raise ValueError("the payload has no tool_input")
        return given

    def written_paths(self) -> list[str] | None:
        """None for a tool that does not write files."""
        tool = _text(self.fields, "tool_name")
        if tool in _PATH_FIELDS:
            return [_text(self.tool_input, _PATH_FIELDS[tool])]
        if tool != "apply_patch":
            return None
        lines = (line.strip() for line in _text(self.tool_input, "command").split("\n"))
        paths = [line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
        if not paths:
            raise ValueError("the patch names no file")
        return paths

    def shell_command(self) -> str | None:
        is_shell = self.fields.get("tool_name") in ("Bash", "PowerShell", "Monitor")
        return _text(self.tool_input, "command") if is_shell and "command" in self.tool_input else None

    def sends_a_message(self) -> bool:
        """Whether the tool's input can come back as a prompt."""
        pattern = "Agent|Task|SendMessage|CronCreate|ScheduleWakeup|.*(?:send_input|send_message.*|spawn_agent)"
        return bool(re.fullmatch(pattern, _text(self.fields, "tool_name")))

    def is_users_message(self) -> bool:
        """Subagents' prompts have an id, and what the host relays comes wrapped in a tag."""
        return "agent_id" not in self.fields and not str(self.fields.get("prompt", "<")).startswith("<")

    def typed_answer(self) -> tuple[str, str] | None:
        """`approve` or `reject`, and what followed it, on the one event that only typing can cause."""
        if "agent_id" in self.fields:
            return None
        if (self.host, self.event) == ("claude", "UserPromptExpansion"):
            typed = f"/{self.fields.get('command_name')} {self.fields.get('command_args') or ''}"
        elif (self.host, self.event) == ("codex", "UserPromptSubmit"):
            typed = str(self.fields.get("prompt"))
        else:
            return None
        found = re.fullmatch(rf"(?s)\{SKILL_PREFIX[self.host]}geness:(approve|reject)(?:\s+(.*))?", typed.strip())
        return (found[1], found[2] or "") if found else None

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        """A headless Claude Code, which an agent can start, expands a typed command too."""
        return self.host != "claude" or environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def may_be_sent_back(self) -> bool:
        """Not twice in a row, and not while work goes on in the background."""
        return not (self.fields.get("stop_hook_active") or self.fields.get("background_tasks"))


def deny(reason: str) -> Json:
    return _specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)


def rewrite(payload: Payload, command: str) -> Json:
    # In Claude Code, "allow" would skip the user's own permission prompt; Codex ignores a rewrite without it.
    decision: Json = {"permissionDecision": "allow"} if payload.host == "codex" else {}
    return _specific("PreToolUse", **decision, updatedInput=payload.tool_input | {"command": command})


def tell(event: str, *, user: str = "", agent: str = "", block: str = "") -> Json:
    answer: Json = {"decision": "block", "reason": block} if block else {}
    if user:
        answer["systemMessage"] = user
    return answer | (_specific(event, additionalContext=agent) if agent else {})


def _specific(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _text(fields: Json, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"the payload has no {name}")
    return value
