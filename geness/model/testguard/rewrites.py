"""Which changes to existing tests look like rewrites: the test is arranged anew, and shows no sign of asking less."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from geness.model.languages.language import Unit
from geness.model.testguard.changes import Change
from geness.model.testguard.demands import Demands, TooLargeError
from geness.model.testguard.outline import Case, Outline, Surroundings

_MOST_NEWCOMERS = 50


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
        self._demands: dict[int, Demands] = {}

    def is_rewrite(self, change: Change) -> bool:
        if not self._may_be_one(change):
            return False
        if change.kind in ("changed", "deleted"):
            return all(map(self._lives_on, change.reaches or [change.name]))
        if change.kind == "automatic" and self._only_makes_tests(change):
            return self._are_helpers_as_demanding
        reached = (self._of(self._old, case) for case in self._old.cases if case.name in change.reaches)
        # A helper is judged as a part of the tests that use it, and by itself where it is not seen in any.
        is_a_part = any(change.kind == "automatic" or change.name in demands.names for demands in reached)
        return all(map(self._lives_on, change.reaches)) and (is_a_part or self._are_helpers_as_demanding)

    def _lives_on(self, name: str) -> bool:
        if name not in self._verdicts:
            olds = [case for case in self._old.cases if case.name == name]
            self._verdicts[name] = len(olds) == 1 and self._has_successor(olds[0])
        return self._verdicts[name]

    def _has_successor(self, case: Case) -> bool:
        """Whether the test of that name still demands as much. If there is none, a new test may stand for it."""
        old = self._of(self._old, case)
        if successor := self._successors.get(case.name):
            return successor.runs and old.are_kept_by(self._of(self._new, successor))
        others = (self._of(self._new, other) for other in self._newcomers[:_MOST_NEWCOMERS])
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

    def _of(self, outline: Outline, case: Case) -> Demands:
        if id(case) not in self._demands:
            units = [*case.surroundings.automatic, case.unit]
            self._demands[id(case)] = Demands(outline.language, units, case.surroundings.bindings)
        return self._demands[id(case)]

    @cached_property
    def _are_helpers_as_demanding(self) -> bool:
        """Whether the file still demands as much outside its tests, as in helpers that other files use."""
        old, new = (
            Demands(outline.language, _helpers_in(outline.top.members), {}) for outline in (self._old, self._new)
        )
        return old.values <= new.values and old.are_kept_by(new)

    def _may_be_one(self, change: Change) -> bool:
        """Whether it only alters code that was there. New code that runs unasked or hides a name may do anything."""
        if change.kind not in ("rebound", "automatic"):
            return change.kind in ("changed", "deleted")
        before, after = (Counter(_units_named(change.name, outline.top)) for outline in (self._old, self._new))
        if change.kind == "rebound":
            return not after - before
        is_an_old_hook = bool(before) and before == after and all(kind == "hook" for _, kind, _ in before)
        return is_an_old_hook or (not before - after and self._only_makes_tests(change))

    def _only_makes_tests(self, change: Change) -> bool:
        """Whether the statement hands its cases to a function of the file's own, as in `check("join", [...])`."""
        called = re.match(r"(\w+)\(", change.name)
        helpers = self._new.top.bindings.get(called[1], ()) if called else ()
        is_called_at_once = re.match(r"\((?:function *)?\(\)", change.name) and change.name in self._old.source.decode()
        return bool(is_called_at_once) or any(not unit.value for unit in helpers)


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
