"""The requirements of a Kiro spec and their criteria. Headings may be translated, so numbers and shapes decide."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from geness.features.importing.kiro.statements import OWN_ID, Statement, statements
from geness.features.importing.kiro.words import ACCEPTANCE, COLON, REQUIREMENT, SHALL, STORY
from geness.features.importing.outline import Node
from geness.features.importing.source import Claim, Names, passage
from geness.model.wording import shortened

_NUMBER = r"\d{1,4}(?:\.\d{1,3}){0,2}[A-Za-z]?(?![A-Za-z\d])"
_ID_HEADING = re.compile(rf"\W{{0,4}}({OWN_ID}|[A-Z]{{1,4}}-?{_NUMBER})(?![A-Za-z\d])")
_NUMBERED_HEADING = re.compile(rf"([^\d:\uff1a]{{0,40}})({_NUMBER})")
_NAMED = re.compile(rf"(?i)(?:{REQUIREMENT}|\breq\.?|\buser story)[ #-]*$")
_REQUIREMENTS = re.compile(rf"(?i){REQUIREMENT}(?: ?[(\uff08].{{0,40}})?{COLON}?$")
_CHAPTER = re.compile(rf"{_REQUIREMENTS.pattern}|(?:features|user stories)$")


def read_requirements(file: str, headings: Mapping[Node, str], names: Names) -> Iterator[Claim]:
    # "Requirement 7.1" shares its id with a criterion of Requirement 7, but its own criteria need no suffix for that.
    stems = Names()
    for heading, name in headings.items():
        yield from _requirement(file, heading, stems.give(name), headings, names)


def read_other_criteria(file: str, document: Node, headings: Collection[Node], names: Names) -> Iterator[Claim]:
    """Yields the criteria that stand under no numbered requirement, such as a list of non-functional ones."""
    places: Counter[str] = Counter()
    for found in list(statements(document, headings.__contains__)):
        sections = [label for label in found.labels if label.level != 1]
        prefix = _prefix_of(sections)
        is_entry = found.node.kind == "item" or bool(found.number)
        if not (found.number[:1].isalpha() or (is_entry and prefix) or _is_ears(found)):
            continue
        if found.number:
            name = _prefixed(found.number)
        else:
            # Only where a spec is one plain list do its tasks cite the entries by their numbers.
            prefix = "OTHER" if not prefix or (prefix == "REQ" and headings) else prefix
            places[prefix] = max(places[prefix] + 1, found.node.number)
            name = f"{prefix}-{places[prefix]}"
        note = shortened(sections[0].plain, 80) if sections else ""
        yield Claim(names.give(name), "requirement", found.take(file), note=note)


def _prefix_of(sections: Sequence[Node]) -> str:
    """Returns how the ids of a list's entries start, or "" if it is not a list of criteria."""
    if any(ACCEPTANCE.search(section.plain) for section in sections):
        return "AC"
    if any(re.search("(?i)success criteria", section.plain) for section in sections):
        return "SC"
    return "REQ" if sections and _REQUIREMENTS.search(sections[-1].plain) else ""


def _is_ears(found: Statement) -> bool:
    """Whether a statement is a requirement in EARS notation. Prose says "shall" too, so only capitals count."""
    return "SHALL" in found.node.text and bool(
        found.node.kind == "item" or found.number or re.match(r"(?:WHEN|IF|WHILE|WHERE|THE|GIVEN)\b", found.node.plain)
    )


def requirement_headings(document: Node) -> dict[Node, str]:
    """Returns the id of each requirement, by its heading."""
    named: dict[Node, str] = {}
    shaped: dict[Node, str] = {}
    for node in document.walk():
        if not node.level or node.is_taken:
            continue
        if found := _ID_HEADING.match(node.plain):
            name, is_named = found[1].replace(" ", "-"), bool(re.match(r"(?:REQ|N?FR|TR|US|R)(?![A-Z])", found[1]))
        elif (found := _NUMBERED_HEADING.match(node.plain)) and not ACCEPTANCE.search(found[1]):
            name, is_named = f"REQ-{found[2]}", bool(_NAMED.search(found[1]))
        else:
            continue
        if is_named:
            named[node] = name
        elif node.level > 1 and named.keys().isdisjoint(node.above()) and _looks_like_requirement(node):
            shaped[node] = name
    # A numbered chapter only gathers the requirements in it.
    chapters = {above for node in (*named, *shaped) for above in node.above()}
    headings = named | {node: name for node, name in shaped.items() if node not in chapters}
    return dict(sorted(headings.items(), key=lambda pair: pair[0].line))


def _looks_like_requirement(heading: Node) -> bool:
    """Whether a numbered heading stands among the requirements, or has criteria below it."""
    if any(above.level > 1 and _CHAPTER.search(above.plain) for above in heading.above()):
        return True
    if any(ACCEPTANCE.search(node.plain[:30]) for node in heading.children if node.kind != "item" or node.children):
        return True
    entries = (entry for node in heading.children for entry in (node.children if node.level else (node,)))
    return not _REQUIREMENTS.search(heading.plain) and any(e.is_numbered and SHALL.search(e.text) for e in entries)


def _requirement(file: str, heading: Node, name: str, headings: Collection[Node], names: Names) -> Iterator[Claim]:
    """Yields a requirement and then its criteria. It is a criterion itself if it has none, or has its own SHALL."""
    found = list(statements(heading, headings.__contains__))
    criteria = _criteria(found)
    labels = {label for criterion in criteria for label in criterion.labels}
    inner = (node for node in heading.walk() if node in headings)
    end = min((node.line for node in (*(one.node for one in criteria), *labels, *inner)), default=None)
    # A list above the criteria may bind as well. The user would overlook it in a fact, so it is left to be listed.
    lists = {one.node for one in found if one.node.kind == "item" and not _is_story(one)}
    text = heading.take(stop_at=lambda node: end is not None and (node.line >= end or node.is_header or node in lists))
    group = names.give(name)
    yield Claim(group, "requirement" if end is None or "SHALL" in text else "story", passage(file, heading, text))
    for label in labels:
        label.is_taken = True
    place = 0
    for criterion in criteria:
        written = re.sub(r"^AC[- ]?(?=\d)", "", criterion.number)
        if written and not written.isdecimal():
            is_below = _is_below(written, name)
            wanted = f"{name.partition('.')[0]}.{written.partition('.')[2]}" if is_below else _prefixed(written)
        else:
            # A list may start again under a second label, or have "1." on every line.
            place = max(place + 1, int(written or criterion.node.number))
            wanted = f"{name}.{place}"
        yield Claim(names.give(wanted), "scenario", criterion.take(file), group, shortened(heading.plain, 80))


def _criteria(found: Sequence[Statement]) -> list[Statement]:
    entries = [one for one in found if one.node.kind == "item" or one.number or one.is_binding]
    accepted = [one for one in found if one.label(ACCEPTANCE)]
    if accepted:
        chosen = {one.node for one in entries if one.label(ACCEPTANCE)} or {one.node for one in accepted}
        chosen |= {one.node for one in entries if one.number or (one.node.kind == "item" and _is_ears(one))}
        return [one for one in found if one.node in chosen]
    entries = [one for one in entries if not _is_story(one) or one.is_binding]
    if len(entries) == 1 and entries[0].node.kind == "text" and not entries[0].number:
        return []
    numbered = [one for one in entries if one.node.is_numbered or one.number]
    return [one for one in entries if not numbered or one.node.is_numbered or one.number or one.is_binding]


def _is_story(found: Statement) -> bool:
    return bool(found.label(STORY) or STORY.search(found.node.plain[:16]))


def _is_below(number: str, name: str) -> bool:
    """Whether "2.1" is a number of the requirement with this id, such as FR-2."""
    own = re.search(r"\d+", name)
    return own is not None and number.startswith(f"{int(own[0])}.")


def _prefixed(number: str) -> str:
    return f"REQ-{number}" if number[0].isdigit() else number.replace(" ", "-")
