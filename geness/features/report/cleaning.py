"""Hides secrets and paths in a report, in one pass over all its texts so that no field can be forgotten."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import attrs

from geness.features.report.review import Line
from geness.model.redaction import MARK, without_system_paths
from geness.model.wording import visible_lines

Value = TypeVar("Value")

_LONGEST_LINE = 2_000
# What lies this far into a line is never shown, and searching megabytes of it for secrets would take seconds.
_LONGEST_SEARCHED = 25 * _LONGEST_LINE
# The hosts' session ids have this shape, and those of earlier sessions are not on record. Code keeps its own.
_UUID = r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def cleaned(value: Value, portable: Callable[[str], str]) -> Value:
    """Returns the value with secrets and paths hidden in each text.

    Shorten a text only after this, since a secret that is cut in two would not be recognised.
    """

    def clean(text: str) -> str:
        lines = visible_lines(without_system_paths(portable(text)).replace("\r\n", "\n"))
        return "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines)

    def walk(item: Any) -> Any:
        if isinstance(item, Line):
            return Line(item.sign, item.old, item.new, clean(_searched(item.text)))
        if isinstance(item, tuple):
            return tuple(map(walk, item))
        if attrs.has(kind := type(item)):
            return kind(*(walk(getattr(item, field.name)) for field in attrs.fields(kind)))
        return clean(re.sub(_UUID, MARK, _searched(item))) if item and type(item) is str else item

    result: Value = walk(value)
    return result


def _searched(text: str) -> str:
    return "\n".join(line[:_LONGEST_SEARCHED] for line in text.split("\n"))
