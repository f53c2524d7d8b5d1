"""The three lists of a bugfix: what goes wrong today, what should happen instead, and what must stay as it is."""

import re
from collections import Counter
from collections.abc import Iterator

from geness.features.importing.kiro.statements import Statement, statements
from geness.features.importing.kiro.words import BEHAVIOURS
from geness.features.importing.outline import Node
from geness.features.importing.source import Claim, Names

_NUMBERS = {"BUG": "1", "FIX": "2", "KEEP": "3"}
_KEPT = "unchanged behaviour, so its check takes regression = true"


def is_bugfix(document: Node) -> bool:
    """Whether it has a bugfix's sections. Some people keep them in requirements.md."""
    headings = [node.plain for node in document.walk() if node.level]
    return all(any(pattern.search(heading) for heading in headings) for pattern in BEHAVIOURS.values())


def read_behaviours(file: str, document: Node, names: Names) -> Iterator[Claim]:
    found = [(one, *_section(one)) for one in statements(document, lambda _: False)]
    numbered = {label for one, _, label in found if one.number}
    listed = {label for one, _, label in found if one.node.kind == "item"}
    places: Counter[str] = Counter()
    for one, prefix, label in found:
        # Beside numbered clauses or a list, other text only explains.
        is_clause = one.number or (label not in numbered and (one.node.kind == "item" or label not in listed))
        if not prefix or not (is_clause or "SHALL" in one.node.text):
            continue
        places[prefix] += 1
        number = one.number if one.number[:1].isdigit() else f"{_NUMBERS[prefix]}.{places[prefix]}"
        if label:
            label.is_taken = True
        name = names.give(one.number.replace(" ", "-") if one.number[:1].isalpha() else f"{prefix}-{number}")
        note = _KEPT if prefix == "KEEP" else ""
        yield Claim(name, "defect" if prefix == "BUG" else "scenario", one.take(file), note=note)


def _section(found: Statement) -> tuple[str, Node | None]:
    """Returns which of the three lists a statement is in, and the heading that says so.

    Under any other heading, the statement's number tells.
    """
    for label in found.labels:
        for prefix, pattern in BEHAVIOURS.items():
            if label.level != 1 and pattern.search(label.plain):
                return prefix, label
    if not re.match(r"\d+\.", found.number) or found.node.level:
        return "", None
    if found.number.startswith("3.") or "CONTINUE TO" in found.node.text:
        return "KEEP", None
    return "BUG" if found.number.startswith("1.") and not found.is_binding else "FIX", None
