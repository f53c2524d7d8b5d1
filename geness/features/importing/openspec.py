"""The requirements and scenarios of an OpenSpec change. Headings may be translated, so their levels decide."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, takewhile

from geness.features.importing.outline import Node
from geness.features.importing.source import Claim, Documents, listed_under, passage

_REQUIREMENT = re.compile(r"(?i)Requirement\b[^:\uff1a]{0,12}[:\uff1a]\s*")
_SCENARIO = re.compile(r"(?i)Scenario\b[^:\uff1a]{0,12}[:\uff1a]\s*")
_OPERATION = re.compile(r"\b(?:ADDED|MODIFIED|REMOVED|RENAMED)\b|(?i:^(?:added|modified|removed|renamed)\b)")
_LEADS = {"ADDED": "", "MODIFIED": "Changed: ", "REMOVED": "Removed, and no longer holds: ", "RENAMED": "Renamed: "}


def is_delta(document: Node) -> bool:
    return any(node.level and _REQUIREMENT.match(node.plain) for node in document.walk())


def read_claims(documents: Documents) -> Iterator[Claim]:
    numbers = count(1)
    for file, document in documents.items():
        if file.casefold().endswith("spec.md"):
            yield from _delta_claims(file, document, numbers)
    proposal = {file: document for file, document in documents.items() if file.casefold() == "proposal.md"}
    for number, found in enumerate(listed_under(proposal, "(?:success|acceptance) criteria"), 1):
        yield Claim(f"SC-{number}", "requirement", found)


def _delta_claims(file: str, document: Node, numbers: Iterator[int]) -> Iterator[Claim]:
    is_english = is_delta(document)

    @cache
    def is_requirement(node: Node) -> bool:
        if not node.level or _SCENARIO.match(node.plain):
            return False
        is_in_place = node.level == 3 and (
            not is_english or _operation(node) or any(below.level for below in node.children)
        )
        return bool(
            _REQUIREMENT.match(node.plain)
            or (is_in_place and not any(_REQUIREMENT.match(below.plain) for below in node.children))
        )

    def is_scenario(node: Node) -> bool:
        if node.level and node.parent and is_requirement(node.parent):
            return not is_requirement(node)
        return node.kind != "code" and bool(_SCENARIO.match(node.plain))

    group, scenarios = "", count(1)
    for node in document.walk():
        if node.is_taken:
            continue
        operation = _operation(node)
        if is_requirement(node):
            group, scenarios = f"REQ-{next(numbers)}", count(1)
            text = _without_label(_take_until_scenario(node, is_scenario))
            yield Claim(group, "requirement", passage(file, node, _lead(node) + text))
        elif is_scenario(node):
            text = _without_label(_take_with_following(node, is_scenario))
            lead = "" if operation == "MODIFIED" else _lead(node)
            group = group or f"REQ-{next(numbers)}"
            yield Claim(f"{group}.{next(scenarios)}", "scenario", passage(file, node, lead + text), group)
        elif node.kind == "item" and (operation in ("REMOVED", "RENAMED") or re.match(r"FROM\b", node.plain)):
            text = node.take()
            if (
                re.match(r"(?i)FROM\b", node.plain)
                and (new := next(node.following(), None))
                and re.match(r"(?i)TO\b", new.plain)
            ):
                text += f" {new.take()}"
            yield Claim(f"REQ-{next(numbers)}", "requirement", passage(file, node, _lead(node) + text))


def _take_until_scenario(node: Node, is_scenario: Callable[[Node], bool]) -> str:
    first = next((child.line for child in node.children if is_scenario(child)), None)
    return node.take(stop_at=lambda below: first is not None and below.line >= first)


def _take_with_following(node: Node, is_scenario: Callable[[Node], bool]) -> str:
    """Takes and returns a scenario's text. One that is no heading has its clauses beside it, not below it."""
    clauses = [] if node.level else takewhile(lambda other: not (other.level or is_scenario(other)), node.following())
    return "; ".join(part.take() for part in (node, *clauses))


def _operation(node: Node) -> str | None:
    sections = (above for above in node.above() if not (_REQUIREMENT.match(above.plain) or above.level not in (1, 2)))
    return next((found[0].upper() for section in sections if (found := _OPERATION.search(section.plain))), None)


def _lead(node: Node) -> str:
    """Returns the words to put before a requirement, such as "Changed: ", going by its section.

    A section's heading that is not understood is quoted, since it may say that the requirement is removed.
    """
    if operation := _operation(node):
        return _LEADS[operation]
    section = next(
        (above.plain for above in node.above() if above.level == 2 and not _REQUIREMENT.match(above.plain)), ""
    )
    return f"({section}) " if section and section.casefold() != "requirements" else ""


def _without_label(text: str) -> str:
    return re.sub(r"(?i)^(\*\*)?(?:Requirement|Scenario)\s*[:\uff1a]\s*(?=\S)", r"\1", text)
