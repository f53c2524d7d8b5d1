"""A completed task as its folder tells it. These are tuples, so that hundreds of them load quickly from JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from posixpath import dirname
from typing import Any, NamedTuple

from geness.model.formats.typed import structure
from geness.model.spec.contract import Criterion
from geness.model.testguard.roles import Role, is_code, role_of
from geness.model.wording import phrase, shortened

# Those of a task's folder that tell of its guarantees.
DOCUMENTS = ("run.md", "spec.md", "interview.md", "verification.md")
ENDINGS = {
    "superseded": phrase("Superseded"),
    "given_up": phrase("Given up"),
    "tests_deleted": phrase("Its tests were deleted"),
}


class Decided(NamedTuple):
    """A decision of a contract. For a task that has none, its request stands in."""

    id: str
    statement: str
    # The user's own words, and the question that they answered.
    words: str
    question: str = ""

    def quoted(self, who: str) -> str:
        return f"{shortened(self.statement, 300)} {self.quotation(who)}".strip()

    def quotation(self, who: str) -> str:
        """Returns a sentence with the user's words, whose subject is `who`."""
        words, question = shortened(self.words, 200), shortened(self.question, 120)
        if not words:
            return ""
        if question:
            return phrase('{own_who} said "{words}" to "{question}".', own_who=who, words=words, question=question)
        if self.statement:
            return phrase('{own_who} said "{words}".', own_who=who, words=words)
        return phrase('{own_who} asked "{words}".', own_who=who, words=words)


class Guarantee(NamedTuple):
    """A criterion of a completed task. It binds later tasks only if it `is_lasting` and has not ended."""

    id: str
    slug: str
    # Of its task's completion.
    time: str
    outcome: str
    command: str
    # The rest of its methods, as the JSON of a criterion.
    methods: str
    is_runnable: bool
    is_lasting: bool
    decisions: Sequence[Decided]
    files: Sequence[str]
    # The tests that its task added, as `file::test`.
    tests: Sequence[str]
    # What its check may write.
    outputs: Sequence[str]
    # How long its check took then.
    seconds: float
    # The names that its files had before.
    former_files: Sequence[str] = ()
    # The task that ended it, and how: one of `ENDINGS`.
    ended_by: str = ""
    ended_how: str = ""

    @property
    def task(self) -> str:
        return self.id.partition("/")[0]

    @property
    def stands(self) -> bool:
        return self.is_lasting and not self.ended_by

    @property
    def criterion(self) -> Criterion:
        table = json.loads(self.methods) | {"id": self.id, "outcome": self.outcome}
        if self.command:
            table["mechanical"] = table.get("mechanical", {}) | {"command": self.command}
        return structure(table, Criterion, self.id)

    @property
    def examples(self) -> tuple[str, ...]:
        """The commands of its examples."""
        return tuple(example["run"] for example in json.loads(self.methods).get("examples", ()))

    @property
    def procedures(self) -> tuple[str, ...]:
        methods = json.loads(self.methods)
        return tuple(methods[name]["procedure"] for name in ("acting", "manual") if name in methods)

    @property
    def has_a_grant(self) -> bool:
        return not {"unconfined", "needs"}.isdisjoint(json.loads(self.methods).get("mechanical", ()))

    @property
    def code_files(self) -> list[str]:
        return [path for path in self.files if is_code(path) and not is_for_tests(path)]

    @property
    def folder(self) -> str:
        """The folder that has most of its task's work. Empty for the project's root."""
        files = self.code_files or [path for path in self.files if not is_for_tests(path)] or self.files
        return next((folder for folder, _ in Counter(map(dirname, files)).most_common(1)), "")

    @property
    def promise(self) -> str:
        """Its outcome with what the user decided, as sentences."""
        decided = " ".join(item.quoted(phrase("The user")) for item in self.decisions[:3])
        outcome = shortened(self.outcome, 300)
        proved = phrase('{slug} ({day}) proved: "{outcome}"', slug=self.slug, day=self.time[:10], outcome=outcome)
        return f"{proved} {decided}".strip()


class PastTask(NamedTuple):
    id: str
    slug: str
    # Of its latest completion.
    time: str
    guarantees: Sequence[Guarantee]
    # The guarantees that the user let go under it: in its contract, and on the card of `adopt`.
    supersedes: Sequence[str]
    given_up: Sequence[str]
    moves: Sequence[Sequence[str]]
    # The files that it moved unchanged.
    renames: Sequence[Sequence[str]]


def is_for_tests(path: str) -> bool:
    return role_of(path) in (Role.TESTS, Role.DATA)


def guarantee_from(row: Sequence[Any]) -> Guarantee:
    found = Guarantee(*row)
    return found._replace(decisions=[Decided(*item) for item in found.decisions])


def past_task_from(row: Sequence[Any]) -> PastTask:
    found = PastTask(*row)
    return found._replace(guarantees=list(map(guarantee_from, found.guarantees)))
