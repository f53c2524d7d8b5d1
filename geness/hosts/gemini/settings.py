"""Reads Gemini CLI's settings. Geness never writes them."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from geness.hosts.gemini import GEMINI_CLI
from geness.model.formats.text import decode, invalid

_SYSTEM_FOLDER = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


def settings_files(environment: Mapping[str, str], project: Path) -> Iterator[tuple[Path, object]]:
    """Yields each settings file with its content. A later one overrides an earlier one."""
    system = Path(environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM_FOLDER / "settings.json")
    defaults = Path(environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    users = Path(GEMINI_CLI.home(environment), "settings.json")
    for path in (defaults, users, *(project / name for name in GEMINI_CLI.project_settings), system):
        if path.is_file():
            yield path, _parsed(path)


def _parsed(path: Path) -> object:
    # The file may have comments.
    import json5

    content = decode(path.read_bytes(), str(path)).content
    try:
        return json5.loads(content) if content.strip() else {}
    except (ValueError, RecursionError) as error:
        raise invalid(str(path), "", f"this is not JSON ({error}). Correct it, and run this again.") from None
