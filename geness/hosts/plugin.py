"""The plugin's files: in the wheel, or at the root of a checkout, and the copy that a host is given."""

import json
import shutil
from pathlib import Path

from geness.hosts.mcp_clients import registration

PLUGIN_ID = "geness@geness"
MARKETPLACE = "geness"
_PARTS = (".claude-plugin", ".codex-plugin", ".agents/plugins", "hooks", "skills")


def plugin_files(program: Path, mcp_host: str | None = None) -> dict[str, bytes]:
    """With `mcp_host`, that host's manifest also names the MCP server, which so comes and goes with the plugin."""
    package = Path(__file__).parents[1]
    source = package / "plugin" if (package / "plugin").is_dir() else package.parent
    files = (file for part in _PARTS for file in sorted((source / part).rglob("*")) if file.is_file())
    found = {str(file.relative_to(source)): file.read_bytes() for file in files}
    found["hooks/program"] = bytes(program) + b"\n"
    if mcp_host:
        manifest, servers = (f".{mcp_host}-plugin/{name}.json" for name in ("plugin", "mcp"))
        found[manifest] = json.dumps(json.loads(found[manifest]) | {"mcpServers": f"./{servers}"}, indent=2).encode()
        found[servers] = registration(mcp_host, program)
    return found


def is_current(folder: Path, program: Path, mcp_host: str | None = None) -> bool:
    files = plugin_files(program, mcp_host)
    return all((folder / name).is_file() and (folder / name).read_bytes() == content for name, content in files.items())


def copy_plugin(folder: Path, program: Path, mcp_host: str | None = None) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in plugin_files(program, mcp_host).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "hooks/launch").chmod(0o755)
