"""Makes the hollow code of a whole task."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Node

from geness.model.checks.proving import Weakness
from geness.model.hollow.items import Item, Reader
from geness.model.hollow.merge import Changes, Key, Merge, Style, keyed, within_of
from geness.model.languages.language import Language, UnparsedError, text
from geness.model.languages.registry import language_of
from geness.model.testguard.roles import is_code

_READERS = {"python": "PythonReader", "javascript": "JavaScriptReader", "go": "GoReader", "rust": "RustReader"}
_DATA = r"\.(?:txt|md|rst|json\w?|toml|ya?ml|[ct]sv|ini|cfg|conf|env|lock|xml|html|css|svg)$"
_DOCTEST = rb">>> |//[/!] ```"
# New names may need new dependencies.
_MANIFESTS = r"(?:^|/)(?:go\.(?:mod|sum|work)|Cargo\.(?:toml|lock)|package\.json|tsconfig[\w.]*\.json)$"


class Hollow(NamedTuple):
    # What to put in place of today's files. One that is not named is to be the baseline's.
    files: dict[str, bytes | None]
    changes: Changes


class _Parsed(NamedTuple):
    reader: Reader
    old: Node | None
    new: Node | None
    old_items: dict[Key, Item]
    new_items: dict[Key, Item]


class HollowCode:
    """The hollow code of one task, in each version that a proof may try.

    `versions` has each file of the work that is not only tests, as it was and as it is.
    """

    def __init__(self, versions: Mapping[str, tuple[bytes | None, bytes | None]]) -> None:
        self._versions = versions
        self._parsed: dict[str, _Parsed] = {}
        # The source files that Geness cannot make hollow.
        self.unread = [path for path in versions if is_code(path) and not language_of(path)]
        for path, both in versions.items():
            try:
                if language := language_of(path):
                    self._parsed[path] = _parse(language, *both)
            except UnparsedError:
                self.unread.append(path)

    @cached_property
    def changes(self) -> Changes:
        return self.version().changes

    @cached_property
    def has_new_tests(self) -> bool:
        """Whether its source files may have tests that the old code lacks: doctests, or a new file's inline ones."""
        return any(
            len(re.findall(_DOCTEST, new or b"")) > len(re.findall(_DOCTEST, old or b""))
            or (old is None and b"#[test]" in (new or b""))
            for path, (old, new) in self._versions.items()
            if path in self._parsed
        )

    def weakness(self, *, has_tests: bool, is_wrong_result: bool) -> Weakness | None:
        """Returns why a failure on this code is only the weaker proof, if it is."""
        if any(map(language_of, self.unread)):
            return Weakness.UNPARSED
        if self.unread and not (self._parsed and has_tests):
            return Weakness.OTHER_LANGUAGE
        if not (has_tests or self._parsed or all(re.search(_DATA, path) for path in self._versions)):
            return Weakness.NO_TESTS
        return None if is_wrong_result else Weakness.UNBUILT

    def version(
        self, *, emptied: bool = False, silenced: bool = False, blanks_values: bool = False, returns_other: bool = False
    ) -> Hollow:
        """Returns the files of one version of the hollow code, and what making them changed.

        `emptied` asks for `Style.EMPTIED`. With `silenced`, linters and type checkers leave the files alone.
        """
        changes, style = Changes(), Style.EMPTIED if emptied else Style.HOLLOW
        files = {path: new for path, (_, new) in self._versions.items() if re.search(_MANIFESTS, path)}
        every = self._parsed.values()
        moved = {key: item for file in every for key, item in file.old_items.items() if key not in file.new_items}
        for path, file in self._parsed.items():
            reader, before = file.reader, changes.emptyings
            neighbours = self._neighbours(path)
            if file.new is None and style is Style.HOLLOW and not neighbours & file.old_items.keys():
                continue
            if file.new is None:
                files[path] = None
                continue
            merge = Merge(reader, changes, style, moved, neighbours, self._new_functions, blanks_values, returns_other)
            hollow = reader.finished(merge.file(file.old, file.new), [text(file.old), text(file.new)])
            first = re.match(r"(?:#!/.*\n)?", hollow)
            at = first.end() if first else 0
            files[path] = (hollow[:at] + reader.silencer * silenced + hollow[at:]).encode()
            if file.old is None and changes.emptyings > before:
                changes.emptied.add(re.findall(r"[^/.]+", re.sub(r"/(?:__init__|index|mod)\.\w+$", ".x", path))[-2])
        return Hollow(files, changes)

    def _neighbours(self, path: str) -> set[Key]:
        """Returns the items that have come to another file of the same namespace."""
        reader = self._parsed[path].reader
        return {
            key
            for other, file in self._parsed.items()
            if other != path and file.reader.namespace(other) == reader.namespace(path)
            for key, item in file.new_items.items()
            if item.name and key not in file.old_items
        }

    @cached_property
    def _new_functions(self) -> set[str]:
        every = self._parsed.values()
        known = {item.name for file in every for item in file.old_items.values()}
        return {item.name for file in every for item in file.new_items.values() if item.kind == "function"} - known


def _parse(language: Language, *versions: bytes | None) -> _Parsed:
    module = type(language).__module__.rpartition(".")[2]
    reader: Reader = getattr(import_module(f"{__package__}.{module}"), _READERS[module])(language)
    old, new = (None if source is None else language.parse(source).root_node for source in versions)
    return _Parsed(reader, old, new, dict(_all_in(reader, "", old)), dict(_all_in(reader, "", new)))


def _all_in(reader: Reader, within: str, body: Node | None) -> Iterator[tuple[Key, Item]]:
    for key, item in keyed(within, reader.listed_in(body) if body else []).items():
        yield key, item
        for at, inner in enumerate(item.bodies):
            yield from _all_in(reader, within_of(key, at), inner)
