"""What defines a kind of card: its subject, its lines, and what approving and rejecting it do."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Generic, NamedTuple, TypeVar

from geness.model import lifecycle
from geness.model.request import Answer, Kind, Request
from geness.model.situation import Situation
from geness.model.spec.card_lines import Caution, Line
from geness.model.speech import speaking, tr
from geness.model.task import Task
from geness.model.wording import visible

Facts = TypeVar("Facts")
Outcome = TypeVar("Outcome")
# What a request names beyond its task: a criterion, paths, a session or a lesson.
About = tuple[str, ...]
MOST_NAMED = 30


class Reply(NamedTuple):
    """The request that the user answered, and how and when they did."""

    request: Request
    channel: str
    time: str


class Effect(NamedTuple):
    """What an answer does to a task. The engine carries it out, in one transaction."""

    task: Task
    # The session that gets the lease.
    new_holder: str | None = None
    # What the user saw of the request's criterion, to be recorded as evidence.
    has_passed: bool | None = None
    needs_baseline: bool = False


class Card(ABC, Generic[Facts, Outcome]):
    """A kind of card. Geness writes every card, never the agent.

    A kind that leaves out an abstract method fails the type check.
    """

    @abstractmethod
    def subject(self, facts: Facts, about: About) -> object:
        """Returns what the user decides on, as JSON. It is empty where there is no such thing to ask now."""

    @abstractmethod
    def lines(self, facts: Facts, about: About) -> Iterable[Line]:
        """Returns the question, and then all that the user must read to answer it."""

    @abstractmethod
    def approved(self, facts: Facts, reply: Reply) -> Outcome: ...

    @abstractmethod
    def rejected(self, facts: Facts, reply: Reply) -> Outcome: ...

    @abstractmethod
    def heading(self, facts: Facts) -> str:
        """Returns the line that names the task or the lesson."""

    @abstractmethod
    def identity(self, facts: Facts) -> list[str] | None:
        """Returns what the card's code covers besides its subject, or None if no such card can be asked any more."""

    def code(self, facts: Facts, kind: Kind, about: About) -> str | None:
        """Returns a digest of the subject, so that a changed subject makes the request stale."""
        identity = self.identity(facts)
        # A subject may quote the card's lines, and its code is the same in every language.
        with speaking(None):
            if identity is None or not (subject := self.subject(facts, about)):
                return None
        return hashlib.sha256(json.dumps([kind, *identity, about, subject], sort_keys=True).encode()).hexdigest()[:8]

    def text(self, facts: Facts, about: About, code: str) -> str:
        question, *body = self.lines(facts, about)
        sections = (
            [str(question), self.heading(facts)],
            [line for line in body if isinstance(line, str)],
            [f"! {line.text}" for line in body if isinstance(line, Caution)],
            [tr("Code: {code}", code=code)],
        )
        return "\n\n".join("\n".join(map(visible, lines)) for lines in sections if lines)

    def answered(self, facts: Facts, answer: Answer, reply: Reply) -> Outcome:
        return self.approved(facts, reply) if answer == "approved" else self.rejected(facts, reply)


class TaskCard(Card[Situation, Effect]):
    # The step of `next` that would put this card straight back after a rejection, if there is one.
    asked_by: ClassVar[str | None] = None

    def heading(self, situation: Situation) -> str:
        return tr("Task: {slug}", slug=situation.task.slug)

    def identity(self, situation: Situation) -> list[str] | None:
        return None if situation.task.state in lifecycle.ENDED else [situation.task.id]
