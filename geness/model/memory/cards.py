"""What the user is asked about a lesson. Such a request belongs to the project, and outlives any task."""

import hashlib
import json
from collections.abc import Iterator

from attrs import evolve

from geness.model.approvals.card_lines import criterion_lines
from geness.model.memory.evaluator import Lesson, Status
from geness.model.memory.guards import guard_criterion
from geness.model.memory.retrieval import one_line
from geness.model.request import Kind, Request
from geness.model.wording import counted, visible


def lesson_request(kind: Kind, lesson: Lesson, about: tuple[str, ...]) -> Request | None:
    """None where there is no such thing to ask now. `about` is the lesson's id and, to retire it, how and why."""
    if lesson.guard is None or lesson.status is not (Status.VERIFIED if kind == "enforce" else Status.ENFORCED):
        return None
    question, *warnings = _enforce(lesson) if kind == "enforce" else _retire(*about[1:])
    body = list(_body(lesson))
    code = hashlib.sha256(json.dumps([kind, about, body]).encode()).hexdigest()[:8]
    sections = ([question, f"Lesson: {lesson.lesson_id}"], body, warnings, [f"Code: {code}"])
    return Request(kind, code, "\n\n".join("\n".join(map(visible, lines)) for lines in sections), about)


def _body(lesson: Lesson) -> Iterator[str]:
    yield from ("It says, in words that Geness has not checked", f'  "{one_line(lesson.text)}"')
    yield from ("Paths", *(f"  {path}" for path in lesson.paths))
    guard = evolve(guard_criterion(lesson), outcome="required, and run by `verify`")
    yield from ("Guard", *(f"  {line}" for line in criterion_lines(guard)))


def _enforce(lesson: Lesson) -> Iterator[str]:
    yield "Enforce this lesson?"
    is_proven = any(event.reproducible and event.guard == lesson.guard for event in lesson.events)
    if not is_proven:
        tasks = counted(len(lesson.failed_runs), "task")
        yield f"! The failure occurred in {tasks}. Geness has not seen this guard fail twice and then pass twice."
    if lesson.guard and lesson.guard.unconfined:
        yield "! The guard runs unconfined."
    yield "! The guard joins every later contract whose scope touches these paths."


def _retire(status: str, reason: str, successor: str) -> Iterator[str]:
    yield f"Mark this enforced lesson as {status}{f' by {successor}' if successor else ''}?"
    yield f'! The reason given: "{reason}"'
    yield "! Its guard will join no more contracts."
