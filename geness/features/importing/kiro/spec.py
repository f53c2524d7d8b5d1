"""Puts the documents of a Kiro spec together."""

from collections.abc import Iterator

from geness.features.importing.kiro.bugfix import is_bugfix, read_behaviours
from geness.features.importing.kiro.requirements import read_other_criteria, read_requirements, requirement_headings
from geness.features.importing.kiro.words import TITLE_LABEL
from geness.features.importing.outline import Node
from geness.features.importing.source import Claim, Documents, Names, title_of

MAIN_FILES = ("requirements.md", "bugfix.md")


def read_claims(documents: Documents) -> Iterator[Claim]:
    """Yields the criteria of requirements.md and bugfix.md, and the stories and defects that explain them."""
    names = Names()
    for file, document in documents.items():
        headings = requirement_headings(document)
        found = list(read_requirements(file, headings, names))
        if file.casefold() == "bugfix.md" or is_bugfix(document):
            found += read_behaviours(file, document, names)
        found += read_other_criteria(file, document, headings, names)
        yield from sorted(found, key=lambda claim: claim.passage.line)


def read_title(documents: Documents, tasks: Node | None) -> str:
    """Returns the feature's name, from the first heading.

    That is often only "Requirements Document", and then tasks.md may have the name.
    """
    for document in documents.values():
        if title := TITLE_LABEL.sub("", _first_heading(document)):
            return title
    return title if (title := title_of(tasks)) != _first_heading(tasks) else ""


def _first_heading(document: Node | None) -> str:
    return next((node.plain for node in document.walk() if node.level == 1), "") if document else ""
