"""How guarantees and earlier decisions read in a terminal."""

from collections.abc import Iterator
from typing import Any

from geness.entry.layout import bold, dim, paragraph, tinted
from geness.model.guarantees.guarantee import ENDINGS
from geness.model.wording import listed, shortened, visible

_LOOKS = {"standing": ("●", "note"), "kept": ("✓", "PASS"), "broken": ("✗", "FAIL"), "unchecked": ("○", "NOT_RUN")}
_DEEPER = " " * 4


def guarantee_lines(data: Any) -> Iterator[str]:
    if data.get("decisions"):
        yield bold("Decisions")
        for row in data["decisions"]:
            yield from _decision(row)
        yield ""
    if data["guarantees"]:
        yield bold("Guarantees")
    elif not data.get("decisions"):
        yield "No completed task left a guarantee here."
    for row in data["guarantees"]:
        yield from _guarantee(row, is_brief="decisions" in data)


def earlier_lines(rows: Any) -> Iterator[str]:
    yield bold("Decided in earlier tasks")
    for row in rows:
        yield from paragraph(visible(row["statement"]), f"  {dim(row['date'])}  ")
        yield from paragraph(visible(f'"{row["user_said"]}"'), " " * 14) if row["user_said"] else ()


def _decision(row: Any) -> Iterator[str]:
    ended = f" · superseded by {row['superseded_by']}" if row["superseded_by"] else ""
    said = f'"{row["user_said"]}"' + (f' to "{shortened(row["question"], 200)}"' if row["question"] else "")
    yield from paragraph(visible(row["statement"] or f"You asked: {said}"), f"  {dim('○') if ended else '●'} ")
    yield from paragraph(visible(f"You said {said}"), _DEEPER) if row["statement"] and row["user_said"] else ()
    yield from map(dim, paragraph(visible(f"{row['date']} · {row['slug']} · {row['id']}{ended}"), _DEEPER))


def _guarantee(row: Any, *, is_brief: bool) -> Iterator[str]:
    mark, tone = _LOOKS.get(row["status"], _LOOKS["unchecked"])
    yield from paragraph(visible(row["outcome"]), f"  {tinted(mark, tone)} {bold(visible(row['id']))}  ")
    facts = [f"$ {shortened(command, 200)}" for command in filter(None, (row["command"], *row["examples"]))]
    facts += (f"Unchecked: {shortened(procedure, 200)}" for procedure in row["procedures"])
    facts += [f"{ENDINGS[row['status']]} under task {row['ended_by']}."] if row["ended_by"] else []
    if not is_brief:
        facts += (f"Decided: {statement}" for statement in row["decisions"])
        files = listed([*row["files"], *[""] * row["more_files"]], 3)
        facts.append(" · ".join(filter(None, [row["date"], row["slug"], files])))
    yield from (dim(line) for fact in facts for line in paragraph(visible(fact), _DEEPER))
