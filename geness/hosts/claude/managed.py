"""The settings that an administrator imposes on Claude Code."""

import plistlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from getpass import getuser
from pathlib import Path
from typing import Any

from geness.hosts.claude import CLAUDE_CODE
from geness.model.formats.syntax import load_json
from geness.model.formats.text import decode
from geness.model.result import Refusal

_IS_MAC = sys.platform == "darwin"
FOLDER = Path("/Library/Application Support/ClaudeCode" if _IS_MAC else "/etc/claude-code")
_PREFERENCES = Path("/Library/Managed Preferences")


def managed_settings(environment: Mapping[str, str]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields each managed source that can be read, with its settings. A later one overrides an earlier one."""
    files = [FOLDER / "managed-settings.json", *sorted(FOLDER.glob("managed-settings.d/[!.]*.json"))]
    if _IS_MAC:
        files += (folder / "com.anthropic.claudecode.plist" for folder in (_PREFERENCES, _PREFERENCES / getuser()))
    # Its copy of what the organisation set on the server.
    files.append(Path(CLAUDE_CODE.home(environment), "remote-settings.json"))
    for file in files:
        with suppress(OSError, ValueError, Refusal):
            raw = file.read_bytes()
            settings = plistlib.loads(raw) if file.suffix == ".plist" else load_json(decode(raw, "").content, "")
            if isinstance(settings, dict):
                yield file, settings
