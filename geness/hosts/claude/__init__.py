"""Claude Code. `interface.Host` describes each member. Standard library only, because the hook uses it."""

import os
from collections.abc import Mapping, Sequence

from geness import former_names
from geness.hosts.common import CommonHooks, Json, event_answer, needs_no_quotes, tool_input, user_home

TYPE_CHECKING = False
if not TYPE_CHECKING:
    __getattr__ = former_names(__name__)


class ClaudeCode(CommonHooks):
    name = "claude"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    variables: Sequence[str] = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_CHILD_SESSION")
    settings: Sequence[str] = ("settings.json", "plugins")
    credentials: Sequence[str] = (".credentials.json",)
    project_folders: Sequence[str] = (".claude",)
    project_files: Sequence[str] = (".mcp.json",)
    project_settings: Sequence[str] = (".claude/settings.json", ".claude/settings.local.json")
    # Written when the user grants a permission, or a prompt is scheduled.
    own_project_files: Sequence[str] = (".claude/settings.local.json", ".claude/scheduled_tasks.")
    project_notes: Sequence[str] = (".claude/agent-memory/", ".claude/agent-memory-local/")
    skill_prefix = "/"
    longest_message = 9_500

    def home(self, environment: Mapping[str, str]) -> str:
        return os.path.realpath(environment.get("CLAUDE_CONFIG_DIR") or f"{user_home(environment)}/.claude")

    def is_editors_terminal(self, environment: Mapping[str, str]) -> bool:
        # The extensions set CLAUDECODE alone. What a session starts has more, except in a tmux of its own.
        is_editor = environment.get("TERM_PROGRAM") == "vscode" or "JetBrains" in environment.get(
            "TERMINAL_EMULATOR", ""
        )
        others = (self.session_variable, *self.variables[1:], "CLAUDE_PID", "AI_AGENT", "TMUX", "STY")
        return is_editor and not any(map(environment.get, others))

    def is_note(self, path: str) -> bool:
        folder = path.partition("/")[0]
        if folder == "jobs":
            # A job's state holds the flags that it is started again with.
            return path.count("/") > 1 and path.split("/")[2:] != ["state.json"]
        return folder in ("plans", "todos", "tasks", "agent-memory") or (folder == "projects" and "/memory/" in path)

    def program_words(self, program: str) -> list[str] | None:
        if needs_no_quotes(program):
            return [program]
        # Its rules match no name in quotes, but they do match one with `~`.
        below = program.removeprefix(os.path.expanduser("~").rstrip("/") + "/")
        return [f"~/{below}"] if below != program and needs_no_quotes(below) else None

    def typed_text(self, payload: Json) -> str | None:
        if self.event_of(payload) != "UserPromptExpansion" or "agent_id" in payload:
            return None
        return f"/{payload.get('command_name')} {payload.get('command_args') or ''}"

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        # A headless session, which an agent can start, expands a typed command too.
        return environment.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    def rewrite(self, payload: Json, command: str) -> Json:
        # With "allow", it would skip the user's own permission prompt.
        return event_answer("PreToolUse", updatedInput=tool_input(payload) | {"command": command})


CLAUDE_CODE = ClaudeCode()
