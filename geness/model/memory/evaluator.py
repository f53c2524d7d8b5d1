"""The evaluator: a pure fold of events into lessons. Nothing else gives a lesson its status."""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto

from attrs import frozen

from geness.model.memory.events import ENDINGS, ENFORCEMENT, EXPOSURE, FAILURE, GUARD_EVIDENCE, PROPOSAL, LessonEvent
from geness.model.memory.moments import DAY, seconds_of
from geness.model.spec.contract import Mechanical

# A change to any rule below is a new version.
EVALUATOR = "geness.memory-evaluator/1"
RUNS_TO_VERIFY = 2
SUCCESSES_TO_EXPIRE = 3
DAYS_TO_EXPIRE = 7
MOST_PATHS = 20


class Status(StrEnum):
    CANDIDATE = auto()
    VERIFIED = auto()
    ENFORCED = auto()
    EXPIRED = auto()
    REJECTED = auto()
    SUPERSEDED = auto()
    DEPRECATED = auto()


RETRIEVED = frozenset({Status.VERIFIED, Status.ENFORCED})
RETIRED = frozenset({Status.REJECTED, Status.SUPERSEDED, Status.DEPRECATED})


@frozen
class Lesson:
    lesson_id: str
    status: Status
    # Which rule gave it the status, on which events.
    rule: str
    event_ids: tuple[str, ...]
    # Whether it is or once was verified, and so belongs in the log.
    is_earned: bool
    text: str
    # False while the text is only Geness's summary of the failure.
    is_worded: bool
    paths: tuple[str, ...]
    guard: Mechanical | None
    events: tuple[LessonEvent, ...]

    @property
    def failed_runs(self) -> frozenset[str]:
        return frozenset(event.run_id for event in self.events if event.type == FAILURE)


def lesson_id_of(fingerprint: str) -> str:
    return f"L-{fingerprint[:8]}"


def evaluate(events: Iterable[LessonEvent], as_of: int | None = None) -> list[Lesson]:
    """Returns the lessons that the events make, each with its status.

    Each `event_id` counts once. Events after `as_of` have yet to happen; its default is the last event's time.
    """
    first: dict[str, LessonEvent] = {}
    for event in events:
        first.setdefault(event.event_id, event)
    histories: dict[str, list[tuple[int, LessonEvent]]] = {}
    for event in first.values():
        at = _time(event)
        if as_of is None or at <= as_of:
            histories.setdefault(event.lesson_id, []).append((at, event))
    if as_of is None:
        as_of = max((at for history in histories.values() for at, _ in history), default=0)
    return [
        _lesson([event for _, event in sorted(histories[name], key=lambda pair: pair[0])], as_of)
        for name in sorted(histories)
    ]


def _lesson(events: Sequence[LessonEvent], as_of: int) -> Lesson:
    failures = [event for event in events if event.type == FAILURE]
    earned = _recurrence(failures) or _guard_proof(events, failures)
    enforcement = next((event for event in events if event.type == ENFORCEMENT), None) if earned else None
    if ending := next((event for event in events if event.type in ENDINGS), None):
        status, rule, grounds = Status(ENDINGS[ending.type]), "explicit", [ending]
    elif earned and enforcement:
        status, rule, grounds = Status.ENFORCED, "user_approved", [*earned[1], enforcement]
    elif earned:
        status, (rule, grounds) = Status.VERIFIED, earned
    elif successes := _expiry(events, failures, as_of):
        status, rule, grounds = Status.EXPIRED, "unassisted_successes", [failures[-1], *successes]
    else:
        status, rule, grounds = Status.CANDIDATE, "first_seen", failures[:1] or [events[0]]
    # What the user approved comes first, then the newest proposal.
    proposals = [*filter(None, [enforcement]), *(event for event in reversed(events) if event.type == PROPOSAL)]
    words = next((event.actual_rule for event in (*proposals, *reversed(failures)) if event.actual_rule), "")
    seen_in = tuple(dict.fromkeys(path for event in failures for path in event.paths))[:MOST_PATHS]
    return Lesson(
        lesson_id=events[0].lesson_id,
        status=status,
        rule=rule,
        event_ids=tuple(event.event_id for event in grounds),
        is_earned=earned is not None,
        text=words or (failures[-1].summary if failures else ""),
        is_worded=bool(words),
        paths=next((event.paths for event in proposals if event.paths), seen_in),
        guard=next((event.guard for event in proposals if event.guard), None),
        events=tuple(events),
    )


def _recurrence(failures: Sequence[LessonEvent]) -> tuple[str, list[LessonEvent]] | None:
    seen: dict[str, dict[str, LessonEvent]] = {}
    for failure in failures:
        runs = seen.setdefault(failure.fingerprint, {})
        runs.setdefault(failure.run_id, failure)
        if len(runs) == RUNS_TO_VERIFY:
            return "independent_recurrence", list(runs.values())
    return None


def _guard_proof(
    events: Sequence[LessonEvent], failures: Sequence[LessonEvent]
) -> tuple[str, list[LessonEvent]] | None:
    for event in events if failures else ():
        if event.type == GUARD_EVIDENCE and event.fail_before and event.pass_after and event.reproducible:
            return "guard_evidence", [failures[0], event]
    return None


def _expiry(events: Sequence[LessonEvent], failures: Sequence[LessonEvent], as_of: int) -> list[LessonEvent]:
    """Returns the successes since the last failure that make a lesson expire, or none if it does not.

    A task that was told the lesson, or that met the failure, shows nothing.
    """
    if not failures or as_of - (last_seen := _time(failures[-1])) < DAYS_TO_EXPIRE * DAY:
        return []
    spoilt = {event.run_id for event in events if event.type == FAILURE or event.lesson_injected}
    successes: dict[str, LessonEvent] = {}
    for event in events:
        is_success = event.type == EXPOSURE and event.eligible and event.outcome == "success"
        if is_success and event.run_id not in spoilt and _time(event) >= last_seen:
            successes.setdefault(event.run_id, event)
    return list(successes.values())[:SUCCESSES_TO_EXPIRE] if len(successes) >= SUCCESSES_TO_EXPIRE else []


def _time(event: LessonEvent) -> int:
    return seconds_of(event.occurred_at) or 0
