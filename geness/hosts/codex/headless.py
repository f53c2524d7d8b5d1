"""A headless session of Codex: `codex exec`."""

import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from geness.hosts.events import SessionEvents, parsed
from geness.hosts.interface import Launch

CALLERS_VARIABLES = r"PLUGIN_(?:ROOT|DATA)|CODEX_(?:SESSION_ID|THREAD_ID|CI|SANDBOX\w*|TOOL_CALL_ID|VERSION)"
DEFAULT_VARIABLES: Mapping[str, str] = {}
GUARDS_WORKER = False


def launch(role: str, schema: Any, max_turns: int, folder: Path, hook: Path, environment: Mapping[str, str]) -> Launch:
    return Launch(_arguments(role, folder), {"schema.json": json.dumps(schema)})


def read_event(event: Any, session: SessionEvents) -> None:
    item = event.get("item", {}) if event["type"] == "item.completed" else {}
    if item.get("type") == "agent_message":
        session.answer = None
        with suppress(ValueError):
            session.answer = parsed(item["text"].strip().removeprefix("```json").strip("`"))
    elif item.get("type") == "command_execution":
        session.act(command := _unwrapped(item["command"]))
        if isinstance(item.get("exit_code"), int):
            session.saw(command, item["exit_code"], item["aggregated_output"])
    elif item.get("type") == "file_change":
        session.act(f"Edit {' '.join(change['path'] for change in item['changes'])}")
    elif item.get("type") not in (None, "reasoning", "error"):
        session.act(str(item["type"]))
    elif event["type"] == "turn.failed":
        session.has_ended, session.error = True, str(event["error"]["message"]) or "It failed."
    elif event["type"] == "turn.completed":
        session.has_ended = True
        session.count(event["usage"], "input_tokens")


def _arguments(role: str, folder: Path) -> list[str]:
    """Returns the arguments that start `codex exec` in this role.

    A worker keeps the installed plugin, whose hooks are its guard: only the user can trust a hook in Codex.
    """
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


def _unwrapped(command: str) -> str:
    """Returns the command without the `/bin/bash -lc '...'` that Codex reports around it."""
    with suppress(ValueError):
        words = shlex.split(command)
        if len(words) == 3 and words[1] in ("-lc", "-c"):
            return words[2]
    return command
