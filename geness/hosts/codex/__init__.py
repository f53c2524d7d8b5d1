"""Codex. `interface.Host` describes each member. Standard library only, because the hook uses it."""

import os
from collections.abc import Mapping, Sequence

from geness import former_names
from geness.hosts.common import CommonHooks, Json, event_answer, needs_no_quotes, tool_input, user_home

TYPE_CHECKING = False
if not TYPE_CHECKING:
    __getattr__ = former_names(__name__)


class Codex(CommonHooks):
    name = "codex"
    session_variable = "CODEX_SESSION_ID"
    variables: Sequence[str] = ("CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID")
    settings: Sequence[str] = ("config.toml", "hooks.json", "rules", "plugins")
    credentials: Sequence[str] = ("auth.json",)
    project_folders: Sequence[str] = (".codex", ".agents")
    project_files: Sequence[str] = ()
    project_settings: Sequence[str] = (".codex/config.toml", ".codex/hooks.json")
    own_project_files: Sequence[str] = ()
    project_notes: Sequence[str] = ()
    skill_prefix = "$"
    longest_message = 45_000

    def home(self, environment: Mapping[str, str]) -> str:
        return os.path.realpath(environment.get("CODEX_HOME") or f"{user_home(environment)}/.codex")

    def is_editors_terminal(self, environment: Mapping[str, str]) -> bool:
        return False

    def is_note(self, path: str) -> bool:
        return path.partition("/")[0] == "memories"

    def program_words(self, program: str) -> list[str]:
        # Its rules match a name in quotes only as an argument.
        return [program] if needs_no_quotes(program) else ["/usr/bin/env", program]

    def typed_text(self, payload: Json) -> str | None:
        is_typed = self.event_of(payload) == "UserPromptSubmit" and "agent_id" not in payload
        return str(payload.get("prompt")) if is_typed else None

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        # Its hooks cannot tell `codex exec` from a session with a person.
        return True

    def rewrite(self, payload: Json, command: str) -> Json:
        # Without "allow", it ignores the rewrite.
        given = tool_input(payload) | {"command": command}
        return event_answer("PreToolUse", permissionDecision="allow", updatedInput=given)


CODEX = Codex()
