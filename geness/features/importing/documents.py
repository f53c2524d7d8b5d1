"""The text of an imported task's spec.md and plan.md."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from geness.features.importing.draft import CLOSING_STEP, Draft, Origin
from geness.features.importing.reader import DESIGN, is_read
from geness.features.importing.source import Source
from geness.model.documents.drafts import commands_comment
from geness.model.documents.markdown import bullets, code, document, inline, section
from geness.model.formats.blocks import fenced
from geness.model.formats.readers import toml_value
from geness.model.formats.syntax import dump_toml
from geness.model.spec.digest import projection
from geness.model.wording import shortened, visible

_METHODS = """\
# Give each criterion a method. Several may share one command.
#   mechanical = { command = "pytest -q" }  Geness runs it; add regression = true if it should pass before the work
#   acting = { procedure = "..." }          observed by someone other than the worker
#   manual = { procedure = "..." }          attested by the user
"""


def spec(source: Source, origin: Origin, draft: Draft, own_commands: Sequence[tuple[str, str]] = ()) -> str:
    terms = projection(draft.contract)
    criteria, execution = terms.pop("acceptance_criteria", []), terms.pop("execution")
    parts = [
        dump_toml(terms),
        commands_comment(own_commands) + _METHODS,
        *_tables("acceptance_criteria", criteria, draft.criterion_notes),
        "# allowed_scope is all that may change: files, folders, or patterns with *, ? and **\n"
        + dump_toml({"execution": {"allowed_scope": [], "forbidden_scope": [], **execution}}),
    ]
    return document(
        f"# {inline(shortened(draft.contract.goal, 80))}",
        f"Drafted from the {source.noun} {code(origin.path)}. Its open questions are in [interview.md](interview.md).\n"
        "The block below is the contract. The text around it, and its comments, may change freely.",
        fenced("toml geness:contract", "\n".join(parts)).rstrip(),
        section("## Not imported", bullets(not_imported(source, origin))),
    )


def plan(origin: Origin, draft: Draft) -> str:
    notes = draft.step_notes | {CLOSING_STEP: "Not from the source. Move each criterion to its step, and delete this."}
    return document(
        f"# Plan: {inline(shortened(draft.contract.goal, 80))}",
        f"The block below is the plan, drafted from {code(origin.path)}. A step may also have `paths`, `depends_on`\n"
        "and `effects`. [run.md](run.md) shows the progress.",
        fenced("toml geness:plan", "\n".join(_tables("steps", projection(draft.plan.steps), notes))).rstrip(),
    )


def not_imported(source: Source, origin: Origin) -> Iterator[str]:
    for file, sections in groupby(source.left, lambda found: found.file):
        places = "".join(f"\n  - line {found.line}: {inline(shortened(found.text, 100))}" for found in sections)
        yield f"{code(file)}, the text that starts at:{places}"
    yield from (
        f"{code(file)}, but for its open questions" if file.casefold() == DESIGN else code(file)
        for file in unread_files(source, origin)
    )


def unread_files(source: Source, origin: Origin) -> list[str]:
    return [file for file in origin.files if not is_read(file, in_kiro=source.tool == "kiro")]


def _tables(name: str, rows: Sequence[Mapping[str, Any]], notes: Mapping[str, str]) -> Iterator[str]:
    for row in rows:
        note = f"# {visible(notes[row['id']])}\n" if row["id"] in notes else ""
        yield f"{note}[[{name}]]\n" + "".join(f"{key} = {toml_value(value)}\n" for key, value in row.items())
