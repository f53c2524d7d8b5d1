"""The comparison of a set of changed files with what they were."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from importlib import import_module
from posixpath import dirname
from typing import NamedTuple

from geness.model.testguard import lines
from geness.model.testguard.cases import Versions
from geness.model.testguard.changes import Change, Comparison
from geness.model.testguard.language import Language, Unit
from geness.model.testguard.outline import Outline, UnparsedError
from geness.model.testguard.roles import Role, has_cases, is_in_test_folder, role_of
from geness.model.testguard.settings import runner_settings, without_comments

_LANGUAGES = {
    "py": ("python", "PYTHON"),
    "go": ("go", "GO"),
    "rs": ("rust", "RUST"),
    **dict.fromkeys(("js", "cjs", "mjs", "jsx"), ("javascript", "JAVASCRIPT")),
    **dict.fromkeys(("ts", "cts", "mts"), ("javascript", "TYPESCRIPT")),
    "tsx": ("javascript", "TSX"),
}
_CONDITIONAL = (
    r"(?:^|/)[_.]|_(?:windows|darwin|linux|\w*bsd|plan9|solaris|aix|ios|android|js|wasm|arm\w*|amd64|386)_test\.go"
)


class Edit(NamedTuple):
    """None where there is no such file."""

    old: bytes | None
    new: bytes | None


class Before(NamedTuple):
    """The whole project as it was."""

    paths: Iterable[str]
    read: Callable[[str], bytes | None]


def language_of(path: str) -> Language | None:
    module, name = _LANGUAGES.get(path.rpartition(".")[2], ("", ""))
    found: Language | None = getattr(import_module(f"{__package__}.{module}"), name) if module else None
    return found


def compare(edits: Mapping[str, Edit], before: Before, scripts: Collection[str] = ()) -> Comparison:
    """`scripts` are the check scripts."""
    return _Comparing(before, scripts).of(edits)


def steers_the_runner(path: str, edit: Edit, scripts: Collection[str]) -> bool:
    return len(set(_settings(path, edit, scripts))) > 1


def _settings(path: str, edit: Edit, scripts: Collection[str]) -> Iterator[str]:
    names = [script.partition("::")[2] for script in scripts if script.startswith(f"{path}::")]
    return (runner_settings(path, lines.decoded(content or b""), names) for content in edit)


class _Comparing:
    def __init__(self, before: Before, scripts: Collection[str]) -> None:
        self._before, self._scripts = before, scripts
        self._unparsed: list[tuple[str, str]] = []
        self._renamed: list[tuple[str, str]] = []
        self._extended: list[str] = []
        self._outlines: dict[str, Outline | None] = {}

    def of(self, edits: Mapping[str, Edit]) -> Comparison:
        changes = [change for path, edit in sorted(edits.items()) for change in self._changes(path, edit)]
        for folder in {dirname(change.path) for change in changes if change.path.endswith("_test.go")}:
            package = {
                path: edit for path, edit in edits.items() if dirname(path) == folder and path.endswith("_test.go")
            }
            if self._only_moved_within(package):
                changes = [change for change in changes if change.path not in package]
        return Comparison(changes, self._unparsed, self._renamed, self._extended)

    def _only_moved_within(self, package: Mapping[str, Edit]) -> bool:
        """Go runs a package's files as one, unless a file's name or a build line leaves it out."""
        joined = Edit(*(b"\n".join(edit[side] or b"" for edit in package.values()) for side in (0, 1)))
        is_conditional = re.search(rb"//(?:go:| \+)build ", joined.new or b"") or any(
            re.search(_CONDITIONAL, path) for path in package
        )
        if len(package) < 2 or is_conditional or self._unparsed:
            return False
        others = Before([path for path in self._old_tests if path not in package], self._before.read)
        return not compare({min(package): joined}, others).changes

    @cached_property
    def _old_tests(self) -> list[str]:
        likely = (path for path in self._before.paths if re.search(r"(?i)test|spec|e2e|\.rs$", path))
        return [path for path in likely if role_of(path) in (Role.TESTS, Role.INLINE)]

    @cached_property
    def _package(self) -> bytes:
        return self._before.read("package.json") or b""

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
            if old != new and (old or self._old_tests):
                yield lines.change_between(path, "", "configuration", old, new)
        elif role is Role.DATA:
            old, new = (lines.decoded(content or b"") for content in edit)
            if edit.old is not None and (edit.new is None or not lines.only_gained_snapshots(path, old, new)):
                yield whole("snapshot")
        elif role is Role.TESTS and edit.old is None and path.startswith("__mocks__/") and self._old_tests:
            yield whole("automatic")
        elif role in (Role.TESTS, Role.INLINE):
            yield from self._changed_code(path, edit, inline=role is Role.INLINE)

    def _changed_code(self, path: str, edit: Edit, *, inline: bool) -> Iterator[Change]:
        language = language_of(path)
        try:
            if language:
                return iter(list(self._parsed(path, language, edit, inline=inline)))
        except (UnparsedError, RecursionError) as error:
            self._unparsed.append((path, "nests too deeply" if isinstance(error, RecursionError) else str(error)))
        old, new = (lines.decoded(content or b"") for content in edit)
        if inline:
            old, new = ("".join(content.partition("#[cfg(test)]")[1:]) for content in (old, new))
        self._extended += [path] if len(new) > len(old) else []
        if edit.old is None and path.endswith("conftest.py") and self._old_tests:
            return iter([_whole(path, edit, "configuration")])
        if edit.old is None or lines.only_gained_lines(old, new):
            return iter(())
        return iter([lines.change_between(path, "", "deleted" if edit.new is None else "changed", old, new)])

    def _parsed(self, path: str, language: Language, edit: Edit, *, inline: bool) -> Iterator[Change]:
        sources = [(content or b"").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") for content in edit]
        old = Outline(language, sources[0], inline=inline)
        new = Outline(language, sources[1], inline=inline, like=old)
        if edit.new is None and old.cases:
            yield _whole(path, edit, "deleted")._replace(reaches=[case.name for case in old.cases])
            return
        versions = Versions(path, old, new)
        self._renamed += [(then.name, now.name) for then, now in versions.kept if then.name != now.name]
        self._extended += [path] if versions.is_extended else []
        own = list(versions.changes())
        yield from own
        if foci := [line for line in new.foci() if line not in old.foci()]:
            yield lines.change_between(path, "", "focused", "", "\n".join(foci))
        is_support = not old.cases and edit.old is not None and (is_in_test_folder(path) or not has_cases(path))

        def reaches(unit: Unit) -> bool:
            if is_support and not inline:
                return True
            return language.reaches_neighbours(path, unit, self._package) and bool(self._neighbours(path, unit))

        told = {change.key for change in own}
        is_used = partial(self._is_used_elsewhere, path, is_support=is_support)
        yield from (change for change in versions.changes_for_others(is_used, reaches) if change.key not in told)

    def _neighbours(self, path: str, unit: Unit | None = None) -> list[str]:
        """The old test files in the same language that this one can act on."""
        folder, language = dirname(path), _LANGUAGES[path.rpartition(".")[2]][0]
        others = [
            other
            for other in self._old_tests
            if other != path and _LANGUAGES.get(other.rpartition(".")[2], ("",))[0] == language
        ]
        if language == "go":
            return [other for other in others if dirname(other) == folder]
        # A conftest's fixtures serve its own folder, and all else in it the whole run.
        is_fixture = path.endswith("conftest.py") and (unit is None or bool(unit.marks and "pytest_" not in unit.name))
        return [other for other in others if not (is_fixture and folder) or other.startswith(f"{folder}/")]

    def _is_used_elsewhere(self, path: str, name: str, was_bound: bool, *, is_support: bool) -> bool:
        shares_names = path.endswith(("conftest.py", "_test.go"))
        if not (shares_names or was_bound) or role_of(path) is Role.INLINE:
            return False
        word = name.lstrip(".")
        module = path.rpartition("/")[2].partition(".")[0].encode()
        for other in self._neighbours(path):
            source = self._before.read(other) or b""
            if word.encode() not in source or not (shares_names or is_support or module in source):
                continue
            outline = self._outline(other, source)
            spellings = {name} if shares_names else {word, f".{word}"}
            if outline is None:
                return True
            # Under a conftest, a file's own definition comes first.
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


def _whole(path: str, edit: Edit, kind: str) -> Change:
    return lines.change_between(path, "", kind, *(lines.decoded(content or b"") for content in edit))
