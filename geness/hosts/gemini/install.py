"""Installs Geness in Gemini CLI: an extension, and a policy file of its own."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import tomli_w

from geness import __version__
from geness.hosts.common import ANSWER_SKILLS, LET_OUT
from geness.hosts.gemini import EVENTS, GEMINI_CLI, SHELL_TOOL, WRITING_TOOLS
from geness.hosts.gemini.sandbox import switches_on
from geness.hosts.gemini.settings import settings_files
from geness.hosts.programs import host_unavailable, run_host
from geness.model.confinement.rules import setting_at, texts_at

NAME = "Gemini CLI"
NPM_PACKAGE = "@google/gemini-cli"
TESTED_VERSION = "0.72.0"
PLUGIN_FOLDERS: Sequence[str] = ()
AFTER_INSTALL = (
    "Start Gemini CLI, and type /geness:brief with your request. Answer each card with `geness approve`, "
    "in a second terminal."
)
RULES_EFFECT = "run without a prompt"
_EXTENSION = "geness"
# Gemini CLI lets the tool run when a hook times out.
_TIMEOUT_MILLISECONDS = 300_000


def arranged(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Returns the plugin as an extension. Its hooks are made here, since Claude Code would load a `hooks.json` too."""
    left_out = (".", *(f"skills/{name}/" for name in ANSWER_SKILLS))
    kept = {name: files[name] for name in files if not name.startswith(left_out) and not name.endswith(".json")}
    made = {
        "gemini-extension.json": {"name": _EXTENSION, "version": __version__},
        "hooks/hooks.json": {"hooks": {event: [_hook(event)] for event in EVENTS}},
    }
    return kept | {name: json.dumps(content, indent=2).encode() for name, content in made.items()}


def own_files(environment: Mapping[str, str], program: Path) -> dict[Path, bytes]:
    name = re.sub(r"([]\\.+*?()|[{}^$])", r"\\\1", " ".join(GEMINI_CLI.program_words(str(program)) or ()))
    rule = {
        "toolName": SHELL_TOOL,
        "commandRegex": rf'{GEMINI_CLI.session_variable}=[\w-]+ {name} (?:{"|".join(LET_OUT)})[ "]',
        "decision": "allow",
        # The lowest, so that the user's own rules win.
        "priority": 0,
        "modes": ["default", "autoEdit"],
    }
    policy = f"# Written by `geness setup --host gemini`.\n{tomli_w.dumps({'rule': [rule]})}"
    return {Path(GEMINI_CLI.home(environment), "policies/geness.toml"): policy.encode()}


def is_installed(environment: Mapping[str, str]) -> bool:
    return _link(environment).is_symlink() and _link(environment).is_dir()


def add_plugin(folder: Path, environment: Mapping[str, str]) -> None:
    """Links the extension into place. `gemini extensions install` would add to the user's trusted folders."""
    remove_plugin(environment)
    link = _link(environment)
    if link.exists():
        message = f"{link} is another extension. Remove it with `gemini extensions uninstall {_EXTENSION}`."
        raise host_unavailable(GEMINI_CLI.name, message)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(folder)


def remove_plugin(environment: Mapping[str, str]) -> None:
    if (link := _link(environment)).is_symlink():
        link.unlink()
        with suppress(OSError):
            link.parent.rmdir()


def hook_problems(environment: Mapping[str, str], folder: Path) -> Iterator[str]:
    files = list(settings_files(environment, folder))
    for key in ("hooksConfig.enabled", "admin.extensions.enabled"):
        said = [(path, setting_at(settings, key)) for path, settings in files if setting_at(settings, key) is not None]
        if said and not said[-1][1]:
            yield f"`{key}` is false in {said[-1][0]}, which turns Geness's hooks off. Remove it."
    for path, settings in files:
        for name in sorted({*texts_at(settings, "hooksConfig.disabled")} & {*map(_hook_name, EVENTS)}):
            yield f"`hooksConfig.disabled` in {path} has `{name}`. Remove it."
    for switch in switches_on(environment, folder):
        yield f"Gemini CLI's sandbox is on, by {switch}. Geness cannot save its state from inside it. Turn it off."
    if is_installed(environment) and not _is_active(environment):
        yield f"Gemini CLI does not load Geness's extension here. Run `gemini extensions enable {_EXTENSION}`."


def _is_active(environment: Mapping[str, str]) -> bool:
    said = run_host(GEMINI_CLI.name, environment, "extensions", "list", "-o", "json", answers_on_stderr=True)
    # Warnings may stand around the list.
    listed = re.search(r"(?ms)^\[$.*?^\]$", said)
    extensions = json.loads(listed[0]) if listed else []
    return any(item.get("name") == _EXTENSION and item.get("isActive") for item in extensions)


def _hook(event: str) -> dict[str, object]:
    command = f'"${{extensionPath}}/hooks/launch" {GEMINI_CLI.name} {EVENTS[event]}'
    hook = {"type": "command", "name": _hook_name(event), "command": command, "timeout": _TIMEOUT_MILLISECONDS}
    matcher = {"matcher": f"^({'|'.join((*WRITING_TOOLS, SHELL_TOOL))})$"} if event == "BeforeTool" else {}
    return {**matcher, "hooks": [hook]}


def _hook_name(event: str) -> str:
    return f"{_EXTENSION}-{event}"


def _link(environment: Mapping[str, str]) -> Path:
    return Path(GEMINI_CLI.home(environment), "extensions", _EXTENSION)
