"""Where the hosts keep things. Standard library only, because the hook uses it."""

import os
from collections.abc import Mapping

_SETTINGS_IN_A_PROJECT = (
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.codex/config.toml",
    "/.codex/hooks.json",
)
_SETTINGS = {"claude": ("settings.json", "plugins"), "codex": ("config.toml", "hooks.json", "rules", "plugins")}
_NOTES = {"claude": ("plans", "todos", "tasks", "agent-memory"), "codex": ("memories",)}
_CREDENTIALS = ".ssh .gnupg .aws .azure .kube .docker .config/gcloud .config/gh .netrc .git-credentials .npmrc .pypirc"


def user_home(environment: Mapping[str, str]) -> str:
    return os.path.realpath(environment.get("HOME") or os.path.expanduser("~"))


def host_home(host: str, environment: Mapping[str, str]) -> str:
    given = environment.get("CLAUDE_CONFIG_DIR" if host == "claude" else "CODEX_HOME")
    return os.path.realpath(given or f"{user_home(environment)}/.{host}")


def is_hook_setting(path: str, environment: Mapping[str, str]) -> bool:
    """`path` is resolved. Removing a host's whole folder would remove its settings too."""
    return path.endswith(_SETTINGS_IN_A_PROJECT) or any(
        path == host_home(host, environment) or _first_name(path, host, environment) in names
        for host, names in _SETTINGS.items()
    )


def is_hosts_note(path: str, environment: Mapping[str, str]) -> bool:
    is_memory = _first_name(path, "claude", environment) == "projects" and "/memory/" in path
    return is_memory or any(_first_name(path, host, environment) in names for host, names in _NOTES.items())


def credentials(environment: Mapping[str, str]) -> list[str]:
    own = (f"{host_home('claude', environment)}/.credentials.json", f"{host_home('codex', environment)}/auth.json")
    return [*(os.path.realpath(f"{user_home(environment)}/{name}") for name in _CREDENTIALS.split()), *own]


def _first_name(path: str, host: str, environment: Mapping[str, str]) -> str | None:
    home = f"{host_home(host, environment)}/"
    return path[len(home) :].partition("/")[0] if path.startswith(home) else None
