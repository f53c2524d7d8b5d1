"""The folders stay as docs/architecture.md describes them."""

import re
from collections import Counter

from harness import CHECKOUT

from geness.entry.cli import COMMANDS

PACKAGE = CHECKOUT / "geness"
COMMAND_FOLDERS = ("porcelain", "plumbing")


def test_no_folder_has_more_than_25_modules_but_those_of_the_commands():
    sizes = Counter(file.parent for top in ("geness", "tests") for file in (CHECKOUT / top).rglob("*.py"))
    assert {folder: size for folder, size in sizes.items() if size > 25 and folder.name not in COMMAND_FOLDERS} == {}


def test_the_command_folders_hold_only_commands():
    for layer in COMMAND_FOLDERS:
        held = {entry.stem.rstrip("_").replace("_", "-") for entry in (PACKAGE / layer).glob("[a-z]*")}
        assert held == {name for name in COMMANDS if COMMANDS[name] == layer}


def test_the_map_has_every_folder_and_no_place_that_is_gone():
    page = (CHECKOUT / "docs/architecture.md").read_text()
    named = set(re.findall(r"`((?:engine|entry|features|hosts|model)/[a-z_/.]*)`", page))
    assert [place for place in named if not (PACKAGE / place).exists()] == []
    packages = (file.parent for top in ("features", "model") for file in (PACKAGE / top).glob("*/__init__.py"))
    assert [folder for folder in packages if f"{folder.relative_to(PACKAGE)}/" not in named] == []
