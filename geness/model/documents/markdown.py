"""Markdown in which other people's text stays text."""

import re
from collections.abc import Iterable, Sequence

from geness.model.formats.blocks import fenced
from geness.model.wording import visible, visible_lines

WRITTEN_BY_GENESS = "Geness writes this file from its own records. Editing it changes nothing."


def inline(text: str) -> str:
    return re.sub(r"([\\`*<\[|]|(?<!\w)_|&(?=#?\w+;))", r"\\\1", visible(" ".join(text.split())))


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
    """Empty where it has nothing to say."""
    return "\n\n".join([heading, *filter(None, parts)]) if any(parts) else ""


def document(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def moment(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")


def with_code(text: str) -> str:
    """Returns a message whose backticks mark code. All else in it stays text."""
    parts = re.split(r"(?<!`)`([^`\s](?:[^`]*[^`\s])?)`(?!`)", text)
    return "".join(code(part) if at % 2 else inline(f".{part}.")[1:-1] for at, part in enumerate(parts))
