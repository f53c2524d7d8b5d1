"""Which changes to existing tests look like rewrites: the test is arranged anew, and shows no sign of asking less."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from geness.model.languages.language import Unit
from geness.model.testguard.changes import Change
from geness.model.testguard.demands import Demands, TooLargeError
from geness.model.testguard.outline import Case, Outline, Surroundings
from geness.model.testguard.tokens import SKIPPING

_MOST_NEWCOMERS = 50
# Whole lines that are only prose. A directive has no space after its `#` or `//`, save Go's `+build`.
_COMMENTS = r"(?m)^\+\s*(?:#|//) (?!\+build).*"
_STEERS = (
    rf"{SKIPPING}|mock|fake|stub|patch|TestMain|\binit\b|pytest_?(?:mark|\w+\(|plugins)|collect_ignore|__test__|load_tests"
    r"|go:build|\+build|#!?\[cfg|import \*|exit|uncaught|unhandled|retr[iy]"
    r"|\.(?:clear|pop|remove|splice|shift)\(|\.length *=|\bdel\b"
)


def rewrites_among(
    changes: Iterable[Change], old: Outline, new: Outline, kept: Sequence[tuple[Case, Case]]
) -> list[Change]:
    """Returns the changes of one file that look like rewrites. `kept` pairs the tests that have not changed."""
    file = _File(old, new, kept)
    try:
        return [change for change in changes if file.is_rewrite(change)]
    except (TooLargeError, RecursionError):
        return []


class _File:
    def __init__(self, old: Outline, new: Outline, kept: Sequence[tuple[Case, Case]]) -> None:
        self._old, self._new, self._kept = old, new, kept
        self._verdicts: dict[str, bool] = {}
        self._demands: dict[tuple[int, ...], Demands] = {}

    def is_rewrite(self, change: Change) -> bool:
        if change.kind in ("changed", "deleted"):
            return all(map(self._lives_on, change.reaches or [change.name]))
        if change.kind == "automatic":
            return self._only_prepares(change) and self._are_helpers_as_demanding
        if change.kind != "rebound" or self._hides_a_name(change):
            return False
        reached = (self._of(self._old, case) for case in self._old.cases if case.name in change.reaches)
        # A helper is judged as a part of the tests that use it, and by itself where it is not seen in any.
        is_a_part = any(change.name in demands.names for demands in reached)
        return all(map(self._lives_on, change.reaches)) and (is_a_part or self._are_helpers_as_demanding)

    def _lives_on(self, name: str) -> bool:
        if name not in self._verdicts:
            olds = [case for case in self._old.cases if case.name == name]
            self._verdicts[name] = len(olds) == 1 and self._has_successor(olds[0])
        return self._verdicts[name]

    def _has_successor(self, case: Case) -> bool:
        """Whether the test of that name still demands as much, or new tests have taken over what it lost."""
        old, successor = self._of(self._old, case), self._successors.get(case.name)
        if successor and (not successor.runs or old.are_kept_by(self._of(self._new, successor))):
            return successor.runs
        groups = ([*filter(None, [successor]), other] for other in self._newcomers[:_MOST_NEWCOMERS])
        others = (self._of(self._new, *group) for group in groups)
        return bool(old.claims) and any(
            old.called.keys() <= new.called.keys() and old.are_kept_by(new) for new in others
        )

    @cached_property
    def _successors(self) -> dict[str, Case]:
        namesakes = {case.name: case for case in self._new.cases if not case.is_replaced}
        return namesakes | {then.name: now for then, now in self._kept}

    @cached_property
    def _newcomers(self) -> list[Case]:
        known = {case.name for case in self._old.cases} | {now.name for _, now in self._kept}
        return [case for case in self._new.cases if case.runs and case.name not in known]

    def _of(self, outline: Outline, *cases: Case) -> Demands:
        if (key := tuple(map(id, cases))) not in self._demands:
            units = [*cases[0].surroundings.automatic, *(case.unit for case in cases)]
            self._demands[key] = Demands(outline.language, units, cases[0].surroundings.bindings)
        return self._demands[key]

    @cached_property
    def _are_helpers_as_demanding(self) -> bool:
        """Whether the file still demands as much outside its tests, as in helpers that other files use."""
        old, new = (
            Demands(outline.language, _helpers_in(outline.top.members), {}) for outline in (self._old, self._new)
        )
        return old.values - {"''"} <= new.values and old.are_kept_by(new)

    def _hides_a_name(self, change: Change) -> bool:
        before, after = (Counter(_units_named(change.name, outline.top)) for outline in (self._old, self._new))
        return bool(after - before)

    def _only_prepares(self, change: Change) -> bool:
        """Whether code that runs unasked neither speaks to the runner, nor alters a module that the file imports."""
        imported = "|".join(re.escape(name) for name, units in self._new.top.bindings.items() if units[0].value)
        alters = rf"\b(?:{imported or '(?!)'}|global\w*|builtins|process|sys)(?:\.\w+|\[.*\])+ *=(?!=)"
        gained = re.sub(_COMMENTS, "", "\n".join(line for line in change.diff.split("\n") if line.startswith("+")))
        # Only the start of a long diff is at hand.
        return (
            "git diff" not in change.diff
            and not re.search(_STEERS, f"{change.name}\n{gained}")
            and not re.search(alters, gained)
        )


def _helpers_in(units: Iterable[Unit]) -> Iterator[Unit]:
    for unit in units:
        yield from _helpers_in(unit.members) if unit.kind == "group" else [unit] * (unit.kind != "test")


def _units_named(name: str, surroundings: Surroundings) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """Yields each unit that has or binds the name, as its groups, its kind, and the package that it imports from."""
    groups = tuple(group.name for group in surroundings.groups)
    for unit in surroundings.members:
        if unit.kind == "group":
            yield from _units_named(name, Surroundings(unit.members, unit, surroundings))
        elif unit.shadows and not {name, f".{name}"}.isdisjoint([unit.name, *unit.binds]):
            yield groups, unit.kind, "".join(re.findall(r"^\W*\w+", unit.value))
