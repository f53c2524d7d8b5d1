"""Installs Geness in Claude Code: its plugin, and the rules in the user's settings."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from geness.hosts.claude import CLAUDE_CODE
from geness.hosts.claude.managed import managed_settings
from geness.hosts.common import LET_OUT, MARKETPLACE, PLUGIN_ID, SERVER
from geness.hosts.programs import run_host
from geness.model.formats.syntax import load_json
from geness.model.formats.text import decode, invalid

NAME = "Claude Code"
NPM_PACKAGE = "@anthropic-ai/claude-code"
TESTED_VERSION = "2.1.358"
RULES_EFFECT = "out of the sandbox"
PLUGIN_FOLDERS: Sequence[str] = (".claude-plugin",)
AFTER_INSTALL = "Start Claude Code, and type /geness:brief with your request. /sandbox turns its sandbox on."
_MCP_TOOLS = f"mcp__plugin_geness_{SERVER}"
_CONTAINERS = ("sandbox", "permissions", "enabledPlugins", "extraKnownMarketplaces")


def settings_path(environment: Mapping[str, str]) -> Path:
    return Path(CLAUDE_CODE.home(environment), "settings.json")


def parse_settings(raw: bytes, source: str) -> Any:
    content = decode(raw, source).content
    settings = load_json(content, source) if content.strip() else {}
    if not isinstance(settings, dict):
        raise invalid(source, "", "it must be a JSON object. Correct it, and run this again.")
    for table, key in _rules(Path(), mcp=False):
        if not isinstance(settings.get(table, {}), dict) or not isinstance(settings.get(table, {}).get(key, []), list):
            raise invalid(source, f"key `{table}.{key}`", "it must be a list. Correct it, and run this again.")
    return settings


def with_rules(raw: bytes, program: Path, *, mcp: bool) -> bytes:
    settings = parse_settings(raw, "settings.json")
    for (table, key), rules in _rules(program, mcp=mcp).items():
        present = settings.setdefault(table, {}).setdefault(key, [])
        present += [rule for rule in rules if rule not in present]
    return raw if settings == parse_settings(raw, "settings.json") else _dumped(settings)


def without_geness(raw: bytes, program: Path, original: bytes) -> bytes:
    """Returns the settings without the rules that Geness put in, and without the tables that this leaves empty."""
    settings, before = (parse_settings(content, "settings.json") for content in (raw, original))
    for (table, key), rules in _rules(program, mcp=True).items():
        had = before.get(table, {}).get(key)
        kept = [rule for rule in settings.get(table, {}).get(key, []) if rule not in rules or rule in (had or ())]
        if kept or had is not None:
            settings.setdefault(table, {})[key] = kept
        else:
            settings.get(table, {}).pop(key, None)
    return _dumped({key: value for key, value in settings.items() if value or key in before or key not in _CONTAINERS})


def arranged(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return dict(files)


def own_files(environment: Mapping[str, str], program: Path) -> dict[Path, bytes]:
    return {}


def is_installed(environment: Mapping[str, str]) -> bool:
    listed = json.loads(run_host("claude", environment, "plugin", "list", "--json") or "[]")
    return any(item.get("id") == PLUGIN_ID and item.get("enabled") for item in listed)


def add_plugin(folder: Path, environment: Mapping[str, str]) -> None:
    remove_plugin(environment)
    run_host("claude", environment, "plugin", "marketplace", "add", str(folder))
    run_host("claude", environment, "plugin", "install", PLUGIN_ID)


def remove_plugin(environment: Mapping[str, str]) -> None:
    run_host("claude", environment, "plugin", "uninstall", PLUGIN_ID, may_fail=True)
    run_host("claude", environment, "plugin", "marketplace", "remove", MARKETPLACE, may_fail=True)
    shutil.rmtree(Path(CLAUDE_CODE.home(environment), "plugins/cache", MARKETPLACE), ignore_errors=True)


def hook_problems(environment: Mapping[str, str], folder: Path) -> Iterator[str]:
    for path in (settings_path(environment), folder / ".claude/settings.json", folder / ".claude/settings.local.json"):
        if path.is_file() and parse_settings(path.read_bytes(), str(path)).get("disableAllHooks"):
            yield f"`disableAllHooks` is set in {path}. Remove it."
    yield from _managed_problems(environment)


def _managed_problems(environment: Mapping[str, str]) -> Iterator[str]:
    sources = list(managed_settings(environment))
    plugins = (settings.get("enabledPlugins") for _, settings in sources)
    is_exempt = any(isinstance(enabled, dict) and enabled.get(PLUGIN_ID) is True for enabled in plugins)
    last = {key: (file, value) for file, settings in sources for key, value in settings.items()}
    for key, way_out in (
        ("disableAllHooks", "remove it"),
        ("allowManagedHooksOnly", "" if is_exempt else f"add `{PLUGIN_ID}` to `enabledPlugins` there"),
    ):
        file, is_set = last.get(key, (None, False))
        if is_set and way_out:
            cause = f"`{key}` in the managed settings {file} turns Geness's hooks off."
            yield f"{cause} Ask your administrator to {way_out}."


def _rules(program: Path, *, mcp: bool) -> dict[tuple[str, str], list[str]]:
    # One list lets a command out of the sandbox, and the other lets it do so without a prompt.
    commands = [f"{word} {name} *" for word in CLAUDE_CODE.program_words(str(program)) or () for name in LET_OUT]
    allowed = [*(f"Bash({rule})" for rule in commands), *([_MCP_TOOLS] if mcp else [])]
    return {("sandbox", "excludedCommands"): commands, ("permissions", "allow"): allowed}


def _dumped(settings: Any) -> bytes:
    return (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode()
