"""The events that a task's attempts and its completion give rise to."""

from collections.abc import Iterable, Iterator, Sequence

from geness.model.checks.evidence import IN_SCRATCH_COPIES, Evidence, Verdict
from geness.model.memory.evaluator import MOST_PATHS, RETIRED, Lesson, Status, lesson_id_of
from geness.model.memory.events import EXPOSURE, FAILURE, GUARD_EVIDENCE, LessonEvent
from geness.model.memory.paths import touch
from geness.model.memory.retrieval import one_line
from geness.model.task import Task
from geness.model.wording import as_argument, shortened

RUNS_OF_A_GUARD = 2


def evidence_ref(task_id: str, evidence_id: str) -> str:
    return f"{task_id}/{evidence_id}"


def failed_checks(task: Task, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Returns the runs of required checks that failed the task's attempts.

    Preflight and deliberate failures are in no attempt.
    """
    named = {name for attempt in task.attempts if attempt.failed for name in attempt.evidence_ids}
    return [item for item in evidence if item.id in named and item.purpose == "verify" and item.fingerprint]


def failure_events(task: Task, evidence: Sequence[Evidence], changed: Iterable[str]) -> Iterator[LessonEvent]:
    paths = tuple(sorted(changed))
    for item in failed_checks(task, evidence):
        yield LessonEvent(
            f"failure:{task.id}:{item.id}",
            FAILURE,
            lesson_id_of(item.fingerprint),
            item.finished_at,
            run_id=task.id,
            fingerprint=item.fingerprint,
            evidence_refs=(evidence_ref(task.id, item.id),),
            summary=one_line(f"`{shortened(item.command, 120)}` failed. {item.excerpt or item.detail}"),
            paths=paths if 0 < len(paths) <= MOST_PATHS else task.contract.execution.allowed_scope[:MOST_PATHS],
        )


def guard_runs(lesson: Lesson, task: Task, evidence: Sequence[Evidence]) -> tuple[list[Evidence], list[Evidence]]:
    """Returns the guard's failed runs and its passes since, if the task met the lesson's failure."""
    if lesson.guard is None or task.id not in lesson.failed_runs:
        return [], []
    runs = [item for item in evidence if item.method == "mechanical" and item.command == lesson.guard.command]
    failures = [item for item in runs if item.verdict is Verdict.FAIL]
    in_place = [item for item in failures if item.purpose not in IN_SCRATCH_COPIES]
    # A pass on a tree that also failed shows only that the check is flaky.
    failed_trees = {item.tree for item in in_place}
    passes = [item for item in runs if item.verdict is Verdict.PASS and item.purpose == "verify"]
    if any(item.tree in failed_trees for item in passes):
        return failures, []
    since = runs[runs.index(in_place[-1]) :] if in_place else runs
    return failures, [item for item in passes if item in since]


def guard_events(lessons: Iterable[Lesson], task: Task, evidence: Sequence[Evidence], now: str) -> list[LessonEvent]:
    events = []
    for lesson in lessons:
        failures, passes = guard_runs(lesson, task, evidence)
        if lesson.status not in RETIRED and min(len(failures), len(passes)) >= RUNS_OF_A_GUARD:
            runs = (*failures[-RUNS_OF_A_GUARD:], *passes[:RUNS_OF_A_GUARD])
            events.append(
                LessonEvent(
                    f"guard:{task.id}:{lesson.lesson_id}",
                    GUARD_EVIDENCE,
                    lesson.lesson_id,
                    now,
                    run_id=task.id,
                    evidence_refs=tuple(evidence_ref(task.id, item.id) for item in runs),
                    guard=lesson.guard,
                    fail_before=True,
                    pass_after=True,
                    reproducible=True,
                )
            )
    return events


def lacks_one_pass(lesson: Lesson, task: Task, evidence: Sequence[Evidence]) -> Evidence | None:
    """Returns the guard's last pass if one more would verify the lesson, and otherwise None."""
    failures, passes = guard_runs(lesson, task, evidence)
    is_near = len(failures) >= RUNS_OF_A_GUARD and len(passes) == RUNS_OF_A_GUARD - 1
    return passes[-1] if is_near and lesson.status is Status.CANDIDATE else None


def proposing(lesson_id: str, *options: str) -> str:
    """Returns the command that puts the lesson into words."""
    return " ".join(["geness lesson propose --rule TEXT", *options, as_argument(lesson_id)])


def telling_event(lesson_id: str, task: Task, now: str) -> LessonEvent:
    name = f"told:{task.id}:{lesson_id}"
    return LessonEvent(name, EXPOSURE, lesson_id, now, run_id=task.id, outcome="told", lesson_injected=True)


def success_events(lessons: Iterable[Lesson], task: Task, now: str) -> Iterator[LessonEvent]:
    """Yields a success for each open lesson on the completed task's paths whose failure the task did not meet."""
    changed = list(task.verified_changes)
    for lesson in lessons:
        is_open = lesson.status not in RETIRED and lesson.status is not Status.EXPIRED
        if is_open and task.id not in lesson.failed_runs and touch(lesson.paths, changed):
            yield LessonEvent(
                f"success:{task.id}:{lesson.lesson_id}",
                EXPOSURE,
                lesson.lesson_id,
                now,
                run_id=task.id,
                eligible=True,
                outcome="success",
                lesson_injected=any(event.lesson_injected and event.run_id == task.id for event in lesson.events),
            )


def cited_evidence(lessons: Iterable[Lesson]) -> set[str]:
    """Returns the evidence that `gc` must keep: that of every lesson that was once verified, or still may be."""
    kept = (lesson for lesson in lessons if lesson.is_earned or lesson.status is Status.CANDIDATE)
    return {name for lesson in kept for event in lesson.events for name in event.evidence_refs}
