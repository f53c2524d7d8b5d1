"""What several hosts have in common. Standard library only, because the hook uses it.

A host lets the tool run on several hook answers that look right, so Geness prints only the forms that are here.
"""

import os
import re
from collections.abc import Mapping

PLUGIN_ID = "geness@geness"
MARKETPLACE = "geness"
SERVER = "geness"
# The commands that are let out of a sandbox, because they write the runtime. Never those that answer for the user,
# change the installation, or run code unconfined that no contract names.
LET_OUT = (
    "brief import contract plan impl verify done resume pause block reopen revise cancel adopt status log show "
    "why guarantees lesson acquire-lease renew-lease release-lease write-checkpoint run-check write-documents "
    "query-memory"
).split()

# The skills that only the user may invoke.
ANSWER_SKILLS = ("approve", "reject")

Json = dict[str, object]

_PATH_FIELDS = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Move to:", "*** Delete File:")


class CommonHooks:
    """Hooks in the form that Claude Code defined and Codex took up. `interface.Host` describes each member."""

    takes_answers = True

    def event_of(self, payload: Json) -> str:
        return text_in(payload, "hook_event_name")

    def written_paths(self, payload: Json) -> list[str] | None:
        tool = text_in(payload, "tool_name")
        if tool in _PATH_FIELDS:
            return [text_in(tool_input(payload), _PATH_FIELDS[tool])]
        if tool != "apply_patch":
            return None
        lines = (line.strip() for line in text_in(tool_input(payload), "command").split("\n"))
        paths = [line.partition(":")[2].strip() for line in lines if line.startswith(_PATCH_HEADERS)]
        if not paths:
            raise ValueError("the patch names no file")
        return paths

    def shell_command(self, payload: Json) -> str | None:
        is_shell = payload.get("tool_name") in ("Bash", "PowerShell", "Monitor")
        return text_in(tool_input(payload), "command") if is_shell and "command" in tool_input(payload) else None

    def sends_a_message(self, payload: Json) -> bool:
        pattern = "Agent|Task|SendMessage|CronCreate|ScheduleWakeup|.*(?:send_input|send_message.*|spawn_agent)"
        return bool(re.fullmatch(pattern, text_in(payload, "tool_name")))

    def is_users_message(self, payload: Json) -> bool:
        # Subagents' prompts have an id, and what the host relays comes wrapped in a tag.
        return "agent_id" not in payload and not str(payload.get("prompt", "<")).startswith("<")

    def was_sent_back(self, payload: Json) -> bool:
        return bool(payload.get("stop_hook_active"))

    def has_background_work(self, payload: Json) -> bool:
        return bool(payload.get("background_tasks"))

    def turns_hooks_off(self, payload: Json) -> bool:
        if not os.path.isfile(changed := str(payload.get("file_path"))):
            return False
        with open(changed, "rb") as settings:
            return bool(re.search(rb'"disableAllHooks"\s*:\s*true', settings.read()))

    def in_session(self, session: str, command: str, *, is_plain: bool) -> str:
        return command

    def deny(self, reason: str) -> Json:
        return event_answer("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)

    def tell(self, event: str, *, user: str = "", agent: str = "", block: str = "") -> Json:
        answer: Json = {"decision": "block", "reason": block} if block else {}
        if user:
            answer["systemMessage"] = user
        return answer | (event_answer(event, additionalContext=agent) if agent else {})


def event_answer(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def text_in(fields: Json, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"the payload has no {name}")
    return value


def tool_input(payload: Json) -> Json:
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        raise ValueError("the payload has no tool_input")
    return given


def identifier(value: object) -> str | None:
    """Returns a value that another program sent, if it can be a session's id."""
    return value if isinstance(value, str) and 0 < len(value) <= 200 and value.isprintable() else None


def user_home(environment: Mapping[str, str]) -> str:
    return os.path.realpath(environment.get("HOME") or os.path.expanduser("~"))


def needs_no_quotes(text: str) -> bool:
    return all(character.isalnum() or character in "/._-+@" for character in text)
