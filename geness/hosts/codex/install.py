"""Installs Geness in Codex: its plugin, and a rules file of its own."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from geness.hosts.codex import CODEX
from geness.hosts.codex.app_server import ask_codex
from geness.hosts.common import LET_OUT, MARKETPLACE, PLUGIN_ID
from geness.hosts.programs import run_host
from geness.model.formats.syntax import load_toml
from geness.model.formats.text import decode

NAME = "Codex"
NPM_PACKAGE = "@openai/codex"
TESTED_VERSION = "0.177.3"
RULES_EFFECT = "out of the sandbox"
PLUGIN_FOLDERS: Sequence[str] = (".codex-plugin", ".agents/plugins")
_TRUST = (
    "Codex skips hooks until you trust them, and again after each upgrade of the plugin; only you should do that. "
    "Start Codex and trust Geness's hooks when it asks, or with /hooks."
)
# No file has a NUL, so no table of the user's has this name.
_DROPPED = "\0"
AFTER_INSTALL = f"{_TRUST} Then type $geness:brief with your request."


def settings_path(environment: Mapping[str, str]) -> Path:
    return Path(CODEX.home(environment), "config.toml")


def parse_settings(raw: bytes, source: str) -> Any:
    return _without_empty(load_toml(decode(raw, source).content, source))


def with_rules(raw: bytes, program: Path, *, mcp: bool) -> bytes:
    return raw


def without_geness(raw: bytes, program: Path, original: bytes) -> bytes:
    """Returns the settings without the record of trusted hooks, which Codex keeps after their plugin has gone."""
    import tomlkit
    from tomlkit.items import Comment, Table

    text = decode(raw, "config.toml")
    settings = tomlkit.parse(text.content)
    trusted = settings.get("hooks", {}).get("state", {})
    for key in [key for key in trusted if key.startswith(f"{PLUGIN_ID}:")]:
        table = trusted[key]
        if isinstance(table, Table) and any(isinstance(item, Comment) for _, item in table.value.body):
            # tomlkit counts the comments above the next table as this one's, so only its keys and its header go.
            table.clear()
            table.display_name = _DROPPED
        else:
            del trusted[key]
    return text._replace(content=re.sub(rf"\[{_DROPPED}\]\r?\n?", "", settings.as_string())).encoded()


def arranged(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return dict(files)


def own_files(environment: Mapping[str, str], program: Path) -> dict[Path, bytes]:
    pattern = json.dumps([*CODEX.program_words(str(program)), LET_OUT], ensure_ascii=False)
    rules = f'# Written by `geness setup --host codex`.\nprefix_rule(pattern={pattern}, decision="allow")\n'
    return {Path(CODEX.home(environment), "rules/geness.rules"): rules.encode()}


def is_installed(environment: Mapping[str, str]) -> bool:
    path = settings_path(environment)
    settings = parse_settings(path.read_bytes(), str(path)) if path.is_file() else {}
    return bool(settings.get("plugins", {}).get(PLUGIN_ID, {}).get("enabled")) and _cache(environment).is_dir()


def add_plugin(folder: Path, environment: Mapping[str, str]) -> None:
    settings_path(environment).parent.mkdir(parents=True, exist_ok=True)
    remove_plugin(environment)
    run_host("codex", environment, "plugin", "marketplace", "add", str(folder))
    run_host("codex", environment, "plugin", "add", PLUGIN_ID)


def remove_plugin(environment: Mapping[str, str]) -> None:
    run_host("codex", environment, "plugin", "remove", PLUGIN_ID, may_fail=True)
    run_host("codex", environment, "plugin", "marketplace", "remove", MARKETPLACE, may_fail=True)
    shutil.rmtree(_cache(environment), ignore_errors=True)


def hook_problems(environment: Mapping[str, str], folder: Path) -> Iterator[str]:
    listed = ask_codex(environment, "hooks/list", {"cwds": [str(folder)]})
    hooks = [hook for entry in listed["data"] for hook in entry["hooks"] if hook["key"].startswith(PLUGIN_ID)]
    is_off = not hooks or not all(hook.get("enabled", True) for hook in hooks)
    if is_off and (setting := _imposed_against_hooks(environment)):
        yield f"`{setting}` in Codex's managed requirements turns Geness's hooks off. Ask your administrator."
    elif is_off:
        yield "Codex does not run Geness's hooks. Turn them on with /hooks, or under [features] in its config.toml."
    elif any(hook["trustStatus"] != "trusted" for hook in hooks):
        yield _TRUST


def _imposed_against_hooks(environment: Mapping[str, str]) -> str | None:
    imposed = ask_codex(environment, "configRequirements/read", {}).get("requirements") or {}
    if imposed.get("allowManagedHooksOnly"):
        return "allow_managed_hooks_only"
    features = imposed.get("featureRequirements") or {}
    return next((f"features.{name}" for name in ("hooks", "plugins") if features.get(name) is False), None)


def _cache(environment: Mapping[str, str]) -> Path:
    return Path(CODEX.home(environment), "plugins/cache", MARKETPLACE)


def _without_empty(table: dict[str, Any]) -> dict[str, Any]:
    pruned = {key: _without_empty(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in pruned.items() if value != {}}
