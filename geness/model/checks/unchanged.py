"""Whether a test is as it was, in a file that has changed."""

import re
from collections.abc import Iterator, Sequence

from geness.model.languages.language import Language, Unit, UnparsedError, descendants, text
from geness.model.languages.registry import language_of
from geness.model.testguard.changes import Change
from geness.model.testguard.roles import Role, role_of


def is_as_it_was(path: str, name: str, old: bytes | None, new: bytes | None, changes: Sequence[Change]) -> bool:
    """Whether the named test is unchanged between two versions of its file.

    `changes` come from the test comparison. That sees what reaches a test from outside it, but lets an assertion be
    added, so the test's own tokens are compared too.
    """
    if old is None or new is None or not name:
        return False
    language = language_of(path)
    if language is None:
        remaining = iter(new.splitlines())
        return all(line in remaining for line in old.splitlines())
    try:
        then, now = (_tests(language, source, inline=role_of(path) is Role.INLINE) for source in (old, new))
    except (UnparsedError, RecursionError):
        return False
    # A name that is made as the tests run could be any test's.
    own = [title for title in then if _is_part_of(title, name)] or list(then)
    touched = (other for change in changes if change.path == path for other in change.reaches or [change.name])
    is_touched = any(not other or other.rpartition("::")[2] in own for other in touched)
    return not is_touched and all(then[title] == now.get(title, [])[: len(then[title])] for title in own)


def _is_part_of(title: str, name: str) -> bool:
    return bool(re.search(rf"(?:^|::){re.escape(title)}(?:$|::|/|\[)", name))


def _tests(language: Language, source: bytes, *, inline: bool) -> dict[str, list[list[str]]]:
    """Returns the tokens of each test, by title. Several tests may share a title."""
    found: dict[str, list[list[str]]] = {}
    for unit in _flattened(language.units(language.parse(source).root_node, inline=inline)):
        nodes = (inner for node in (*unit.marks, *unit.nodes) for inner in descendants(node))
        leaves = (leaf for node in nodes for leaf in node.children or [node] if not leaf.children)
        found.setdefault(unit.name, []).append([text(leaf) for leaf in leaves if leaf.type not in language.noise])
    return found


def _flattened(units: Sequence[Unit]) -> Iterator[Unit]:
    for unit in units:
        yield from [unit] if unit.kind == "test" else _flattened(unit.members)
