"""The cards about a lesson. Such a request belongs to the project, and outlives any task."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from geness.model.approvals.card import About, Card, Reply
from geness.model.memory.evaluator import Lesson, Status
from geness.model.memory.events import ENFORCEMENT, PROPOSAL, LessonEvent, ending_at
from geness.model.memory.guards import guard_criterion
from geness.model.memory.retrieval import one_line
from geness.model.spec.card_lines import Caution, Line, criterion_lines, indented
from geness.model.speech import tr
from geness.model.wording import counted


class LessonCard(Card[Lesson, Sequence[LessonEvent]]):
    """A card about a lesson. An answer to it leads to events, which the engine records."""

    def heading(self, lesson: Lesson) -> str:
        return tr("Lesson: {lesson}", lesson=lesson.lesson_id)

    def identity(self, lesson: Lesson) -> list[str] | None:
        return None if lesson.guard is None else []


class EnforceCard(LessonCard):
    def subject(self, lesson: Lesson, about: About) -> object:
        return list(_body(lesson)) if lesson.status is Status.VERIFIED else None

    def lines(self, lesson: Lesson, about: About) -> Iterator[Line]:
        yield tr("Enforce this lesson?")
        yield from _body(lesson)
        if not any(event.reproducible and event.guard == lesson.guard for event in lesson.events):
            occurred = tr("The failure occurred in {own_count}.", own_count=counted(len(lesson.failed_runs), "task"))
            yield Caution(occurred + " " + tr("Geness has not seen this guard fail twice and then pass twice."))
        if lesson.guard and lesson.guard.unconfined:
            yield Caution(tr("The guard runs unconfined."))
        yield Caution(tr("The guard joins every later contract whose scope touches these paths."))

    def approved(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        name = lesson.lesson_id
        event = LessonEvent(f"enforced:{name}:{reply.request.code}", ENFORCEMENT, name, reply.time)
        # It carries what the card showed, so that nothing recorded later can change what is enforced.
        return [event._replace(actual_rule=lesson.text, paths=lesson.paths, guard=lesson.guard, channel=reply.channel)]

    def rejected(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        return []


class RetireCard(LessonCard):
    """The card that ends an enforced lesson.

    Its `about` is the lesson's id, its new status, the reason, and the lesson that takes its place.
    """

    def subject(self, lesson: Lesson, about: About) -> object:
        return list(_body(lesson)) if lesson.status is Status.ENFORCED else None

    def lines(self, lesson: Lesson, about: About) -> Iterator[Line]:
        _, status, reason, successor = about
        if successor:
            yield tr("Mark this enforced lesson as superseded by {successor}?", successor=successor)
        else:
            yield tr("Mark this enforced lesson as {own_status}?", own_status=status)
        yield from _body(lesson)
        yield Caution(tr('The reason given: "{reason}"', reason=reason))
        yield Caution(tr("Its guard will join no more contracts."))

    def approved(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        return [ending_at(reply.time, *reply.request.about)._replace(channel=reply.channel)]

    def rejected(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        return []


class RewordCard(LessonCard):
    """The card that rewords a verified lesson. Its `about` is the lesson's id and its new words."""

    def identity(self, lesson: Lesson) -> list[str] | None:
        # The same change may be asked for again, after another has undone it.
        return [event.event_id for event in lesson.events if event.type == PROPOSAL and event.channel]

    def subject(self, lesson: Lesson, about: About) -> object:
        has_settled_words = lesson.status is Status.VERIFIED and lesson.is_worded
        return lesson.text if has_settled_words and lesson.text != about[1] else None

    def lines(self, lesson: Lesson, about: About) -> Iterator[Line]:
        yield tr("Reword this verified lesson?")
        yield from _words(lesson)
        yield from (tr("It would say"), f'  "{about[1]}"')
        yield Caution(tr("Later tasks are told the new words as a verified lesson."))

    def approved(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        name, words = reply.request.about
        event = LessonEvent(f"reworded:{name}:{reply.request.code}", PROPOSAL, name, reply.time)
        return [event._replace(actual_rule=words, channel=reply.channel)]

    def rejected(self, lesson: Lesson, reply: Reply) -> Sequence[LessonEvent]:
        return []


def _words(lesson: Lesson) -> tuple[str, str]:
    return tr("It says, in words that Geness has not checked"), f'  "{one_line(lesson.text)}"'


def _body(lesson: Lesson) -> Iterator[str]:
    yield from _words(lesson)
    yield from (tr("Paths"), *indented(lesson.paths))
    guard = evolve(guard_criterion(lesson), outcome=tr("required, and run by `verify`"))
    yield from (tr("Guard"), *indented(criterion_lines(guard)))
