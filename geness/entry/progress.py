"""Progress on stderr: a live line in a terminal, plain lines anywhere else."""

import os
import sys
from contextlib import suppress

from geness.model.wording import visible


class StderrProgress:
    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._transient = ""

    def __call__(self, line: str, transient: bool) -> None:
        """Shows one line of progress. What follows a tab, such as the time so far, is shown only on a live line."""
        text, _, suffix = line.partition("\t")
        is_repeat, text = text == self._transient, visible(text)
        self.clear()
        if transient and self._is_live:
            # With wrapping off, the line stays one line, whatever the width of its characters.
            self._write(f"\x1b[?7l{suffix or '0 s':>6}  {text}\x1b[?7h")
        elif not (transient and is_repeat):
            self._write(f"{text}\n")
        self._transient = line.partition("\t")[0] if transient else ""

    def clear(self) -> None:
        if self._transient and self._is_live:
            self._write("\r\x1b[K")
        self._transient = ""

    def _write(self, text: str) -> None:
        with suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
