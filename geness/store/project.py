"""`.geness/project.json`: finding it and writing it."""

import os
from pathlib import Path

import attrs

from geness.model.config import Project
from geness.model.formats.readers import read_project
from geness.model.formats.syntax import dump_json
from geness.model.formats.typed import FORMAT_VERSION
from geness.model.scope import ATTRIBUTES_FILE, PROJECT_FILE
from geness.store import files

# spec.md is left out, since the contract is what a reviewer should read.
ATTRIBUTES = b"""\
# Geness writes these from its records, so a pull request shows them folded.
tasks/*/interview.md linguist-generated=true
tasks/*/run.md linguist-generated=true
tasks/*/verification.md linguist-generated=true
"""


def is_project(folder: Path) -> bool:
    return (folder / PROJECT_FILE).is_file()


def load_project(root: Path) -> Project:
    return read_project(files.read_text(root / PROJECT_FILE, PROJECT_FILE))


def save_project(root: Path, project: Project) -> None:
    path = root / PROJECT_FILE
    path.parent.mkdir(exist_ok=True)
    fields = {"schema_version": FORMAT_VERSION, **attrs.asdict(project)}
    files.remove_leftovers(path.parent)
    files.replace(path, (dump_json(fields, indent=2) + "\n").encode("utf-8", "replace"))


def add_attributes(root: Path) -> bool:
    """Writes Geness's `.gitattributes` if it is missing, and returns whether it did.

    An existing file is left alone, since the user may have edited it.
    """
    if is_missing := not os.path.lexists(root / ATTRIBUTES_FILE):
        files.replace(root / ATTRIBUTES_FILE, ATTRIBUTES)
    return is_missing
