"""Stores what paused tasks had changed when their folder became another project, for that project's first card."""

import json
import os
from pathlib import Path

from geness.model.spec.digest import digest_of_bytes
from geness.store import home


def save_bequest(project_folder: Path, root: Path, changes: dict[str, str]) -> None:
    """Stores the paused tasks' changes for the workspace at `root`. `changes` maps each path to a task's slug."""
    home.write(_path(project_folder, root), json.dumps(changes).encode())


def load_bequest(project_folder: Path, root: Path) -> dict[str, str]:
    try:
        return dict(json.loads(_path(project_folder, root).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _path(project_folder: Path, root: Path) -> Path:
    return project_folder / "bequests" / digest_of_bytes(os.fsencode(root))[-16:]
