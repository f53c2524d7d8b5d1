import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.memory.lookup import all_events
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_file
from geness.model import limits
from geness.model.formats.text import invalid
from geness.model.memory.evaluator import EVALUATOR, Status, evaluate
from geness.model.memory.events import LessonEvent, read_events
from geness.model.memory.moments import seconds_of
from geness.model.result import Result


@frozen
class Judged:
    lesson_id: str
    status: Status
    rule: str
    event_ids: tuple[str, ...]


@frozen
class Evaluation:
    evaluator: str
    as_of: str | None
    lessons: tuple[Judged, ...]


def evaluate_memory(events: list[LessonEvent], as_of: str | None = None) -> Result[Evaluation]:
    seconds = None if as_of is None else seconds_of(as_of, end_of_day=True)
    if as_of is not None and seconds is None:
        raise invalid("--as-of", "", "it must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z.")
    lessons = evaluate(events, seconds)
    moments = {event.occurred_at for lesson in lessons for event in lesson.events}
    last = max(moments, key=lambda moment: (seconds_of(moment), moment), default=None)
    judged = tuple(Judged(lesson.lesson_id, lesson.status, lesson.rule, lesson.event_ids) for lesson in lessons)
    return Result(Evaluation(EVALUATOR, as_of or last, judged))


def _events_in(name: str) -> list[LessonEvent]:
    text = read_file(name, limits.EVENTS_BYTES)
    return read_events(text.content, text.source)


@command("evaluate-memory")
@click.option("--events", "file", metavar="FILE", help="Default: this project's log and candidates.")
@click.option("--as-of", metavar="DATE", help="Default: the last event's.")
def cli(workspace: Workspace, file: str | None, as_of: str | None) -> Result[Evaluation]:
    """Give each lesson's status, and the rule and events behind it.

    FILE is a JSON array, JSON Lines or {"events": [...]}, and needs no project.
    """
    return evaluate_memory(all_events(workspace) if file is None else _events_in(file), as_of)
