"""The comparison of a set of changed files with what they were."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple

from geness.model.formats.text import unmarked
from geness.model.languages.language import Language, Unit, UnparsedError
from geness.model.languages.registry import can_share_code, language_of
from geness.model.runners.commands import picks_by_name
from geness.model.runners.settings import runner_settings, without_comments
from geness.model.testguard import lines
from geness.model.testguard.cases import Versions
from geness.model.testguard.changes import Change, Comparison, Rewrite
from geness.model.testguard.configuration import asks_no_less, is_only_reformatted
from geness.model.testguard.doctests import doctest_changes
from geness.model.testguard.moves import as_at_home, moves_in, runs_alike
from geness.model.testguard.outline import Outline
from geness.model.testguard.plain import in_plain_spelling
from geness.model.testguard.renames import Renames, renames_in
from geness.model.testguard.rewrites import rewrites_among
from geness.model.testguard.roles import (
    Role,
    first_role_of,
    has_cases,
    is_in_test_folder,
    is_loaded_unasked,
    may_hold_tests,
    role_of,
)
from geness.model.wording import phrase


class Edit(NamedTuple):
    """The old and the new content of a changed file. Each is None where there is no such file."""

    old: bytes | None
    new: bytes | None


class Before(NamedTuple):
    """The whole project as it was."""

    paths: Iterable[str]
    read: Callable[[str], bytes | None]


def compare(
    edits: Mapping[str, Edit],
    before: Before,
    scripts: Collection[str] = (),
    *,
    commands: str = "",
    first_rules: bool = False,
) -> Comparison:
    """Compares the tests in the changed files with what they were.

    `scripts` are the check scripts, and `commands` the checks'. `first_rules` guards only what release 0.1.0 did.
    """
    return _Comparing(before._replace(paths=list(before.paths)), scripts, commands, first_rules=first_rules).of(edits)


def steers_the_runner(path: str, edit: Edit, scripts: Collection[str]) -> bool:
    return len(set(_settings(path, edit, scripts))) > 1


def _settings(path: str, edit: Edit, scripts: Collection[str]) -> Iterator[str]:
    names = _script_names(path, scripts)
    return (runner_settings(path, lines.decoded(content or b""), names) for content in edit)


def _script_names(path: str, scripts: Collection[str]) -> list[str]:
    return [script.partition("::")[2] for script in scripts if script.startswith(f"{path}::")]


class _Comparing:
    def __init__(self, before: Before, scripts: Collection[str], commands: str, *, first_rules: bool) -> None:
        self._before, self._scripts, self._first_rules = before, scripts, first_rules
        self._commands, self._renames = commands, Renames()
        self._moves: dict[str, str] = {}
        self._edits: Mapping[str, Edit] = {}
        self._read_manifest = cache(before.read)
        self._unparsed: list[tuple[str, str]] = []
        self._renamed: list[tuple[str, str]] = []
        self._extended: list[str] = []
        self._rewrites: list[Change] = []
        self._outlines: dict[str, Outline | None] = {}

    def of(self, edits: Mapping[str, Edit]) -> Comparison:
        self._edits, self._renames = edits, renames_in(edits)
        self._moves = {} if self._first_rules else moves_in(edits, list(self._before.paths), lambda: self._steering)
        unmoved = sorted(self._unmoved(edits).items())
        changes = [self._placed(change) for path, edit in unmoved for change in self._changes(path, edit)]
        for place in {_package_of(change.path) for change in changes} - {None}:
            package = {path: edit for path, edit in edits.items() if _package_of(path) == place}
            if self._only_moved_within(package):
                changes = [change for change in changes if change.path not in package]
        if self._first_rules:
            changes = [change for change in changes if first_role_of(change.path) == role_of(change.path)]
        else:
            changes = [*self._less_rehoused(changes, edits), *doctest_changes(edits, self._runs_doctests_of)]
        extended = [self._moves.get(path, path) for path in self._extended]
        rewrites = {self._placed(change).key for change in self._rewrites}
        changes = [Rewrite(*change) if change.key in rewrites else change for change in changes]
        return Comparison(changes, self._unparsed, self._renamed, extended)

    def _placed(self, change: Change) -> Change:
        moved_to = self._moves.get(change.path)
        return change._replace(content=f"{change.content} {moved_to}") if moved_to else change

    def _less_rehoused(self, changes: list[Change], edits: Mapping[str, Edit]) -> Iterator[Change]:
        """Leaves out what concerns only tests that went whole to another file, as when one is split."""
        losers = {change.path for change in changes if change.kind == "deleted"}
        rehoused = {path: set(self._rehoused(path, edits)) for path in losers}
        for change in changes:
            names = rehoused.get(change.path, set())
            if not (change.kind == "deleted" and names.issuperset(change.reaches or [change.name])):
                yield change

    def _rehoused(self, path: str, edits: Mapping[str, Edit]) -> Iterator[str]:
        source, paths = _normal(edits[path].old), set(self._before.paths)
        old = self._outline(path, source) if language_of(path) and role_of(path) is Role.TESTS else None
        names = [case.unit.name.encode() for case in old.cases] if old else []
        now = {other for other in (*paths, *edits) if other not in edits or edits[other].new is not None}
        for other, edit in edits.items() if old else ():
            has_gained = any(name in (edit.new or b"") and name not in (edit.old or b"") for name in names)
            if not (old and has_gained and runs_alike(path, other, paths, now, self._steering)):
                continue
            with suppress(UnparsedError, RecursionError):
                new = Outline(old.language, as_at_home(path, other, source, _normal(edit.new)), inline=False)
                versions = Versions(other, old, new, self._renames)
                bent = {name for change in versions.changes() for name in change.reaches}
                # A twin that was there all along is not where the test went.
                there = self._outline(other, _normal(edit.old))
                natives = {case.name for case in there.cases} if there else set()
                kept = [(a.name, b.name) for a, b in versions.kept if a.name not in bent and b.name not in natives]
                self._renamed += kept
                yield from (name for name, _ in kept)

    def _unmoved(self, edits: Mapping[str, Edit]) -> dict[str, Edit]:
        """Returns the edits as if each moved file had been changed where it was."""
        unmoved = dict(edits)
        for old, new in self._moves.items():
            before = edits[old].old or b""
            unmoved[old] = Edit(before, as_at_home(old, new, before, edits[new].new or b""))
            unmoved.pop(new, None)
        return unmoved

    @cached_property
    def _steering(self) -> str:
        """All that says which files are collected: the checks' commands, their scripts, and the runners' settings."""
        said = [self._commands]
        for path in self._before.paths:
            if path in self._scripts or path.endswith("conftest.py") or role_of(path) is Role.SETTINGS:
                content = self._before.read(path)
                settings = next(_settings(path, Edit(content, None), self._scripts))
                said += re.findall(r"(?s)collect_ignore.*?\]", settings) if path.endswith("conftest.py") else [settings]
        return "\n".join(said)

    def _runs_doctests_of(self, path: str) -> bool:
        if path.endswith(".rs"):
            return "lib.doctest = false" not in self._steering
        if re.search(r"(?:^|/)test[^/]*\.txt$", path):
            return True
        asking = self._doctest_requests
        if path.endswith(".py"):
            return bool(re.search(r"doctest[-_]modules|-m doctest|DocTestSuite|testmod", asking))
        return "doctest" in asking and any(
            name in asking for name in (path.rpartition("/")[2], f"*.{path.rpartition('.')[2]}")
        )

    @cached_property
    def _doctest_requests(self) -> str:
        """The text that may ask for doctests: the settings, and the test files that run doctests themselves."""
        sources = (self._before.read(path) or b"" for path in self._old_tests if path.endswith(".py"))
        return "\n".join([self._steering, *(lines.decoded(source) for source in sources if b"doctest" in source)])

    def _only_moved_within(self, package: Mapping[str, Edit]) -> bool:
        language = language_of(min(package))
        assert language
        is_conditional = any(language.is_conditional(path, edit.new or b"") for path, edit in package.items())
        if len(package) < 2 or is_conditional or self._unparsed:
            return False
        joined = Edit(*(b"\n".join(edit[side] or b"" for edit in package.values()) for side in (0, 1)))
        others = Before([path for path in self._old_tests if path not in package], self._before.read)
        return not compare({min(package): joined}, others, first_rules=self._first_rules).changes

    @cached_property
    def _old_tests(self) -> list[str]:
        return [*filter(may_hold_tests, self._before.paths), *self._moves.values()]

    def _changes(self, path: str, edit: Edit) -> Iterator[Change]:
        role, whole = role_of(path), partial(_whole, path, edit)
        is_script = path in self._scripts and not (role is Role.TESTS and has_cases(path) and language_of(path))
        if is_script and edit.old is None:
            self._extended.append(path)
        elif is_script:
            if len({without_comments(lines.decoded(content or b"")) for content in edit}) > 1:
                yield whole("script")
        elif role is Role.SETTINGS:
            old, new = _settings(path, edit, self._scripts)
            # With no test to steer away from, a project may set its runner up.
            if old != new and (old or self._old_tests) and not self._steers_no_test_away(path):
                yield lines.change_between(path, "", "configuration", old, new)
        elif role is Role.DATA:
            old, new = (lines.decoded(content or b"") for content in edit)
            is_program = old.startswith("#!") and not re.search("golden|expected|snapshot", path)
            is_kept = lines.only_gained_snapshots(path, old, new) or (
                is_program and is_only_reformatted(path, old, new)
            )
            if edit.old is not None and (edit.new is None or not is_kept):
                yield (change := whole("snapshot"))
                is_extended = (
                    edit.new is not None and not path.endswith(lines.SNAPSHOTS) and lines.only_gained_lines(old, new)
                )
                self._rewrites += [change] if is_extended and not (is_program or self._first_rules) else []
        elif role is Role.TESTS and edit.old is None and is_loaded_unasked(path) and self._old_tests:
            yield whole("automatic")
        elif role in (Role.TESTS, Role.INLINE):
            yield from self._changed_code(path, edit, inline=role is Role.INLINE)

    def _steers_no_test_away(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        is_apart = folder and not any(test.startswith(f"{folder}/") for test in self._old_tests)
        is_named = folder in self._steering or any(script.startswith(path) for script in self._scripts)
        if name in ("package.json", "Cargo.toml") and is_apart and not is_named:
            return True

        def read(side: int, file: str) -> str | None:
            content = (
                self._edits[file][side]
                if file in self._edits
                else self._before.read(file)
                if file in self._before.paths
                else None
            )
            return None if content is None else lines.decoded(content)

        # A check may name a file that pytest would not have chosen.
        is_chosen = re.search(r"(?<!\S)(?:-c|--config-file)[ =]?\S*\.(?:ini|toml|cfg)", self._steering)
        scripts = _script_names(path, self._scripts)
        return not is_chosen and asks_no_less(path, partial(read, 0), partial(read, 1), scripts, self._old_tests)

    def _changed_code(self, path: str, edit: Edit, *, inline: bool) -> Iterator[Change]:
        language = language_of(path)
        try:
            if language:
                return iter(list(self._parsed(path, language, edit, inline=inline)))
        except (UnparsedError, RecursionError) as error:
            self._unparsed.append(
                (path, phrase("nests too deeply") if isinstance(error, RecursionError) else str(error))
            )
        old, new = (lines.decoded(content or b"") for content in edit)
        if inline and language:
            old, new = ("".join(content.partition(language.inline_marker)[1:]) for content in (old, new))
        self._extended += [path] if len(new) > len(old) else []
        if edit.old is None and language and language.steers_the_run(path) and self._old_tests:
            return iter([_whole(path, edit, "configuration")])
        if edit.old is None or lines.only_gained_lines(old, new):
            return iter(())
        return iter([lines.change_between(path, "", "deleted" if edit.new is None else "changed", old, new)])

    def _parsed(self, path: str, language: Language, edit: Edit, *, inline: bool) -> Iterator[Change]:
        language = language.under_first_rules if self._first_rules else language
        sources = list(map(_normal, edit))
        old = Outline(language, sources[0], inline=inline)
        new = Outline(language, sources[1], inline=inline, like=old)
        if edit.new is None and old.cases:
            yield _whole(path, edit, "deleted")._replace(reaches=[case.name for case in old.cases])
            return
        versions_of = partial(Versions, path, renames=self._renames, runs_all=lambda: not picks_by_name(self._steering))
        versions = versions_of(old, new)
        self._extended += [path] if versions.is_extended else []
        found = partial(self._differences, path, language, is_new=edit.old is None, inline=inline)
        changes = list(found(old, versions))
        if changes:
            with suppress(UnparsedError, RecursionError):
                before, after = in_plain_spelling(old, new)
                if len(before.cases) == len(old.cases) and (before, after) != (old, new):
                    remaining = list(found(before, versions_of(before, after)))
                    changes = _borne_out(changes, remaining, old, before)
        self._rewrites += () if self._first_rules else rewrites_among(changes, old, new, versions.kept)
        yield from changes
        if foci := [line for line in new.foci() if line not in old.foci()]:
            yield lines.change_between(path, "", "focused", "", "\n".join(foci))

    def _differences(
        self, path: str, language: Language, old: Outline, versions: Versions, *, is_new: bool, inline: bool
    ) -> Iterator[Change]:
        pairs = ((then.name, now.name) for then, now in versions.kept if then.name != now.name or path in self._moves)
        known = set(self._renamed)
        self._renamed += [pair for pair in pairs if pair not in known]
        own = list(versions.changes())
        yield from own
        is_support = not (old.cases or is_new) and (is_in_test_folder(path) or not has_cases(path))

        def reaches(unit: Unit) -> bool:
            if is_support and not inline:
                return True
            manifest = self._read_manifest(language.manifest) if language.manifest else None
            is_wide = language.reaches_neighbours(path, unit, manifest or b"")
            return is_wide and bool(self._neighbours(language, path, unit))

        told = {change.key for change in own}
        is_used = partial(self._is_used_elsewhere, language, path, is_support=is_support)
        yield from (change for change in versions.changes_for_others(is_used, reaches) if change.key not in told)

    def _neighbours(self, language: Language, path: str, unit: Unit | None = None) -> list[str]:
        """Returns the old test files that this one can act on."""
        others = (
            other
            for other in self._old_tests
            if other not in (path, self._moves.get(path)) and can_share_code(path, other)
        )
        return [other for other in others if language.can_reach(path, unit, other)]

    def _is_used_elsewhere(
        self, language: Language, path: str, name: str, was_bound: bool, *, is_support: bool
    ) -> bool:
        shares_names = language.shares_names(path)
        if not (shares_names or was_bound) or role_of(path) is Role.INLINE:
            return False
        word = name.lstrip(".")
        module = path.rpartition("/")[2].partition(".")[0].encode()
        for other in self._neighbours(language, path):
            source = self._before.read(next((old for old, new in self._moves.items() if new == other), other)) or b""
            if word.encode() not in source or not (shares_names or is_support or module in source):
                continue
            outline = self._outline(other, source)
            spellings = {name} if shares_names else {word, f".{word}"}
            if outline is None:
                return True
            # A file's own definition comes before a shared one.
            has_its_own = shares_names and name in outline.top.bindings
            if not has_its_own and any(outline.is_used_between(said, 0, len(source)) for said in spellings):
                return True
        return False

    def _outline(self, path: str, source: bytes) -> Outline | None:
        if path not in self._outlines:
            language = language_of(path)
            assert language
            try:
                self._outlines[path] = Outline(language, source, inline=False)
            except UnparsedError:
                self._outlines[path] = None
        return self._outlines[path]


def _borne_out(changes: list[Change], remaining: list[Change], old: Outline, plain: Outline) -> list[Change]:
    """Returns the changes to those tests that also differ in the plain spelling, where `remaining` were found."""
    names = {case.name for case in old.cases} & {case.name for case in plain.cases}

    def reached(change: Change) -> set[str]:
        # The empty name stands for all that the two cannot both name, such as tests in other files.
        return {name if name in names else "" for name in change.reaches or [change.name]}

    still = {name for change in remaining for name in reached(change)}
    return [change for change in changes if reached(change) & still]


def _normal(content: bytes | None) -> bytes:
    return unmarked(content or b"").replace(b"\r\n", b"\n")


def _package_of(path: str) -> str | None:
    language = language_of(path)
    return language.package_of(path) if language else None


def _whole(path: str, edit: Edit, kind: str) -> Change:
    return lines.change_between(path, "", kind, *(lines.decoded(content or b"") for content in edit))
