"""How lessons read in a terminal. Their words are always quoted, behind a bar."""

from collections.abc import Iterator
from typing import Any

from geness.entry.layout import bold, dim, tinted, width
from geness.model.memory.retrieval import CAUTION
from geness.model.wording import folded, listed, visible, visible_lines


def lesson_lines(data: Any) -> Iterator[str]:
    lessons = [data["lesson"]] if "lesson" in data else data["lessons"]
    yield bold("Lessons") + (f"  {dim(CAUTION)}" if "text" in lessons[0] else "")
    for lesson in lessons:
        facts = [lesson.get("rule", ""), listed(lesson["paths"] if "paths" in lesson else lesson["event_ids"])]
        about = dim(visible("  ".join(filter(None, facts))))
        yield f"  {visible(lesson['lesson_id'])}  {tinted(lesson['status'])}  {about}"
        yield from _quoted(lesson.get("text"))
        yield from (f"    $ {line}" for line in visible_lines(lesson["guard"])) if lesson.get("guard") else ()
    if data.get("history"):
        yield from ("", bold("History"))
    for event in data.get("history", ()):
        task = f"  task {visible(event['task_id'])}" if event["task_id"] else ""
        yield f"  {dim(event['occurred_at'])}  {event['type']}{task}"
        yield from _quoted(event["detail"])
        for cited in event["evidence"]:
            run = f"{visible(cited['criterion'])}  {tinted(cited['verdict'])}" if cited["verdict"] else "not kept here"
            yield f"    {visible(cited['ref'])}  {run}"
            yield from _quoted(cited["excerpt"])


def _quoted(text: str | None) -> Iterator[str]:
    for line in folded("\n".join(visible_lines(text)), width() - 6) if text else ():
        yield f"    {dim('│')} {line}"
