"""One pass over every text of a report, so that no field can be forgotten."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import attrs

from geness.features.report.review import Line
from geness.model.redaction import MARK, without_system_paths
from geness.model.wording import visible_lines

Value = TypeVar("Value")

_LONGEST_LINE = 2_000
# The hosts' session ids have this shape, and those of earlier sessions are not on record. Code keeps its own.
_UUID = r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def cleaned(value: Value, portable: Callable[[str], str]) -> Value:
    """Texts are shortened only after this: a secret that is cut in two would not be recognised."""

    def clean(text: str) -> str:
        lines = visible_lines(without_system_paths(portable(text)).replace("\r\n", "\n"))
        return "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines)

    def walk(item: Any) -> Any:
        if isinstance(item, Line):
            return Line(item.sign, item.old, item.new, clean(item.text))
        if isinstance(item, tuple):
            return tuple(map(walk, item))
        if attrs.has(kind := type(item)):
            return kind(*(walk(getattr(item, field.name)) for field in attrs.fields(kind)))
        return clean(re.sub(_UUID, MARK, item)) if item and type(item) is str else item

    result: Value = walk(value)
    return result
