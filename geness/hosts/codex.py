"""Geness in Codex: its plugin, and a rules file of its own."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from geness.hosts import plugin
from geness.hosts.openings import LET_OUT, program_words
from geness.hosts.places import host_home
from geness.hosts.programs import ask_codex, run_host
from geness.model.formats.syntax import load_toml
from geness.model.formats.text import decode

NAME = "Codex"
_TRUST = (
    "Codex skips hooks until you trust them, and again after each upgrade of the plugin; only you should do that. "
    "Start Codex and trust Geness's hooks when it asks, or with /hooks."
)
AFTER_INSTALL = f"{_TRUST} Then type $geness:brief with your request."


def settings_path(environment: Mapping[str, str]) -> Path:
    return Path(host_home("codex", environment), "config.toml")


def parse_settings(raw: bytes, source: str) -> Any:
    return _without_empty(load_toml(decode(raw, source).content, source))


def with_rules(raw: bytes, program: Path, *, mcp: bool) -> bytes:
    return raw


def without_geness(raw: bytes, program: Path, original: bytes) -> bytes:
    """Codex keeps the record of trusted hooks after their plugin has gone."""
    return re.sub(rb'(?m)^\[hooks\.state\."' + plugin.PLUGIN_ID.encode() + rb":.*\n(?:[^\[#\n].*\n?|\n)*", b"", raw)


def own_files(environment: Mapping[str, str], program: Path) -> dict[Path, bytes]:
    pattern = json.dumps([*(program_words("codex", str(program)) or ()), LET_OUT], ensure_ascii=False)
    rules = f'# Written by `geness setup --host codex`.\nprefix_rule(pattern={pattern}, decision="allow")\n'
    return {Path(host_home("codex", environment), "rules/geness.rules"): rules.encode()}


def is_installed(environment: Mapping[str, str]) -> bool:
    path = settings_path(environment)
    settings = parse_settings(path.read_bytes(), str(path)) if path.is_file() else {}
    return bool(settings.get("plugins", {}).get(plugin.PLUGIN_ID, {}).get("enabled")) and _cache(environment).is_dir()


def add_plugin(folder: Path, environment: Mapping[str, str]) -> None:
    settings_path(environment).parent.mkdir(parents=True, exist_ok=True)
    remove_plugin(environment)
    run_host("codex", environment, "plugin", "marketplace", "add", str(folder))
    run_host("codex", environment, "plugin", "add", plugin.PLUGIN_ID)


def remove_plugin(environment: Mapping[str, str]) -> None:
    run_host("codex", environment, "plugin", "remove", plugin.PLUGIN_ID, may_fail=True)
    run_host("codex", environment, "plugin", "marketplace", "remove", plugin.MARKETPLACE, may_fail=True)
    shutil.rmtree(_cache(environment), ignore_errors=True)


def hook_problems(environment: Mapping[str, str], folder: Path) -> Iterator[str]:
    listed = ask_codex(environment, "hooks/list", {"cwds": [str(folder)]})
    hooks = [hook for entry in listed["data"] for hook in entry["hooks"] if hook["key"].startswith(plugin.PLUGIN_ID)]
    if not hooks or not all(hook.get("enabled", True) for hook in hooks):
        yield "Codex does not run Geness's hooks. Turn them on with /hooks, or under [features] in its config.toml."
    elif any(hook["trustStatus"] != "trusted" for hook in hooks):
        yield _TRUST


def _cache(environment: Mapping[str, str]) -> Path:
    return Path(host_home("codex", environment), "plugins/cache", plugin.MARKETPLACE)


def _without_empty(table: dict[str, Any]) -> dict[str, Any]:
    pruned = {key: _without_empty(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in pruned.items() if value != {}}
