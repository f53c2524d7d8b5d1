"""Tells whether a sandbox of Gemini CLI's is on. Neither of its two kinds can let one command out."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from geness.hosts.gemini.settings import settings_files
from geness.model.confinement.rules import Source, setting_at

_SWITCHES = ("tools.sandbox", "security.toolSandboxing")


def switches_on(environment: Mapping[str, str], project: Path) -> Iterator[str]:
    """Yields each variable and setting that turns a sandbox on. A project's file cannot turn one off."""
    for name in ("SANDBOX", "GEMINI_SANDBOX"):
        if environment.get(name, "").lower() not in ("", "0", "false"):
            yield f"the variable {name}"
    for path, settings in settings_files(environment, project):
        for key in _SWITCHES:
            if setting_at(settings, key) and setting_at(settings, f"{key}.enabled") is not False:
                yield f"`{key}` in {path}"


def is_off(environment: Mapping[str, str]) -> bool:
    # The session may have begun in any folder above the command's.
    return not any(any(switches_on(environment, folder)) for folder in (Path.cwd(), *Path.cwd().parents))


def sources(environment: Mapping[str, str], project: str) -> Iterator[Source]:
    return iter(())
