"""Colour and wrapping. click drops the colour where the output is not a terminal."""

import shutil

import click

from geness.model.speech import retold
from geness.model.wording import columns, padded, wrapped

_COLOURS = {
    **dict.fromkeys(("CLEAR", "PASS", "COMPLETED", "current"), "green"),
    **dict.fromkeys(("HOLD", "INDETERMINATE", "PAUSED", "stale", "unknown_profile"), "yellow"),
    **dict.fromkeys(("ERROR", "FAIL", "FAILED", "BLOCKED"), "red"),
    **dict.fromkeys(("NOT_RUN", "CANCELLED"), "bright_black"),
    "note": "blue",
}


def bold(text: str) -> str:
    return click.style(text, bold=True)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def tinted(text: str, tone: str | None = None) -> str:
    """Returns the text in the colour of a decision, verdict or state: that of `tone` if given, else its own."""
    return click.style(text, fg=_COLOURS.get(tone or text.strip(), "cyan"))


def badge(word: str, width: int = 0) -> str:
    """Returns a decision, a verdict or a state in its colour and the user's language."""
    return tinted(padded(retold(word), width), word)


def width() -> int:
    return min(shutil.get_terminal_size().columns, 110) - 1


def paragraph(text: str, lead: str = "") -> list[str]:
    """Returns the text as wrapped lines, with `lead` before the first and as much space before the others."""
    indent = columns(click.unstyle(lead))
    lines = wrapped(text, max(width() - indent, 20))
    return [(" " * indent if number else lead) + line for number, line in enumerate(lines)]
