"""Tells the two formats apart, and reads either."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from geness.features.importing import openspec, speckit
from geness.features.importing.chores import read_chores
from geness.features.importing.outline import Node, read_outline
from geness.features.importing.source import Documents, Passage, Source, left_over, listed_under, passage, title_of
from geness.model.formats.text import Text, invalid
from geness.model.result import Refusal

# Only its open questions are taken.
DESIGN = "design.md"
_MARK = re.compile(r"(?i)\[\s*NEEDS[ _]CLARIFICATION[^\]]*\]?|(?-i:NEEDS CLARIFICATION)\s*[:\uff1a]")
_OPEN_QUESTIONS = "(?:open|outstanding|unresolved) (?:questions|issues)"
_NON_GOALS = "out[ -]of[ -]scope|non[ -]?goals|not in scope"


def is_read(file: str) -> bool:
    """Whether a file of the folder is one that a draft is made of."""
    name = file.casefold()
    return name in ("proposal.md", "spec.md", "tasks.md") or (name.startswith("specs/") and name.endswith("/spec.md"))


def read_source(folder: str, texts: Mapping[str, Text]) -> Source:
    """`texts` are the files that are read, and the design, by their paths below the folder."""
    every = {file: read_outline(text) if is_read(file) else _read_design(text) for file, text in texts.items()}
    documents = {file: document for file, document in every.items() if is_read(file)}
    names = {file.casefold(): file for file in documents}
    spec, proposal, tasks = (names.get(name, "") for name in ("spec.md", "proposal.md", "tasks.md"))
    tool: Literal["openspec", "spec-kit"] = "openspec"
    if spec and not openspec.is_delta(documents[spec]):
        tool, claims = "spec-kit", tuple(speckit.read_claims(spec, documents[spec]))
    else:
        claims = tuple(openspec.read_claims(documents))
    chores = tuple(read_chores(tasks, documents[tasks])) if tasks else ()
    if not claims and not (proposal and documents[proposal].children):
        raise invalid(
            folder, "", f"this is neither an OpenSpec change nor a Spec Kit feature: {_lack(list(documents))}"
        )
    described = {file: document for file, document in documents.items() if file != tasks}
    return Source(
        tool=tool,
        title=title_of(documents.get(proposal or spec)),
        claims=claims,
        chores=chores,
        non_goals=listed_under(described, _NON_GOALS),
        constraints=listed_under(described, "(?:technical )?constraints"),
        assumptions=listed_under(described, "assumptions"),
        questions=(*listed_under(every, _OPEN_QUESTIONS), *_marked_unclear(documents)),
        left=tuple(left_over(documents)),
    )


def _read_design(text: Text) -> Node:
    """A design often has a fence inside a fence, which leaves the last one open. That should not stop the import."""
    try:
        return read_outline(text)
    except Refusal:
        return read_outline(text._replace(content=re.sub("```+|~~~+|<!--", "", text.content)))


def _marked_unclear(documents: Documents) -> Iterator[Passage]:
    for file, document in documents.items():
        for node in document.walk():
            # The template's own checklist speaks of the mark, with nothing in it.
            marks = [
                mark for mark in _MARK.finditer(node.text) if not re.match(r"`? markers?\b", node.text[mark.end() :])
            ]
            is_asked = any(re.search(f"(?i){_OPEN_QUESTIONS}", above.plain) for above in node.above())
            if marks and node.kind != "code" and not is_asked:
                yield passage(file, node, node.text)


def _lack(files: Sequence[str]) -> str:
    specs = [file for file in files if file.casefold().endswith("spec.md")]
    if specs:
        return (
            f"{specs[0]} has no `### Requirement:` heading, no entry with an id such as `FR-001` and no user story. "
            "Add one, or give the file to `geness brief start --file`."
        )
    if any(file.casefold() == "proposal.md" for file in files):
        return "proposal.md is empty, and there is no specs/NAME/spec.md. Write the change first."
    return "it has no proposal.md and no spec.md. Give a folder such as openspec/changes/NAME or specs/001-NAME."
