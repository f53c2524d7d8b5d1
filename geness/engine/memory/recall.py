"""Telling a task the lessons that bear on it, and noting that it was told."""

from collections.abc import Sequence

from geness.engine.memory.lookup import add_events, candidates, memory_optional, open_memory, settle
from geness.engine.memory.search import query_memory
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.memory.evaluator import RETIRED, evaluate, lesson_id_of
from geness.model.memory.learning import lacks_one_pass, proposing, telling_event
from geness.model.memory.retrieval import MOST_TOLD, Told
from geness.model.result import Reason, Refusal, Result
from geness.model.situation import Situation
from geness.model.wording import as_argument


def relevant_lessons(workspace: Workspace, text: str, paths: Sequence[str] = ()) -> tuple[Told, ...] | None:
    """Returns at most three lessons that fit the text and paths, and notes that the task was told them.

    If memory is unavailable, it returns None and adds a notice.
    """
    with memory_optional(workspace):
        return _recall(workspace, text, paths)
    return None


def lessons_for_work(workspace: Workspace, *, required: bool = False) -> tuple[Told, ...] | None:
    """Returns the lessons that fit the approved contract. If they are `required`, unavailable memory holds the task."""
    task = workspace.task()
    contract = task.contract
    text = " ".join([contract.goal, workspace.runtime.ledger(task.id)[0].text])
    paths = (*contract.execution.allowed_scope, *contract.context.relevant_paths)
    return (_recall if required else relevant_lessons)(workspace, text, paths)


def lessons_for_failures(workspace: Workspace, situation: Situation) -> tuple[Told, ...] | None:
    """Returns the lessons whose fingerprint matches that of a check which has just failed."""
    workspace.notices += advice(workspace, situation)
    failed = (item.evidence for item in situation.standings if item.verdict is not Verdict.PASS)
    names = dict.fromkeys(lesson_id_of(item.fingerprint) for item in failed if item and item.fingerprint)
    if not names:
        return ()
    with memory_optional(workspace):
        settle(workspace)
        with open_memory(workspace) as memory:
            found = memory.ask(lambda index: tuple(filter(None, map(index.told, names))))
        return _told(workspace, found[:MOST_TOLD])
    return None


def advice(workspace: Workspace, situation: Situation) -> list[Reason]:
    """Returns notices of what the agent can do for the lessons of its own failures, once its checks have passed."""
    task, notices = situation.task, []
    if not situation.has_passed_its_checks:
        return []
    for lesson in evaluate(candidates(workspace).met_by(task.id)):
        name = lesson.lesson_id
        if last := lacks_one_pass(lesson, task, situation.evidence):
            message = f"One more pass of its guard verifies it: `geness verify --rerun {as_argument(last.criterion)}`."
            notices.append(Reason(Code.LESSON_OPEN, name, message))
        elif lesson.is_earned and not lesson.is_worded and lesson.status not in RETIRED:
            message = f"This failure recurs, and has no rule yet: `{proposing(name)}`."
            notices += [Reason(Code.LESSON_OPEN, name, message)] if task.id in lesson.failed_runs else []
    return notices[:MOST_TOLD]


def _recall(workspace: Workspace, text: str, paths: Sequence[str]) -> tuple[Told, ...]:
    found = query_memory(workspace, text, paths, unasked=True)
    if found.reasons:
        raise Refusal(Result(None, found.reasons, next=found.next))
    return _told(workspace, found.data.lessons or ())


def _told(workspace: Workspace, lessons: tuple[Told, ...]) -> tuple[Told, ...]:
    add_events(workspace, (telling_event(lesson.lesson_id, workspace.task(), timestamp()) for lesson in lessons))
    return lessons
