"""The events behind a lesson, with the evidence that they cite."""

from collections.abc import Iterator

from attrs import frozen

from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.memory.evaluator import Lesson
from geness.model.memory.events import ENDINGS, EXPOSURE, FAILURE, PROPOSAL, LessonEvent
from geness.model.memory.retrieval import one_line
from geness.store.evidence import load_output


@frozen
class Cited:
    ref: str
    # The rest is None where this machine's runtime does not have it.
    criterion: str | None = None
    verdict: Verdict | None = None
    command: str | None = None
    excerpt: str | None = None
    has_output: bool = False


@frozen
class Happening:
    event_id: str
    type: str
    occurred_at: str
    task_id: str | None
    detail: str
    evidence: tuple[Cited, ...]


def read_history(workspace: Workspace, lesson: Lesson) -> Iterator[Happening]:
    for event in lesson.events:
        cited = tuple(_cited(workspace, ref) for ref in event.evidence_refs)
        yield Happening(event.event_id, event.type, event.occurred_at, event.run_id or None, _detail(event), cited)


def _detail(event: LessonEvent) -> str:
    if event.type == FAILURE:
        return f"fingerprint {event.fingerprint}"
    if event.type == EXPOSURE:
        return event.outcome + (", with the lesson" if event.lesson_injected and event.eligible else "")
    if event.type in ENDINGS:
        return one_line(event.reason) + (f" (by {event.superseded_by})" if event.superseded_by else "")
    if event.type == PROPOSAL:
        return one_line(event.actual_rule) + (f" (approved: {event.channel})" if event.channel else "")
    return event.channel or one_line(event.actual_rule)


def _cited(workspace: Workspace, ref: str) -> Cited:
    task_id, _, name = ref.partition("/")
    for item in workspace.runtime.evidence(task_id):
        if item.id == name:
            has_output = load_output(workspace.runtime.task_folder(task_id), item) is not None
            return Cited(ref, item.criterion, item.verdict, item.command, item.excerpt, has_output)
    return Cited(ref)
