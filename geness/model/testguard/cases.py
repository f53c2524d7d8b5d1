"""Compares two versions of one parsed file, test by test."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from geness.model.languages.language import Unit, descendants, text
from geness.model.testguard.assertions import bare_assertions
from geness.model.testguard.changes import Change
from geness.model.testguard.lines import change_between
from geness.model.testguard.outline import Case, Outline, Surroundings
from geness.model.testguard.renames import Renames
from geness.model.testguard.tokens import SKIPPING, Matcher


class Versions:
    def __init__(
        self,
        path: str,
        old: Outline,
        new: Outline,
        renames: Renames | None = None,
        *,
        runs_all: Callable[[], bool] = bool,
    ) -> None:
        """Pairs each old test with the new one that keeps it.

        `runs_all` says that no check picks tests by name, so that it does not matter which of them asserts a thing.
        """
        self._path, self._old, self._new = path, old, new
        self._renames = renames or Renames()
        self._helpers_renamed: dict[str, str] = {}
        self._helpers_renamed = self._find_renamed_helpers()
        self.kept: list[tuple[Case, Case]] = []
        self._lost = [case for case in old.cases if not case.is_replaced]
        self._spare = [case for case in new.cases if not case.is_replaced]
        self._pair_all()
        if self._lost and runs_all():
            self._pair_by_assertions()

    @property
    def is_extended(self) -> bool:
        grown = (len(self._new.bytes_of(new.unit)) > len(self._old.bytes_of(old.unit)) for old, new in self.kept)
        return len(self._new.cases) > len(self._old.cases) or any(grown)

    def changes(self) -> Iterator[Change]:
        namesakes = {case.name: case for case in self._spare}
        pairs = [*self.kept]
        for case in self._lost:
            successor = namesakes.get(case.name) or self._likeliest_successor(case)
            yield self._loss(case, successor)
            pairs += [(case, successor)] if successor else []
        together: dict[tuple[Surroundings, Surroundings], list[Case]] = {}
        for old, new in pairs:
            together.setdefault((old.surroundings, new.surroundings), []).append(old)
        found: dict[str, Change] = {}
        for (_, surroundings), cases in together.items():
            for change in self._changed_surroundings(cases, surroundings):
                earlier = found.get(change.key, change._replace(reaches=()))
                found[change.key] = earlier._replace(reaches=[*earlier.reaches, *change.reaches])
        yield from found.values()

    def changes_for_others(
        self, is_used: Callable[[str, bool], bool], reaches: Callable[[Unit], bool]
    ) -> Iterator[Change]:
        """Yields the changes that act on tests in other files.

        `is_used` takes a name, and whether the file had it before.
        """
        old, new = self._old.top, self._new.top
        for before, after in self._unmatched(
            *([unit for unit in top.automatic if reaches(unit)] for top in (old, new))
        ):
            yield self._automatic(before, after, ())
        for name in self._rebound_names(old, new):
            is_new_import = name not in old.bindings and all(unit.value for unit in new.bindings[name])
            if is_new_import and not self._old.language.shares_imports:
                continue
            if any(is_used(bound, name in old.bindings) for bound in self._built_on(name)):
                yield self._rebound(name, old, new, ())

    def _pair_all(self) -> None:
        self._pair(lambda case, outline: (case.name, outline.bytes_of(case.unit)))
        self._pair(lambda case, _: case.name)
        self._pair(lambda case, _: case.unit.name)
        # A test that keeps its name was changed, whatever copy of it is left under another.
        named = {case.name for case in self._spare if case.runs}
        self._pair(lambda case, outline: outline is self._old and case.name in named)

    def _pair_by_assertions(self) -> None:
        """Counts a lost test as kept if it only has assertions, and each is still in such a test, in any order."""
        lost = [(case, claims) for case in self._lost if (claims := bare_assertions(self._old, case))]
        homes: dict[object, list[Case]] = {}
        asked = Counter(
            claim for case in (self._old.cases if lost else ()) for claim in bare_assertions(self._old, case)
        )
        for case in self._new.cases if lost else ():
            for claim in bare_assertions(self._new, case) if case.runs else ():
                homes.setdefault(claim, []).append(case)
        for case, claims in lost:
            # An assertion that is made twice may be about the second time.
            if len(set(claims)) == len(claims) and all(len(homes.get(one, ())) >= asked[one] for one in claims):
                self._lost.remove(case)
                self.kept += [
                    (case, home) for home in {id(home): home for one in claims for home in homes[one]}.values()
                ]

    def _pair(self, key: Callable[[Case, Outline], object]) -> None:
        """Pairs an old test with a new one that has the same key, runs, and keeps all that the old one asked."""
        candidates: dict[object, list[Case]] = {}
        for case in self._spare:
            candidates.setdefault(key(case, self._new), []).append(case)
        lost, taken = [], set()
        for case in self._lost:
            others = candidates.get(key(case, self._old), [])
            fits = (
                at for at, other in enumerate(others) if other.runs >= case.runs and self._keeps(case.unit, other.unit)
            )
            if (at := next(fits, None)) is None:
                lost.append(case)
            else:
                self.kept.append((case, twin := others.pop(at)))
                taken.add(id(twin))
        self._lost, self._spare = lost, [case for case in self._spare if id(case) not in taken]

    def _keeps(self, old: Unit, new: Unit) -> bool:
        if not (old.nodes or new.nodes or old.marks or new.marks):
            return old.value == new.value or self._follows_the_source(old.value, new.value)
        if not self._helpers_renamed and not old.members and self._old.bytes_of(old) == self._new.bytes_of(new):
            return True
        renamed, _, grown = self._renames
        return Matcher(self._old.language, old, new, self._helpers_renamed, renamed, grown).holds()

    def _follows_the_source(self, old: str, new: str) -> bool:
        """Whether an import names what it did, after the task renamed that or moved it to another file."""
        before, after = (re.findall(r"\w+", value) for value in (old, new))
        if not (before and after):
            return False
        if [*before[:-1], self._renames.renamed.get(before[-1])] == after:
            return True
        home = re.findall(r"\w+", self._renames.moved.get(before[-1], ""))
        return before[-1] == after[-1] and len(after) > 1 and set(after[:-1]) <= set(home)

    def _find_renamed_helpers(self) -> dict[str, str]:
        old, new = self._old.top.bindings, self._new.top.bindings
        came = [name for name in new if name not in old and name.encode() not in self._old.source]
        renamed: dict[str, str] = {}
        for name in [name for name in old if name not in new and len(old[name]) == 1]:
            for other in came:
                self._helpers_renamed = {**renamed, name: other}
                if len(new[other]) == 1 and self._keeps(old[name][0], new[other][0]):
                    renamed[name] = other
                    came.remove(other)
                    break
        return renamed

    def _likeliest_successor(self, case: Case) -> Case | None:
        """Takes and returns the unpaired new test that has most of a lost test's lines, if there is one.

        So for a test that was both renamed and changed, the card shows a difference and not a deletion.
        """
        lines = set(self._old.text_of(case.unit).split("\n"))
        lost = {other.name for other in self._lost}
        shared = {
            at: len(lines.intersection(self._new.text_of(other.unit).split("\n")))
            for at, other in enumerate(self._spare)
            if other.name not in lost
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return self._spare.pop(best) if best is not None and shared[best] > len(lines) / 2 else None

    def _loss(self, case: Case, successor: Case | None) -> Change:
        before, after = self._old.text_of(case.unit), self._new.text_of(successor.unit) if successor else ""
        strays = [other for other in self._new.cases if other.is_replaced and other.name == case.name]
        bare = case.unit._replace(marks=())
        helper = next((unit for unit in self._uncollected() if self._keeps(bare, unit._replace(marks=()))), None)
        if strays:
            kind = "redefined"
        elif helper:
            kind, after = "uncollected", self._new.text_of(helper)
        elif successor is None:
            kind = "deleted"
        elif case.runs and not successor.runs:
            kind = "uncollected"
            before, after = (
                "\n".join(map(outline.text_of, [*one.surroundings.groups, one.unit]))
                for outline, one in ((self._old, case), (self._new, successor))
            )
        else:
            kind = "skipped" if len(re.findall(SKIPPING, after)) > len(re.findall(SKIPPING, before)) else "changed"
        return change_between(self._path, case.name, kind, before, after)

    def _uncollected(self) -> Iterator[Unit]:
        groups = {id(case.surroundings): case.surroundings for case in self._new.cases} | {0: self._new.top}
        return (unit for group in groups.values() for unit in group.members if unit.kind == "binding")

    def _changed_surroundings(self, cases: Sequence[Case], new: Surroundings) -> Iterator[Change]:
        old = cases[0].surroundings
        for before, after in self._unmatched(old.automatic, new.automatic):
            if before is None and after and self._concerns_only_new_names(after, old, new):
                continue
            yield self._automatic(before, after, cases)
        for name in self._rebound_names(old, new):
            if users := self._old.users_of(name, cases):
                yield self._rebound(name, old, new, users)

    def _unmatched(self, old: Sequence[Unit], new: Sequence[Unit]) -> Iterator[tuple[Unit | None, Unit | None]]:
        left, gone = list(new), []
        for unit in old:
            at = next((at for at, other in enumerate(left) if self._keeps(unit, other)), None)
            if at is not None:
                del left[at]
            elif not self._only_skips(unit):
                gone.append(unit)
        for unit in gone:
            at = next((at for at, other in enumerate(left) if (other.kind, other.name) == (unit.kind, unit.name)), None)
            yield unit, None if at is None else left.pop(at)
        yield from ((None, unit) for unit in left)

    def _only_skips(self, unit: Unit) -> bool:
        if unit.name == "//go:build":
            return True
        said = [text(mark) for mark in unit.marks] if unit.kind == "group" else [self._old.text_of(unit)[:80]]
        is_mark = (unit.kind == "group" and not unit.nodes) or unit.name in self._old.language.module_marks
        return is_mark and all(re.search(SKIPPING, part) for part in said)

    def _concerns_only_new_names(self, unit: Unit, old: Surroundings, new: Surroundings) -> bool:
        """Whether a statement only acts on a name that is new, as `cases.append(...)` does where `cases` is new."""
        if unit.kind != "statement" or not unit.nodes or re.search(SKIPPING, text(unit.last)):
            return False
        subject = next(leaf for leaf in descendants(unit.last) if not leaf.named_child_count)
        name, is_first = text(subject), subject.start_byte == unit.last.start_byte
        is_method = self._new.source[subject.end_byte : subject.end_byte + 1] in (b".", b"[")
        made = new.bindings.get(name, [])
        return is_first and is_method and name not in old.bindings and bool(made) and not any(u.value for u in made)

    def _rebound_names(self, old: Surroundings, new: Surroundings) -> Iterator[str]:
        for name in {**old.bindings, **new.bindings}:
            before = old.bindings.get(name, [])
            after = new.bindings.get(self._helpers_renamed.get(name, name), [])
            added = [unit for unit in after if not any(self._keeps(other, unit) for other in before)]
            is_lost = any(not any(self._keeps(unit, other) for other in after) for unit in before)
            # Of two that bind one name, the later wins.
            is_reordered = len(before) > 1 and after and before[-1].shadows and not self._keeps(before[-1], after[-1])
            if is_lost or is_reordered or any(unit.shadows for unit in added):
                yield name

    def _built_on(self, name: str) -> set[str]:
        names = self._old.built_on(name, self._old.top)
        # An import serves its own file alone.
        imported = {bound for bound, units in self._old.top.bindings.items() if all(unit.value for unit in units)}
        return names - imported

    def _automatic(self, old: Unit | None, new: Unit | None, cases: Sequence[Case]) -> Change:
        before, after = self._old.text_of(old) if old else "", self._new.text_of(new) if new else ""
        is_skip = len(re.findall(SKIPPING, after)) > len(re.findall(SKIPPING, before))
        unit = old or new
        assert unit
        kind = ("skipped" if is_skip else "changed") if unit.kind == "group" else "automatic"
        return change_between(self._path, unit.name, kind, before, after, [case.name for case in cases])

    def _rebound(self, name: str, old: Surroundings, new: Surroundings, users: Sequence[Case]) -> Change:
        before = "\n".join(map(self._old.text_of, old.bindings.get(name, ())))
        after = "\n".join(map(self._new.text_of, new.bindings.get(name, ())))
        return change_between(self._path, name.lstrip("."), "rebound", before, after, [case.name for case in users])
