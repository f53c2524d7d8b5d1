"""The statements of a section, any of which may be a criterion: its list entries, numbered lines and paragraphs."""

import re
from collections.abc import Callable, Iterator

from attrs import frozen

from geness.features.importing.kiro.words import ACCEPTANCE, BEHAVIOURS, COLON, SHALL
from geness.features.importing.outline import Node, unboxed, unemphasised
from geness.features.importing.source import Passage

# As in REQ-1, FR-2.3, NFR1 or REQ-SEC-01.
OWN_ID = r"(?:REQ|N?FR|AC|SC|TR)(?:-[A-Z]{1,8}){0,2}[- ]?\d{1,4}(?:[.-]\d{1,4}){0,3}[a-z]?"
_DOTTED = r"\d{1,3}(?:\.\d{1,3}){1,3}[a-z]?"
_NUMBER = re.compile(
    rf"[\[*_`]{{0,3}}({OWN_ID}|{_DOTTED})[\]*_`]{{0,3}}(?:[.:\uff1a)]\**(?!\d) ?| [\u2013\u2014-] | |$)"
)
# Markdown takes "1.2" for no list's marker, and would run such lines on. A wrapped "2.5 seconds" starts nothing.
NUMBERED_LINE = rf"\n(?=(?:\*\*)?(?:{OWN_ID}[*:\uff1a.]|{_DOTTED}[.:)*]{{0,3}}\s(?![a-z%]|[KMG]i?B\b)))"
_LABEL = re.compile(rf"\*\*[^*]{{1,60}}\*\*(?: ?[(\uff08].{{0,40}})?{COLON}?|[^.]{{1,40}}{COLON}")


@frozen
class Statement:
    node: Node
    # The headings and introducing lines that it stands under, the nearest first.
    labels: tuple[Node, ...]
    # What carries it on, although Markdown puts that beside it.
    tail: tuple[Node, ...] = ()

    @property
    def number(self) -> str:
        return number_of(self.node)

    @property
    def is_binding(self) -> bool:
        return any(SHALL.search(node.text) for node in (self.node, *self.tail))

    def label(self, pattern: re.Pattern[str]) -> Node | None:
        return next((label for label in self.labels if pattern.search(label.plain)), None)

    def take(self, file: str) -> Passage:
        text = self.node.take(stop_at=number_of)
        for node in self.tail:
            text += (" " if text.endswith((*".:;,。", "\uff1a")) else "; ") + node.take(stop_at=number_of)
        text = unboxed(unemphasised(text))
        number = _NUMBER.match(text)
        return Passage(file, self.node.line, (text[number.end() :] if number else text) or text)


def number_of(node: Node) -> str:
    """Returns the number or id that the node's own text starts with, or "" if there is none."""
    found = _NUMBER.match(unboxed(node.plain)) if node.kind != "code" else None
    return found[1] if found else ""


def statements(section: Node, skip: Callable[[Node], bool], labels: tuple[Node, ...] = ()) -> Iterator[Statement]:
    """Yields each statement below `section` that is not taken yet, except in the subsections that `skip` picks."""
    current, carried = labels, set[Node]()
    for node in section.children:
        if node in carried or node.kind == "code" or skip(node):
            continue
        if (node.level and not _is_numbered_statement(node)) or _holds_criteria(node):
            yield from statements(node, skip, (node, *labels))
        elif node.kind == "text" and _LABEL.fullmatch(node.text) and not (number_of(node) or SHALL.search(node.text)):
            # A line such as "**Errors**" divides the criteria. Only "**Notes:**" or the like ends them.
            is_divider = not re.search(COLON, node.text) and not _is_known(node)
            current = (node, *(current[-len(labels) - 1 :] if is_divider else labels))
        elif not node.is_taken:
            tail = tuple(_tail(node))
            carried.update(tail)
            yield Statement(node, current, tail)
            nested = (below for part in (node, *tail) for below in part.walk())
            yield from (Statement(below, current) for below in nested if number_of(below) and not below.is_taken)


def _is_known(label: Node) -> bool:
    return any(pattern.search(label.plain) for pattern in (ACCEPTANCE, *BEHAVIOURS.values()))


def _is_numbered_statement(heading: Node) -> bool:
    """Whether a heading is a criterion itself, and not the title of several."""
    has_list = any(node.level or node.is_numbered or number_of(node) for node in heading.children)
    return bool(number_of(heading)) and not has_list and not _is_known(heading)


def _holds_criteria(node: Node) -> bool:
    return bool(node.children and _LABEL.fullmatch(node.text) and _is_known(node))


def _tail(node: Node) -> Iterator[Node]:
    """Yields the later nodes that continue a statement.

    They are the list that a paragraph leads into, and clauses that are written as entries of their own.
    """
    clause = "(?i)(?:when|then|and)\\b" if re.match(r"(?i)given\b", node.plain) else r"(?:THEN|AND|Then|And)\b"
    has_list = node.kind == "text" and bool(
        number_of(node) or (SHALL.search(node.text) and re.search(f"{COLON}$", node.plain))
    )
    for other in node.following():
        is_clause = not other.is_numbered and re.match(clause, other.plain)
        if other.level or other.is_taken or number_of(other):
            return
        if not (is_clause or other.kind == "code" or (has_list and (other.kind == "item" or other.is_header))):
            return
        yield other
