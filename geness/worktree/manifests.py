"""Reading the manifests in a project's root."""

import os
from contextlib import suppress
from pathlib import Path

from geness.model import limits
from geness.model.formats.text import text_of, with_newlines
from geness.model.spec.own_commands import own_commands


def suggested_commands(root: Path) -> tuple[tuple[str, str], ...]:
    def read(name: str) -> str:
        """Returns a file's text, or "" if it cannot be read, since a suggestion is never worth a refusal."""
        with suppress(OSError):
            if (root / name).is_file() and (root / name).stat().st_size <= limits.DOCUMENT_BYTES:
                return with_newlines(text_of((root / name).read_bytes(), name, "replace").content)
        return ""

    return own_commands(sorted(os.listdir(root)), read)
