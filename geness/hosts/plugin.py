"""Reads the plugin's files from the wheel or the root of a checkout, and writes the copy that a host is given."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from geness import former_names
from geness.hosts.mcp_clients import registration
from geness.hosts.registry import HOSTS, parts_of

_PARTS = (*(folder for name in HOSTS for folder in parts_of(name).installer.PLUGIN_FOLDERS), "hooks", "skills")


def plugin_files(program: Path, mcp_host: str | None = None) -> dict[str, bytes]:
    """Returns the plugin's files, by path.

    With `mcp_host`, that host's manifest also names the MCP server, so the server comes and goes with the plugin.
    """
    package = Path(__file__).parents[1]
    source = package / "plugin" if (package / "plugin").is_dir() else package.parent
    files = (file for part in _PARTS for file in sorted((source / part).rglob("*")) if file.is_file())
    found = {str(file.relative_to(source)): file.read_bytes() for file in files}
    found["hooks/program"] = bytes(program) + b"\n"
    if mcp_host:
        folder = parts_of(mcp_host).installer.PLUGIN_FOLDERS[0]
        manifest, servers = (f"{folder}/{name}.json" for name in ("plugin", "mcp"))
        found[manifest] = json.dumps(json.loads(found[manifest]) | {"mcpServers": f"./{servers}"}, indent=2).encode()
        found[servers] = registration(mcp_host, program)
    return found


def is_current(folder: Path, program: Path, mcp_host: str | None = None) -> bool:
    return holds_files(folder, plugin_files(program, mcp_host))


def holds_files(folder: Path, files: Mapping[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == content for name, content in files.items())


def copy_plugin(folder: Path, program: Path, mcp_host: str | None = None) -> None:
    write_plugin(folder, plugin_files(program, mcp_host))


def write_plugin(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "hooks/launch").chmod(0o755)


if not TYPE_CHECKING:
    __getattr__ = former_names(__name__)
