"""Proposes a lesson's rule, asks to enforce a lesson, and ends one. Nothing here can verify a lesson."""

import os
from collections.abc import Sequence

from geness.engine.memory.lookup import add_events, lesson_named
from geness.engine.memory.requests import ask_about_lesson, ending_event
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model import limits, scope
from geness.model.approvals.requests import lesson_request
from geness.model.codes import Code
from geness.model.formats.text import invalid
from geness.model.memory.evaluator import MOST_PATHS, RETIRED, RETRIEVED, Lesson, Status, lesson_id_of
from geness.model.memory.events import PROPOSAL, LessonEvent
from geness.model.memory.learning import failed_checks, guard_events, proposing
from geness.model.memory.retrieval import LONGEST_TEXT, one_line
from geness.model.result import Next, Refusal, Result, refusal, unchanged
from geness.model.spec.contract import Mechanical
from geness.model.wording import as_argument, listed, suggestion


def failure_named(workspace: Workspace, name: str, guard: str) -> Lesson:
    """Returns the lesson that `name` means: a lesson's id, or a criterion that failed.

    With no name, it returns the lesson of the task's last failure.
    """
    task = workspace.find_task() if name else workspace.task()
    failures = failed_checks(task, workspace.runtime.evidence(task.id)) if task else []
    if name:
        of_criterion = [lesson_id_of(item.fingerprint) for item in failures if item.criterion == name]
        return lesson_named(workspace, of_criterion[-1] if of_criterion else name)
    if task is None or not failures:
        message = "No attempt of this task has failed, so there is nothing to learn from. Name a lesson or a --task."
        raise refusal(Code.INVALID_INPUT, "LESSON", message, Next("agent", "geness lesson list"))
    attempt = next(attempt for attempt in reversed(task.attempts) if failures[-1].id in attempt.evidence_ids)
    last = [item for item in failures if item.id in attempt.evidence_ids]
    last = [item for item in last if item.criterion == guard] or last
    if len({item.fingerprint for item in last}) > 1:
        raise invalid("LESSON", "", f"several checks failed. Name one: {listed(item.criterion for item in last)}.")
    return lesson_named(workspace, lesson_id_of(last[0].fingerprint))


def write_proposal(workspace: Workspace, lesson: Lesson, rule: str, paths: Sequence[str], guard: str) -> Result[None]:
    """Records a proposal. What is left out stays as it was, and new words for a verified lesson go to the user."""
    name, text = lesson.lesson_id, _stored_text(workspace, rule, "--rule")
    places = _stored_paths(workspace, paths)
    check = _approved_check(workspace, guard) if guard else lesson.guard
    if (text, places or lesson.paths, check) == (lesson.text, lesson.paths, lesson.guard):
        return Result(None, notices=(unchanged(name, "The lesson says this already."),))
    if lesson.status in RETIRED or lesson.status is Status.ENFORCED:
        raise _wrong_status(lesson, "it stays as it is")
    if lesson.rule == "guard_evidence" and check != lesson.guard:
        raise _wrong_status(lesson, "the guard that proved it cannot be exchanged")
    task = workspace.find_task()
    event = LessonEvent(f"proposal:{os.urandom(6).hex()}", PROPOSAL, name, timestamp(), task.id if task else "")
    rewording = lesson_request("reword", lesson, (name, text))
    if not rewording or (places or lesson.paths, check) != (lesson.paths, lesson.guard):
        words = lesson.text if rewording else text
        with workspace.transaction():
            add_events(workspace, [event._replace(actual_rule=words, paths=places, guard=check)])
            if task:
                evidence = workspace.runtime.evidence(task.id)
                add_events(workspace, guard_events([lesson_named(workspace, name)], task, evidence, timestamp()))
    return ask_about_lesson(workspace, rewording) if rewording else Result(None)


def ask_to_enforce(workspace: Workspace, lesson: Lesson) -> Result[None]:
    name = lesson.lesson_id
    if lesson.status is Status.ENFORCED:
        return Result(None, notices=(unchanged(name, "It is enforced already."),))
    if lesson.status is not Status.VERIFIED:
        raise _wrong_status(lesson, "it cannot be enforced: only a verified lesson can")
    request = lesson_request("enforce", lesson, (name,))
    if request is None or not lesson.paths:
        do = "Give it its paths, and as its guard a criterion of the task's contract, or of another with --task."
        step = Next("agent", proposing(name, "--path PATH", "--guard AC"), do)
        raise refusal(Code.LESSON_UNGUARDED, name, "It has no guard, or no paths, to enforce.", step)
    return ask_about_lesson(workspace, request)


def write_ending(workspace: Workspace, lesson: Lesson, status: Status, reason: str, successor: str) -> Result[None]:
    """Ends a lesson with this status. For an enforced lesson it raises a card, since only the user may end that."""
    name, reason = lesson.lesson_id, _stored_text(workspace, reason, "--reason")
    if lesson.status is status:
        return Result(None, notices=(unchanged(name, f"It is {status} already."),))
    if lesson.status in RETIRED:
        raise _wrong_status(lesson, "it stays as it is")
    if successor == name:
        raise invalid("--by", "", "a lesson cannot supersede itself. Name another.")
    if successor and (other := lesson_named(workspace, successor)).status not in RETRIEVED:
        raise _wrong_status(other, "it cannot take another's place: only a verified or enforced lesson can")
    about = (name, status.value, reason, successor)
    if request := lesson_request("retire", lesson, about):
        return ask_about_lesson(workspace, request)
    add_events(workspace, [ending_event(*about)])
    return Result(None)


def _stored_text(workspace: Workspace, given: str, option: str) -> str:
    text = " ".join(workspace.portable(given).split())
    if not text:
        raise invalid(option, "", "it is empty. Say it in a sentence.")
    if len(text) > LONGEST_TEXT:
        raise limits.exceeded(option, f"is longer than {LONGEST_TEXT} characters", "Say it in a sentence or two.")
    return one_line(text)


def _stored_paths(workspace: Workspace, given: Sequence[str]) -> tuple[str, ...]:
    paths = [workspace.portable(path) for path in given]
    if len(paths) > MOST_PATHS or any(len(path) > LONGEST_TEXT for path in paths):
        raise limits.exceeded("--path", f"takes {MOST_PATHS} paths of {LONGEST_TEXT} characters", "Name a folder.")
    for path in paths:
        if problem := scope.pattern_problem(path):
            raise invalid("--path", "", f"`{path}` {problem}. Write it from the root, like `src/app.py`.")
    return tuple(dict.fromkeys("/".join(scope.segments(path)) or "." for path in paths))


def _approved_check(workspace: Workspace, name: str) -> Mechanical:
    """Returns the named check of the approved contract, to serve as a lesson's guard.

    A guard must be a command that the user has approved once, so that Geness has had permission to run it.
    """
    checks = {item.id: item.mechanical for item in workspace.task().contract.acceptance_criteria if item.mechanical}
    if name not in checks:
        raise invalid("--guard", "", f"the approved contract has no check {name}. {suggestion(name, checks)}")
    check = checks[name]
    texts = (check.command, *check.expect.output_contains, *check.expect.output_lacks)
    if any(workspace.portable(text) != text for text in texts):
        problem = f"{name} holds a secret or a path of this machine, which memory does not keep."
        raise invalid("--guard", "", f"{problem} Use a variable, or a path from the root.")
    return check


def _wrong_status(lesson: Lesson, consequence: str) -> Refusal:
    message = f"The lesson is {lesson.status}, so {consequence}."
    look = Next("agent", f"geness lesson show {as_argument(lesson.lesson_id)}")
    return refusal(Code.WRONG_STATE, lesson.lesson_id, message, look)
