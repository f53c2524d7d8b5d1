"""Tells the formats apart, and reads each."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from attrs import evolve

from geness.features.importing import openspec, speckit
from geness.features.importing.chores import read_chores
from geness.features.importing.kiro import spec as kiro
from geness.features.importing.kiro.statements import NUMBERED_LINE
from geness.features.importing.kiro.tasks import read_tasks
from geness.features.importing.outline import Node, read_outline
from geness.features.importing.source import (
    Documents,
    Passage,
    Source,
    left_over,
    listed_under,
    passage,
    stated_after,
    title_of,
)
from geness.model.formats.text import Text, invalid
from geness.model.result import Refusal

# Only its open questions are taken.
DESIGN = "design.md"
NO_FORMAT = "this is not an OpenSpec change, a Spec Kit feature or a Kiro spec"
_MARK = re.compile(r"(?i)\[\s*NEEDS[ _]CLARIFICATION[^\]]*\]?|(?-i:NEEDS CLARIFICATION)\s*[:\uff1a]")
_OPEN_QUESTIONS = "(?:open|outstanding|unresolved) (?:questions|issues)"
_NON_GOALS = "out[ -]of[ -]scope|non[ -]?(?:goals|requirements)|not in scope"


def is_read(file: str, *, in_kiro: bool = False) -> bool:
    """Whether a file of the folder is one that a draft is made of."""
    name = file.casefold()
    if in_kiro:
        return name in (*kiro.MAIN_FILES, "tasks.md")
    return name in ("proposal.md", "spec.md", "tasks.md") or (name.startswith("specs/") and name.endswith("/spec.md"))


def is_kiro(files: Collection[str], *, is_in_kiros_folder: bool = False) -> bool:
    """Whether these files make a Kiro spec. The other formats may have a requirements.md beside their own files."""
    has_others = any(is_read(file) and not is_read(file, in_kiro=True) for file in files)
    return any(file.casefold() in kiro.MAIN_FILES for file in files) and (is_in_kiros_folder or not has_others)


def read_source(folder: str, texts: Mapping[str, Text]) -> Source:
    """Reads a spec in any of the formats, and refuses one that has nothing to import.

    `texts` has the files that a draft is made of, and design.md, by their paths below the folder.
    """
    if is_kiro(texts):
        return _read_kiro(folder, texts)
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
        raise invalid(folder, "", f"{NO_FORMAT}: {_lack(list(documents))}")
    return evolve(
        _sections(tool, documents, every),
        title=title_of(documents.get(proposal or spec)),
        claims=claims,
        chores=chores,
        left=tuple(left_over(documents)),
    )


def _read_kiro(folder: str, texts: Mapping[str, Text]) -> Source:
    main = {
        file: read_outline(text, NUMBERED_LINE) for file, text in texts.items() if file.casefold() in kiro.MAIN_FILES
    }
    tasks = next((file for file in texts if file.casefold() == "tasks.md"), "")
    documents = main | ({tasks: read_outline(texts[tasks])} if tasks else {})
    designs = {file: _read_design(text) for file, text in texts.items() if file not in documents}
    # These sections go first, since they may stand among the requirements, where any list gives criteria.
    source = _sections("kiro", documents, main | designs)
    non_goals = (*source.non_goals, *stated_after(main, _NON_GOALS))
    claims = tuple(kiro.read_claims(main))
    chores = tuple(read_tasks(tasks, documents[tasks], claims)) if tasks else ()
    if not claims and not chores:
        problem = f"{next(iter(main))} has no numbered requirement and no criterion, and the Kiro spec has no task."
        raise invalid(folder, "", f"{problem} Finish the spec, or give the file to `geness brief start --file`.")
    return evolve(
        source,
        title=kiro.read_title(main, documents.get(tasks)),
        claims=tuple(claim for claim in claims if claim.is_criterion),
        background=tuple(claim for claim in claims if not claim.is_criterion),
        chores=chores,
        non_goals=non_goals,
        questions=(*source.questions, *listed_under(documents, _OPEN_QUESTIONS)),
        left=tuple(left_over(documents)),
    )


def _sections(tool: Literal["openspec", "spec-kit", "kiro"], documents: Documents, every: Documents) -> Source:
    """Returns a source with only the sections that all formats share. Open questions are sought in `every` document."""
    described = {file: document for file, document in documents.items() if file.casefold() != "tasks.md"}
    return Source(
        tool=tool,
        title="",
        claims=(),
        chores=(),
        non_goals=listed_under(described, _NON_GOALS),
        constraints=listed_under(described, "(?:technical )?constraints"),
        assumptions=listed_under(described, "assumptions"),
        questions=(*listed_under(every, _OPEN_QUESTIONS), *_marked_unclear(documents)),
        left=(),
    )


def _read_design(text: Text) -> Node:
    """Parses design.md. If that is refused, it tries again without the marks of fences and comments.

    A design often has a fence inside a fence, which leaves the last one open. That should not stop the import.
    """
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
    return (
        "it has no proposal.md, spec.md, requirements.md or bugfix.md. "
        "Give a folder such as openspec/changes/NAME, specs/001-NAME or .kiro/specs/NAME."
    )
