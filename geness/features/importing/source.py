"""What was found in another tool's spec, in terms that all the formats share."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from attrs import frozen

from geness.features.importing.outline import Node, unemphasised

# The documents of one change or feature, by their paths below its folder.
Documents = Mapping[str, Node]


@frozen
class Passage:
    file: str
    line: int
    text: str


@frozen
class Claim:
    """Something that the result must satisfy, or a story or a defect that explains why."""

    id: str
    kind: Literal["requirement", "scenario", "story", "defect"]
    passage: Passage
    # The id of the requirement or the user story that a scenario belongs to.
    group: str = ""
    # For the comment above its criterion.
    note: str = ""

    @property
    def is_criterion(self) -> bool:
        return self.kind in ("requirement", "scenario")


@frozen
class Chore:
    """One of the source's tasks."""

    id: str
    passage: Passage
    section: str
    is_ticked: bool
    # What its checkbox holds, if that is no tick.
    mark: str = ""
    is_optional: bool = False
    # The ids of the claims that it cites, and its citations that fit no one claim.
    cites: tuple[str, ...] = ()
    unclear: tuple[str, ...] = ()
    # The ids of the tasks that come first.
    needs: tuple[str, ...] = ()


@frozen
class Source:
    tool: Literal["openspec", "spec-kit", "kiro"]
    title: str
    claims: tuple[Claim, ...]
    chores: tuple[Chore, ...]
    non_goals: tuple[Passage, ...]
    constraints: tuple[Passage, ...]
    assumptions: tuple[Passage, ...]
    questions: tuple[Passage, ...]
    # The heading of each section with text that none of the above holds.
    left: tuple[Passage, ...]
    # The stories and defects, which become facts and no criteria.
    background: tuple[Claim, ...] = ()

    @property
    def noun(self) -> str:
        return {"openspec": "OpenSpec change", "spec-kit": "Spec Kit feature", "kiro": "Kiro spec"}[self.tool]


class Names:
    """Hands out ids. One that is in use gets a suffix: FR-001, FR-001_2 and so on."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __contains__(self, name: str) -> bool:
        return name in self._uses

    def give(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else self.give(f"{name}_{self._uses[name]}")


def passage(file: str, node: Node, text: str) -> Passage:
    return Passage(file, node.line, unemphasised(text))


def title_of(document: Node | None) -> str:
    """Returns the document's first heading, without the template's label."""
    first = next((node for node in document.walk() if node.level == 1), None) if document else None
    if first is None or first.plain.casefold() in ("proposal", "why", "change proposal"):
        return ""
    return re.sub(r"^[^:\uff1a]{1,30}[:\uff1a]\s*(?=\S)", "", first.plain)


def listed_under(documents: Documents, label: str) -> tuple[Passage, ...]:
    """Takes and returns the entries below each heading that matches `label`, or below such a line before a list."""
    pattern = re.compile(rf"(?i)[\W\d]*(?:{label})\s*(?:[(\uff08*].*)?[:\uff1a]?")
    return tuple(
        passage(file, entry, text)
        for file, document in documents.items()
        for node in document.walk()
        if node.kind != "code" and not node.is_taken and pattern.fullmatch(node.plain)
        for entry in _entries(node)
        if not entry.is_taken and not re.match(r"(?i)\W*(?:none|n/a)\s*(?:$|[.\u2013\u2014(-])", text := entry.take())
    )


def stated_after(documents: Documents, label: str) -> tuple[Passage, ...]:
    """Takes each line that starts with `label` and a colon, and returns the text after them."""
    pattern = re.compile(rf"(?i)(?:{label})[:\uff1a] ?(?=\S)")
    return tuple(
        Passage(file, node.line, pattern.sub("", unemphasised(node.take()), count=1))
        for file, document in documents.items()
        for node in document.walk()
        if node.kind in ("item", "text") and not node.is_taken and pattern.match(node.plain)
    )


def _entries(label: Node) -> Iterator[Node]:
    if label.children:
        items = [
            node
            for node in label.walk()
            if node.kind == "item" and node.parent and (node.parent is label or node.parent.level)
        ]
        label.is_taken = True
        yield from items or [node for node in label.children if node.kind == "text"]
    elif label.kind == "text":
        for node in label.following():
            if node.kind != "item":
                return
            label.is_taken = True
            yield node


def left_over(documents: Documents) -> Iterator[Passage]:
    for file, document in documents.items():
        if not document.children:
            yield Passage(file, 1, "Nothing: the file is empty")
        first: dict[Node, Node] = {}
        for node in document.walk():
            if node.text and not node.is_taken and not _only_introduces(node):
                first.setdefault(next(above for above in (node, *node.above()) if above.kind == "heading"), node)
        yield from (Passage(file, node.line, section.plain or "The opening lines") for section, node in first.items())


def _only_introduces(node: Node) -> bool:
    if node.kind == "heading":
        return bool(node.children) or node.level == 1
    return node.kind == "text" and bool(re.fullmatch(r"\*\*[^*.]{1,40}\*\*[:\uff1a]?", node.text))
