"""Looking lessons up, and moving those that have earned it from the runtime to the log."""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from geness.engine.memory.storage import Memory, opened
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.memory.evaluator import Lesson, evaluate
from geness.model.memory.events import LessonEvent
from geness.model.memory.moments import seconds_of
from geness.model.result import Next, Refusal, refusal
from geness.store.candidates import Candidates


def open_memory(workspace: Workspace, *, create: bool = False) -> AbstractContextManager[Memory]:
    """Returns a context manager that locks and opens the project's memory.

    Nothing inside it may use the runtime: a command in a transaction there may be waiting for this lock.
    """
    return opened(workspace.home / "memory" / workspace.project.project_id, workspace.notices.append, create=create)


def candidates(workspace: Workspace) -> Candidates:
    return Candidates(workspace.runtime.database)


def add_events(workspace: Workspace, events: Iterable[LessonEvent]) -> None:
    if events := list(events):
        with workspace.transaction():
            candidates(workspace).add(events)


def settle(workspace: Workspace) -> None:
    """Moves the events of lessons that have earned their place from the runtime to the log.

    It appends them before it marks them as logged, so that after a crash the step is simply done again.
    """
    if not (waiting := candidates(workspace).unsettled()):
        return
    names = sorted({event.lesson_id for event in waiting})
    with open_memory(workspace) as memory:
        logged = memory.ask(lambda index: index.events(names))
    earned = {lesson.lesson_id for lesson in evaluate([*logged, *waiting]) if lesson.is_earned}
    due = [event for event in waiting if event.lesson_id in earned]
    if due:
        with open_memory(workspace, create=True) as memory:
            memory.append(due)
    with workspace.transaction():
        candidates(workspace).mark(waiting, "held")
        candidates(workspace).mark(due, "logged")


def settle_if_writable(workspace: Workspace) -> None:
    try:
        settle(workspace)
    except Refusal as refused:
        if refused.result.reasons[0].code is not Code.HOME_READ_ONLY:
            raise


@contextmanager
def memory_optional(workspace: Workspace) -> Iterator[None]:
    """Turns a refusal inside the block into notices, for work that can go on without memory."""
    try:
        yield
    except Refusal as refused:
        workspace.notices += refused.result.reasons


def all_events(workspace: Workspace) -> list[LessonEvent]:
    # In this order, an event that is being moved is seen twice rather than never.
    unlogged = candidates(workspace).unlogged()
    with open_memory(workspace) as memory:
        return [*memory.events(), *unlogged]


def all_lessons(workspace: Workspace) -> list[Lesson]:
    return as_of_now(all_events(workspace))


def find_lesson(workspace: Workspace, lesson_id: str) -> Lesson | None:
    unlogged = candidates(workspace).unlogged(lesson_id)
    with open_memory(workspace) as memory:
        logged = memory.ask(lambda index: index.events([lesson_id]))
    return next(iter(as_of_now([*logged, *unlogged])), None)


def lesson_named(workspace: Workspace, lesson_id: str) -> Lesson:
    if lesson := find_lesson(workspace, lesson_id):
        return lesson
    message = "This project has no lesson with this id. `geness lesson list` shows those that it has."
    raise refusal(Code.INVALID_INPUT, lesson_id, message, Next("agent", "geness lesson list"))


def as_of_now(events: list[LessonEvent]) -> list[Lesson]:
    """Returns the lessons that the events give now.

    If an event is dated later than now, its time is used instead, so a clock that was set back hides no event.
    """
    return evaluate(events, max([int(time.time()), *(seconds_of(event.occurred_at) or 0 for event in events)]))
