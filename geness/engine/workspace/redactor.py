"""Makes text fit to store and to commit."""

from collections.abc import Mapping
from pathlib import Path

from geness.model import redaction


class Redactor:
    """Knows the secrets in one command's environment, and the folders of this machine."""

    def __init__(self, environment: Mapping[str, str], home: Path, root: Path) -> None:
        self._secrets = redaction.secret_values(environment)
        self._places = {
            environment.get("HOME", "").rstrip("/"): "~",
            environment.get("TMPDIR", "").rstrip("/"): "$TMPDIR",
            str(home): "$GENESS_HOME",
            str(root): ".",
        }

    def portable(self, text: str) -> str:
        """Returns the text with no secret, and no path of this machine."""
        return self.relocated(redaction.redact(text, self._secrets))

    def relocated(self, text: str) -> str:
        return redaction.relocate(text, self._places)
