"""The plugin's files: in the wheel, or at the root of a checkout, and the copy that a host is given."""

import shutil
from pathlib import Path

PLUGIN_ID = "geness@geness"
MARKETPLACE = "geness"
_PARTS = (".claude-plugin", ".codex-plugin", ".agents/plugins", "hooks", "skills")


def plugin_files(program: Path) -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    source = package / "plugin" if (package / "plugin").is_dir() else package.parent
    files = (file for part in _PARTS for file in sorted((source / part).rglob("*")) if file.is_file())
    return {str(file.relative_to(source)): file.read_bytes() for file in files} | {
        "hooks/program": bytes(program) + b"\n"
    }


def is_current(folder: Path, program: Path) -> bool:
    files = plugin_files(program)
    return all((folder / name).is_file() and (folder / name).read_bytes() == content for name, content in files.items())


def copy_plugin(folder: Path, program: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in plugin_files(program).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "hooks/launch").chmod(0o755)
