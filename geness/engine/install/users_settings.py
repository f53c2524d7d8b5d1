"""Adds Geness's rules to the user's settings for a host, and takes them out again."""

from collections.abc import Mapping
from pathlib import Path

from geness.hosts.interface import Settings
from geness.store import files


class UsersSettings:
    """The user's settings file for a host, which is the only file of theirs that installing changes.

    With no `editor`, no file is changed.
    """

    def __init__(self, editor: Settings | None, environment: Mapping[str, str]) -> None:
        self._editor = editor
        self._environment = environment

    def read(self) -> bytes | None:
        """Returns the file's content. It refuses one that does not parse, before anything is changed."""
        if self._editor is None or not (path := self._editor.settings_path(self._environment)).is_file():
            return None
        raw = path.read_bytes()
        self._editor.parse_settings(raw, str(path))
        return raw

    def with_rules(
        self, program: Path, *, mcp: bool, outdated: tuple[Path, bytes | None] | None = None
    ) -> dict[Path, bytes]:
        """Returns the file's path, mapped to the content that it should have with Geness's rules.

        `outdated` is a former program and the user's original settings. That program's rules are removed first.
        """
        if self._editor is None:
            return {}
        raw = self.read() or b""
        if outdated:
            raw = self._editor.without_geness(raw, outdated[0], outdated[1] or b"")
        return {self._editor.settings_path(self._environment): self._editor.with_rules(raw, program, mcp=mcp)}

    def restore(self, program: Path, original: bytes | None) -> None:
        if (editor := self._editor) is None:
            return
        path = editor.settings_path(self._environment)
        left = editor.without_geness(self.read() or b"", program, original or b"")
        # Where the user has changed neither a setting nor a comment since, their own layout comes back too.
        now, then = ((editor.parse_settings(raw, "settings"), raw.count(b"#")) for raw in (left, original or b""))
        if now != then:
            files.replace_if_changed(path.resolve(), left)
        elif original is None:
            path.unlink(missing_ok=True)
        else:
            files.replace_if_changed(path.resolve(), original)
