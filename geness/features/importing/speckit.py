"""The requirements and scenarios of a Spec Kit feature. Headings may be translated, so ids and shapes decide."""

import re
from collections import Counter
from collections.abc import Iterator

from geness.features.importing.outline import Node, unboxed, unemphasised
from geness.features.importing.source import Claim, Passage, passage

# Teams add prefixes of their own. Leading zeros tell those from names such as SHA-256.
REQUIREMENT_ID = (
    r"(?:(?:N?FR|SC)-?(?:[A-Z]+\d*-)?[A-Z]?\d+|[A-Z]{1,5}(?:-[A-Z]+)?-0\d+)(?:[.-]\d+)*(?:-?[a-z](?![a-z]))?"
)
_LEADING_ID = re.compile(rf"[\[`_*]*({REQUIREMENT_ID})(?![A-Za-z0-9])[\]`_*]*\s*(?:[:\uff1a.\u2013\u2014-][_*]*\s*)?")
_STORY = re.compile(r"(?i)\b(?:user story|US)[ -]?\d|[(\uff08][^()\uff08]*(?<![a-z])P\d\s*[)\uff09]")
_WHEN_THEN = re.compile(r"(?i)(?>.*?\bwhen\b).*\bthen\b")
_CLAUSE = re.compile(r"(?i)(?:when|then|and|but)\b")


def read_claims(file: str, document: Node) -> Iterator[Claim]:
    stories = _stories(document)
    numbers: Counter[str] = Counter()
    for node in document.walk():
        if node.is_taken or node.kind == "code":
            continue
        story = next((stories[above] for above in node.above() if above in stories), "")
        if named := _requirement_id(node):
            text = unboxed(unemphasised(node.take(stop_at=_requirement_id)))
            lead = _LEADING_ID.match(text)
            yield Claim(named, "requirement", Passage(file, node.line, text[lead.end() :] if lead else text))
        elif _is_scenario(node, in_story=bool(story)):
            numbers[story] += 1
            yield Claim(f"{story or 'AS'}-{numbers[story]}", "scenario", passage(file, node, _scenario(node)), story)
    for node, story in stories.items():
        if not numbers[story]:
            yield Claim(story, "scenario", passage(file, node, node.take()), story)


def _stories(document: Node) -> dict[Node, str]:
    """Returns the id of each user story by its heading: US1, US2 and so on, as tasks.md calls them."""
    headings = [
        node for node in document.walk() if node.level > 1 and _STORY.search(node.plain) and not _requirement_id(node)
    ]
    stories = {}
    for place, node in enumerate(headings, 1):
        number = re.match(r"\D{0,40}?(?<!P)(\d+[a-z]?)(?![A-Za-z])", node.plain)
        stories[node] = f"US{number[1] if number else place}"
    return stories


def _requirement_id(node: Node) -> str | None:
    named = _LEADING_ID.match(unboxed(node.plain)) if node.kind != "code" else None
    return named[1] if named else None


def _is_scenario(node: Node, *, in_story: bool) -> bool:
    if node.level:
        return in_story and bool(re.match(r"(?i)scenario\b", node.plain))
    if re.match(r"(?i)given\b", unboxed(node.plain)) and (node.kind == "item" or re.match(r"\*\*", node.text)):
        return True
    if node.kind != "item":
        return False
    # Given, When and Then in another language.
    has_three_clauses = bool(re.match(r"(?:\*\*[^*:\uff1a]{1,20}\*\*[^*:\uff1a][^*]*){3}", node.text))
    return has_three_clauses or (in_story and (node.is_numbered or bool(_WHEN_THEN.match(node.plain))))


def _scenario(node: Node) -> str:
    """Takes and returns a scenario's text, with any later clauses that are entries of their own."""
    parts = [node.take()]
    for other in () if node.is_numbered else node.following():
        if other.level or not _CLAUSE.match(other.plain) or _WHEN_THEN.match(other.plain):
            break
        parts.append(other.take())
    return " ".join(parts)
