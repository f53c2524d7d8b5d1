"""The contents of a report, which the page and the Markdown both draw."""

from typing import Literal, NamedTuple

from attrs import frozen

from geness.model.checks.evidence import Verdict
from geness.model.lifecycle import State
from geness.model.speech import tr
from geness.model.wording import phrase

# Every report has this near its start, so that a later one may replace it.
MARKER = "<!-- geness report -->"

Tone = Literal["good", "bad", "doubt", "plain"]


class Look(NamedTuple):
    word: str
    mark: str
    tone: Tone


# From the worst to the best.
LOOKS = {
    Verdict.FAIL: Look(phrase("Failed"), "✗", "bad"),
    Verdict.INDETERMINATE: Look(phrase("Unclear"), "?", "doubt"),
    Verdict.NOT_RUN: Look(phrase("No fresh evidence"), "○", "plain"),
    Verdict.PASS: Look(phrase("Passed"), "✓", "good"),
}


@frozen
class Item:
    name: str
    text: str = ""


@frozen
class Point:
    """Something for the reviewer to judge, since no check settles it."""

    title: str
    why: str
    items: tuple[Item, ...] = ()


@frozen
class Run:
    title: str
    verdict: Verdict
    facts: str
    detail: str
    # One of the two: what Geness ran, or what someone was asked to do.
    command: str
    procedure: str
    output: str
    excerpt: str
    gap: str
    artifacts: tuple[Item, ...]


@frozen
class CriterionReview:
    id: str
    outcome: str
    required: bool
    verdict: Verdict
    basis: str
    runs: tuple[Run, ...]
    # Links are positions in the review's lists: a name may be redacted, and is no safe anchor.
    decisions: tuple[int, ...]


@frozen
class DecisionReview:
    id: str
    statement: str
    sources: tuple[Item, ...]


@frozen
class StepReview:
    id: str
    outcome: str
    finished: bool
    criteria: tuple[int, ...]
    files: tuple[int, ...]


@frozen
class Line:
    sign: Literal["+", "-", " ", "@"]
    old: int | None
    new: int | None
    text: str


@frozen
class Diff:
    lines: tuple[Line, ...] = ()
    added: int = 0
    removed: int = 0
    # What is not shown, and why.
    gap: str = ""


@frozen
class FileReview:
    path: str
    change: str
    diff: Diff
    # Why it needs a closer look.
    flag: str = ""


@frozen
class Moment:
    at: str
    text: str
    tone: Tone = "plain"
    items: tuple[Item, ...] = ()


@frozen
class Summary:
    id: str
    request: str
    state: State
    branch: str
    began: str
    verdict: str
    tone: Tone
    passed: int
    required: int
    attempts: int
    points: tuple[Point, ...]
    # How many of the required criteria are known only from the repository's records.
    unverified: int = 0

    @property
    def title(self) -> str:
        return self.request.strip().split("\n")[0].lstrip("# ")

    @property
    def tally(self) -> str:
        if not self.required:
            return tr("No criteria yet")
        required = phrase("{count} required criterion", count=1)
        if self.required > 1:
            required = phrase("{count} required criteria", count=self.required)
        fields = {"own_required": required, "passed": self.passed, "unverified": self.unverified}
        if not self.unverified:
            return tr("{passed} of {own_required} passed", **fields)
        if self.unverified < self.required:
            return tr("{own_required}, {passed} passed and {unverified} not verified here", **fields)
        return tr("{own_required}, not verified here", **fields)


@frozen
class Review:
    summary: Summary
    goal: str
    holds: tuple[Item, ...]
    terms: tuple[Point, ...]
    decisions: tuple[DecisionReview, ...]
    criteria: tuple[CriterionReview, ...]
    steps: tuple[StepReview, ...]
    files: tuple[FileReview, ...]
    timeline: tuple[Moment, ...]
    gaps: tuple[str, ...]
    digests: tuple[Item, ...]
    # How many wrong versions the tests caught, as a sentence.
    strength: str = ""
    # Of a branch's report: its tasks, each by the name that its criteria carry.
    tasks: tuple[Item, ...] = ()
    # Completes "Geness wrote this from".
    source: str = phrase("its own records")

    @property
    def worst_first(self) -> list[tuple[int, CriterionReview]]:
        """The criteria from the worst verdict to the best, each with its position in `criteria`."""
        return sorted(enumerate(self.criteria), key=lambda pair: list(LOOKS).index(pair[1].verdict))


@frozen
class Lane:
    title: str
    tasks: tuple[Summary, ...]


@frozen
class Promise:
    """A guarantee in the living spec."""

    id: str
    outcome: str
    # The task and the day.
    origin: str
    checks: tuple[str, ...]
    procedures: tuple[str, ...]
    # Each one's statement, and the user's words.
    decisions: tuple[Item, ...]
    files: tuple[str, ...]
    # Its last known result, or what ended it.
    result: str
    verdict: Verdict
    has_ended: bool


@frozen
class Chapter:
    folder: str
    promises: tuple[Promise, ...]


@frozen
class Board:
    project: str
    lanes: tuple[Lane, ...]
    # Task folders that came through git, of which this machine has no record.
    unrecorded: tuple[str, ...]
    spec: tuple[Chapter, ...] = ()
    # The folders whose guarantees could not be read.
    skipped: tuple[Item, ...] = ()
