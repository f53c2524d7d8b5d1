"""Colour and wrapping. click drops the colour where the output is not a terminal."""

import shutil
import textwrap

import click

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
    """In the colour of a decision, verdict or state: its own, or the one given."""
    return click.style(text, fg=_COLOURS.get(tone or text.strip(), "cyan"))


def width() -> int:
    return min(shutil.get_terminal_size().columns, 110) - 1


def paragraph(text: str, lead: str = "") -> list[str]:
    """Wrapped, with `lead` before the first line and as much space before the others."""
    indent = len(click.unstyle(lead))
    lines = textwrap.wrap(text, max(width() - indent, 20), break_long_words=False, break_on_hyphens=False)
    return [(" " * indent if number else lead) + line for number, line in enumerate(lines)]
