"""Adding criteria to the contract block of a document, without touching a byte that is there."""

import re
from collections.abc import Sequence
from typing import Any

from geness.model.formats.blocks import the_block
from geness.model.formats.readers import toml_value
from geness.model.formats.syntax import STRINGS_AND_COMMENTS
from geness.model.formats.text import Text
from geness.model.spec.contract import Criterion
from geness.model.spec.digest import projection

_KEY = "acceptance_criteria"


def with_criteria(text: Text, criteria: Sequence[Criterion]) -> Text:
    block, content, ending = the_block(text, "contract"), text.content, text.line_ending
    lines = content[block.start : block.end].splitlines(keepends=True)
    start, end = block.start + len(lines[0]), block.end - len(lines[-1])
    tables = [projection(criterion) for criterion in criteria]
    # TOML cannot add a [[table]] to an array that is written in brackets.
    if (last_item := _end_of_last_item(content[start:end])) is not None:
        at, added = start + last_item, "".join(f",{ending}    {toml_value(table)}" for table in tables)
    else:
        at, added = end, "".join(ending.join(["", f"[[{_KEY}]]", *_pairs(table), ""]) for table in tables)
    return text._replace(content=content[:at] + added + content[at:])


def _end_of_last_item(body: str) -> int | None:
    """Returns the offset after the last criterion, or None unless the criteria are written as `key = [...]`."""
    opening = rf"""(?P<opening>(?<![\w.-])["']?{_KEY}["']?[ \t]*=[ \t]*\[)"""
    depth, end = 0, None
    for token in re.finditer(rf"{opening}|{STRINGS_AND_COMMENTS}|[][}}]", body.replace("\r", "\n")):
        if token["opening"] or (depth and token[0] == "["):
            depth += 1
        elif depth and token[0] == "}":
            end = token.end()
        elif depth and token[0] == "]" and not (depth := depth - 1):
            break
    return end


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{key} = {toml_value(value)}" for key, value in table.items()]
