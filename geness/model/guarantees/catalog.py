"""All that completed tasks guarantee today: with later moves followed, and with what has ended marked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from geness.model import scope
from geness.model.codes import Code
from geness.model.guarantees.following import Moves
from geness.model.guarantees.guarantee import Decided, Guarantee, PastTask
from geness.model.guarantees.words import file_of, words_in
from geness.model.result import Reason
from geness.model.wording import phrase

_MOST_RENAMES = 20


class PastDecision(NamedTuple):
    decided: Decided
    # The criteria that cover it. There is at least one.
    covered_by: Sequence[Guarantee]

    @property
    def ended_by(self) -> str:
        """The task that ended the last guarantee of it. Empty while it is in force."""
        deciding = [item for item in self.covered_by if item.is_lasting] or self.covered_by
        return deciding[-1].ended_by if all(item.ended_by for item in deciding) else ""


class Catalog(NamedTuple):
    # The criteria of completed tasks, the oldest first.
    criteria: Sequence[Guarantee] = ()
    # The name of each folder that was skipped, and why.
    damaged: Mapping[str, str] = {}

    @property
    def standing(self) -> list[Guarantee]:
        return [item for item in self.criteria if item.stands]

    @property
    def notices(self) -> tuple[Reason, ...]:
        return tuple(_skipped(name, cause) for name, cause in self.damaged.items())

    @property
    def decisions(self) -> list[PastDecision]:
        covering: dict[Decided, list[Guarantee]] = {}
        for criterion in self.criteria:
            for decided in criterion.decisions:
                covering.setdefault(decided, []).append(criterion)
        return [PastDecision(*pair) for pair in covering.items()]

    def about(self, patterns: Sequence[str]) -> "Catalog":
        """Keeps the criteria whose files the patterns name, under any name that those have had."""
        paths = {path for item in self.criteria for path in (*item.files, *item.former_files)}
        named = {path for path in paths if scope.matches(patterns, path)}
        found = [item for item in self.criteria if not named.isdisjoint((*item.files, *item.former_files))]
        return self._replace(criteria=found)


def catalog_of(
    tasks: Iterable[PastTask],
    damaged: Mapping[str, str],
    exists: Callable[[str], bool],
    renames: Callable[[str], Iterable[Sequence[str]]],
) -> Catalog:
    """Returns the catalog of the tasks' criteria, with later moves followed and what has ended marked.

    `renames` gives the renames that git knows since a time. It is asked only if a file is missing.
    """
    ordered = sorted(tasks, key=lambda task: task.time)
    criteria = [item for task in ordered for item in task.guarantees]
    for task in ordered:
        criteria = _let_go(criteria, task)
        if task.moves:
            moves = Moves(task.moves, exists)
            criteria = [
                moves.followed(item, task.id) if item.time <= task.time and item.task != task.id else item
                for item in criteria
            ]
    paths = {path for item in criteria for path in item.files}
    paths.update(file_of(word.place) for item in criteria for word in words_in(item.command) if "/" in word.place)
    if not all(map(exists, paths)):
        recorded = (pair for task in ordered for pair in (*task.renames, *task.moves) if "::" not in pair[0])
        moves = Moves(_to_present_files([*recorded, *renames(min(item.time for item in criteria))], exists), exists)
        criteria = [moves.followed(item) for item in criteria]
    return Catalog(sorted(criteria, key=lambda item: item.time), damaged)


def _let_go(criteria: list[Guarantee], task: PastTask) -> list[Guarantee]:
    """Returns the criteria, with those that the user superseded or gave up under the task marked as ended."""
    how = dict.fromkeys(task.given_up, "given_up") | dict.fromkeys(task.supersedes, "superseded")
    if not how:
        return criteria
    return [
        item._replace(ended_by=task.id, ended_how=how[item.id]) if item.id in how and not item.ended_by else item
        for item in criteria
    ]


def _skipped(name: str, cause: str) -> Reason:
    folder = f"{scope.TASKS_FOLDER}/{name}"
    message = phrase(
        "`{folder}` is damaged or was edited, so its guarantees are skipped. {own_cause} Restore it from git.",
        folder=folder,
        own_cause=cause,
    )
    return Reason(Code.TASK_DAMAGED, folder, message)


def _to_present_files(renames: Sequence[Sequence[str]], exists: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Yields each missing file with the one that it became, through any number of renames."""
    later = {old: new for old, new in renames if new}
    for old in (path for path in later if not exists(path)):
        new = old
        for _ in range(_MOST_RENAMES):
            new = new if exists(new) else later.get(new, new)
        if exists(new):
            yield old, new
