"""Gemini CLI. `interface.Host` describes each member. Standard library only, because the hook uses it."""

import os
import re
from collections.abc import Mapping, Sequence

from geness.hosts.common import CommonHooks, Json, event_answer, needs_no_quotes, text_in, tool_input, user_home

# Its names for the events that Geness hooks, with the names that `entry/hook.py` uses.
EVENTS = {
    "SessionStart": "SessionStart",
    "BeforeTool": "PreToolUse",
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "SessionEnd": "SessionEnd",
}
WRITING_TOOLS, SHELL_TOOL = ("write_file", "replace"), "run_shell_command"


class GeminiCli(CommonHooks):
    name = "gemini"
    # Only its hooks have this variable, so `in_session` passes it on to a shell command.
    session_variable = "GEMINI_SESSION_ID"
    variables: Sequence[str] = ("GEMINI_CLI", "GEMINI_CLI_IN_SHELL")
    settings: Sequence[str] = ("settings.json", "extensions", "policies", "trustedFolders.json")
    credentials: Sequence[str] = ("oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json", ".env")
    project_folders: Sequence[str] = (".gemini",)
    project_files: Sequence[str] = ()
    project_settings: Sequence[str] = (".gemini/settings.json",)
    own_project_files: Sequence[str] = ()
    project_notes: Sequence[str] = ()
    skill_prefix = "/"
    # A typed prompt, a headless one and another hook's text all arrive as the same event. It also renders a message
    # as Markdown, which would drop a command's `*` from a card.
    takes_answers = False
    longest_message = 9_500

    def home(self, environment: Mapping[str, str]) -> str:
        return os.path.realpath(f"{environment.get('GEMINI_CLI_HOME') or user_home(environment)}/.gemini")

    def is_editors_terminal(self, environment: Mapping[str, str]) -> bool:
        return False

    def is_note(self, path: str) -> bool:
        return path == "GEMINI.md" or path.startswith("tmp/")

    def program_words(self, program: str) -> list[str] | None:
        if needs_no_quotes(program):
            return [program]
        # Its rules are matched against the command as JSON.
        return [f"'{program}'"] if program.isprintable() and set(program).isdisjoint("'\"\\") else None

    def event_of(self, payload: Json) -> str:
        event = super().event_of(payload)
        return EVENTS.get(event, event)

    def written_paths(self, payload: Json) -> list[str] | None:
        if text_in(payload, "tool_name") not in WRITING_TOOLS:
            return None
        given, cwd = tool_input(payload), text_in(payload, "cwd")
        path = text_in(given, "file_path")
        if path.startswith("@") and not os.path.lexists(os.path.join(cwd, path.partition("/")[0])):
            path = path[1:].lstrip("/")
        # The tool would search the workspace for a file whose path ends so.
        if given.get("old_string") and not os.path.isabs(path) and not os.path.exists(os.path.join(cwd, path)):
            raise ValueError(f"there is no {path} in {cwd}; give the file's whole path")
        return [os.path.join(cwd, path)]

    def shell_command(self, payload: Json) -> str | None:
        return text_in(tool_input(payload), "command") if payload.get("tool_name") == SHELL_TOOL else None

    def sends_a_message(self, payload: Json) -> bool:
        return False

    def typed_text(self, payload: Json) -> str | None:
        return str(payload.get("prompt")) if self.event_of(payload) == "UserPromptSubmit" else None

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        return False

    def in_session(self, session: str, command: str, *, is_plain: bool) -> str:
        # Any other command stays as it is, so that the user's own rules still match it.
        if not (needs_no_quotes(session) and re.search(r"(?<![\w.-])(?:geness|gee)['\"]?\s+[-a-z]", command)):
            return command
        assignment = f"{self.session_variable}={session}"
        return f"{assignment} {command}" if is_plain else f"export {assignment}; {command}"

    def deny(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def rewrite(self, payload: Json, command: str) -> Json:
        return event_answer("BeforeTool", tool_input=tool_input(payload) | {"command": command})

    def tell(self, event: str, *, user: str = "", agent: str = "", block: str = "") -> Json:
        own_name = next((own for own, common in EVENTS.items() if common == event), event)
        return super().tell(own_name, user=user, agent=agent, block=block)


GEMINI_CLI = GeminiCli()
