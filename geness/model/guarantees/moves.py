"""Finds where a task's tests went, and which tests it added, from both versions of its changed test files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import basename

from geness.model.checks.keeping import Move
from geness.model.checks.own_tests import Versions
from geness.model.formats.text import unmarked
from geness.model.languages.language import UnparsedError
from geness.model.languages.registry import can_share_code, language_of
from geness.model.testguard.changes import Change
from geness.model.testguard.outline import Outline
from geness.model.testguard.roles import Role, role_of

_MOST_ADDED = 50


class TestMoves:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._names = {path: _test_names(path, both) for path, both in versions.items()}
        self._gained = {path: [name for name in new if name not in old] for path, (old, new) in self._names.items()}

    def added(self, moves: Sequence[Move]) -> dict[str, tuple[str, ...]]:
        """Returns the new tests of each file. A file with very many has none, since it stands for them."""
        arrived = {new for _, new in moves}
        found = {
            path: tuple(name for name in names if f"{path}::{name}" not in arrived)
            for path, names in self._gained.items()
            if path not in arrived or self._versions[path][0] is not None
        }
        return {path: names for path, names in found.items() if 0 < len(names) <= _MOST_ADDED}

    def moves(self, renamed: Sequence[Sequence[str]], agreed: Sequence[Change]) -> list[Move]:
        """Returns where each test or test file that is gone went.

        `renamed` has the renames that the test comparison followed, and `agreed` its changes that the user agreed to.
        """
        new_names = {old: new for old, new in renamed if old != new}
        return [move for path in self._versions for move in self._from(path, new_names, agreed)]

    def _from(self, path: str, new_names: Mapping[str, str], agreed: Sequence[Change]) -> Iterator[Move]:
        (old, new), is_gone = self._names[path], self._versions[path][1] is None
        lost = [name for name in old if name not in new]
        if not (lost or is_gone):
            return
        is_agreed = any(change.path == path for change in agreed)
        homes = sorted(self._gained, key=lambda other: (other != path, -len(set(lost) & set(self._gained[other]))))
        homes = [other for other in homes if other == path or can_share_code(path, other)]
        went = {name: self._found([new_names.get(name, name), name], homes) for name in lost}
        files = list(dict.fromkeys(found[0] for found in went.values() if found)) if old else self._twins(path)
        if is_gone:
            yield from ((path, file) for file in files or [""] * is_agreed)
            if not files or all(found == (files[0], name) for name, found in went.items()):
                return
        places = {name: "::".join(found or ()) for name, found in went.items() if found or is_agreed}
        yield from ((f"{path}::{name}", place) for name, place in places.items())
        yield from _of_groups(path, places, new)

    def _found(self, names: Sequence[str], homes: Sequence[str]) -> tuple[str, str] | None:
        """Returns the file and the name of a new test that has one of the names, or else their last part."""
        exact = ((path, name) for name in names for path in homes if name in self._gained[path])
        leaves = {name.rpartition("::")[2] for name in names}
        alike = ((path, name) for path in homes for name in self._gained[path] if name.rpartition("::")[2] in leaves)
        return next(exact, None) or next(alike, None)

    def _twins(self, path: str) -> list[str]:
        """For a file whose tests cannot be listed, returns a new file with its content or else its name, if any."""
        came = {other: new for other, (old, new) in self._versions.items() if old is None and new is not None}
        same = [other for other, content in came.items() if content == self._versions[path][0]]
        return (same or [other for other in came if basename(other) == basename(path)])[:1]


def _of_groups(path: str, places: Mapping[str, str], remaining: Collection[str]) -> Iterator[Move]:
    """Yields the moves of each class or group that has gone with its tests, since a command may name one."""
    groups = dict.fromkeys(name.rpartition("::")[0] for name in places if "::" in name)
    for group in (group for group in groups if not any(name.startswith(f"{group}::") for name in remaining)):
        inner = [place for name, place in places.items() if name.startswith(f"{group}::")]
        outer = (place.rpartition("::")[0] if place.count("::") > 1 else place for place in inner if place)
        yield from ((f"{path}::{group}", place) for place in dict.fromkeys(outer) or {"": None})


def _test_names(path: str, sources: Sequence[bytes | None]) -> list[dict[str, None]]:
    """Returns the names of the tests in each version of a file.

    If one version cannot be read, both have none, so that no test seems to be gone.
    """
    language, role = language_of(path), role_of(path)
    with suppress(UnparsedError, RecursionError):
        if language and role in (Role.TESTS, Role.INLINE):
            outlines = (Outline(language, unmarked(source or b""), inline=role is Role.INLINE) for source in sources)
            return [dict.fromkeys(case.name for case in outline.cases) for outline in outlines]
    return [{}, {}]
