"""`.geness/defaults.toml`, which is optional."""

import os
from pathlib import Path

from geness.model.formats.readers import read_defaults
from geness.model.formats.text import invalid
from geness.model.spec.contract import Contract
from geness.model.spec.defaults import DEFAULTS_FILE
from geness.store import files


def load_defaults(root: Path) -> Contract:
    path = root / DEFAULTS_FILE
    if not os.path.lexists(path):
        return Contract()
    if not path.is_file():
        raise invalid(DEFAULTS_FILE, "", "it is not a file that can be read. Replace it, or remove it.")
    return read_defaults(files.read_text(path, DEFAULTS_FILE))
