"""Builds Markdown in which other people's text is never read as markup."""

import re
from collections.abc import Iterable, Sequence

from geness.model.formats.blocks import fenced
from geness.model.wording import visible, visible_lines

WRITTEN_BY_GENESS = "Geness writes this file from its own records. Editing it changes nothing."

_MARKUP = r"[\\`*<\[|~]|(?<!\w)_+|&(?=#?\w+;)"
# Where a backslash keeps a text from opening a heading, a quote or a list, or from underlining the line above.
_OPENS_A_BLOCK = r"\A(?:(?=>|(?:#{1,6}|[-+])(?: |\Z)|[-=:][-=: ]*\Z)|\d{1,9}(?=[.)](?: |\Z)))"
_CLOSES_A_HEADING = r"(?<= )(?=#+\Z)"


def inline(text: str) -> str:
    """Returns one line that stays text wherever it is put, also at the start of a line or in a heading."""
    escaped = re.sub(_MARKUP, lambda found: "\\" + "\\".join(found[0]), visible(" ".join(text.split())))
    return re.sub(f"{_OPENS_A_BLOCK}|{_CLOSES_A_HEADING}", r"\g<0>\\", escaped)


def unescaped(markdown: str) -> str:
    """Returns the text that `inline` was given, in this release or an earlier one."""
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown)


def code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{visible(text)}{padding}{ticks}"


def block(text: str, language: str = "text") -> str:
    return fenced(language, "\n".join(visible_lines(text))).rstrip("\n")


def quoted(text: str) -> str:
    return "\n".join(f"> {inline(line)}".rstrip() for line in text.strip().split("\n"))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = [[re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body]) if body else ""


def section(heading: str, *parts: str) -> str:
    """Returns the heading with its parts below it, or "" if every part is empty."""
    return "\n\n".join([heading, *filter(None, parts)]) if any(parts) else ""


def document(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def moment(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")


def with_code(text: str) -> str:
    """Returns a message as Markdown, in which its backticks mark code and all else is escaped."""
    parts = re.split(r"(?<!`)`([^`\s](?:[^`]*[^`\s])?)`(?!`)", text)
    return "".join(code(part) if at % 2 else inline(f".{part}.")[1:-1] for at, part in enumerate(parts))
