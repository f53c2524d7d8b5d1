"""A parsed test file: its tests, what surrounds each, and the names that they use."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node, Tree

from geness.model.languages.language import Language, Unit
from geness.model.testguard.variables import is_in_a_path


class Surroundings:
    """What reaches the tests of one group: its own members, and those of the groups around it."""

    def __init__(self, members: Sequence[Unit], group: Unit | None = None, outer: "Surroundings | None" = None) -> None:
        self.groups: list[Unit] = [*outer.groups, group] if outer and group else []
        self.members = members
        self._outer = outer

    @cached_property
    def automatic(self) -> list[Unit]:
        own = [unit for unit in self.members if unit.kind in ("hook", "statement")]
        heads = [group for group in self.groups[-1:] if group.nodes or group.marks]
        return [*(self._outer.automatic if self._outer else ()), *heads, *own]

    @cached_property
    def bindings(self) -> dict[str, list[Unit]]:
        own: dict[str, list[Unit]] = {}
        for unit in self.members:
            for name in unit.binds:
                own.setdefault(name, []).append(unit)
        return (self._outer.bindings if self._outer else {}) | own


class Case(NamedTuple):
    name: str
    unit: Unit
    surroundings: Surroundings
    runs: bool
    is_replaced: bool


class Outline:
    def __init__(self, language: Language, source: bytes, *, inline: bool, like: "Outline | None" = None) -> None:
        """Parses a test file. `like` is another version of it, from whose tree this one is parsed faster."""
        self.language, self.source, self._is_inline = language, source, inline
        self.tree = language.parse(source, like._tree_for if like else None)
        self.top = Surroundings(language.units(self.tree.root_node, inline=inline))
        self.cases = list(self._cases(self.top))

    def with_source(self, source: bytes) -> "Outline":
        return self if source == self.source else Outline(self.language, source, inline=self._is_inline, like=self)

    def text_of(self, unit: Unit) -> str:
        """Returns a unit's source text. For a group, that is only its head."""
        start, end = unit.first.start_byte, unit.members[0].first.start_byte if unit.members else unit.last.end_byte
        line = self.source.rfind(b"\n", 0, start) + 1
        return self.source[start if self.source[line:start].strip() else line : max(end, start)].decode().rstrip()

    def bytes_of(self, unit: Unit) -> bytes:
        return self.source[unit.first.start_byte : unit.last.end_byte]

    def users_of(self, name: str, cases: Sequence[Case]) -> list[Case]:
        """Returns the cases that use the name, or something that does. They must all share their surroundings."""
        surroundings = cases[0].surroundings
        names = self.built_on(name, surroundings)
        if any(self.uses(unit, names) for unit in surroundings.automatic):
            return list(cases)
        return [case for case in cases if self.uses(case.unit, names)]

    def built_on(self, name: str, surroundings: Surroundings) -> set[str]:
        """Returns the name, and the names whose definitions use it, directly or not."""
        names, waiting = {name}, [name]
        while waiting:
            used = waiting.pop()
            for bound, units in surroundings.bindings.items():
                if bound not in names and any(not unit.value and self.uses(unit, [used]) for unit in units):
                    names.add(bound)
                    waiting.append(bound)
        return names

    def uses(self, unit: Unit, names: Collection[str]) -> bool:
        start, end = unit.first.start_byte, unit.members[0].first.start_byte if unit.members else unit.last.end_byte
        return any(self.is_used_between(name, start, end) for name in names)

    def is_used_between(self, name: str, start: int, end: int) -> bool:
        word = name.lstrip(".").encode()
        if self.source.find(word, start, end) < 0:
            return False
        for found in re.compile(rb"(?<![\w$])" + re.escape(word) + rb"(?![\w$])").finditer(self.source, start, end):
            node = self.tree.root_node.descendant_for_byte_range(*found.span())
            if (
                node
                and self.language.name_used(node) == name
                and not (is_in_a_path(node) or self._is_local(node, name))
            ):
                return True
        return False

    def foci(self) -> list[str]:
        """Returns the lines that have a focus, such as `it.only`."""
        lines = []
        for found in re.finditer(self.language.focus.encode(), self.source) if self.language.focus else ():
            node = self.tree.root_node.descendant_for_byte_range(found.start(), found.start() + 1)
            if node and node.type.endswith("identifier"):
                start = self.source.rfind(b"\n", 0, found.start()) + 1
                lines.append(self.source[start:].partition(b"\n")[0].decode().strip())
        return lines

    def _is_local(self, node: Node, name: str) -> bool:
        """Whether a function around the node declares the name.

        A group's function does not count, since its names are bound by its members.
        """
        language, scope = self.language, node.parent
        while scope and name[0] != "." and scope.start_byte not in self._group_functions:
            if scope.type in language.functions:
                body = [part for part in scope.named_children if part != scope.child_by_field_name("name")]
                if any(name in language.bound_in(part, language.declarations) for part in body):
                    return True
            scope = scope.parent
        return False

    @cached_property
    def _group_functions(self) -> set[int]:
        members = (case.surroundings.groups for case in self.cases)
        bodies = (group.members[0].first.parent for groups in members for group in groups)
        return {body.parent.start_byte for body in bodies if body and body.parent}

    def _cases(self, surroundings: Surroundings, *, runs: bool = True, is_replaced: bool = False) -> Iterator[Case]:
        members = surroundings.members
        latest = {name: at for at, unit in enumerate(members) for name in (unit.name, *unit.binds)}
        for at, unit in enumerate(members):
            replaced = is_replaced or (self.language.redefines and unit.name.isidentifier() and latest[unit.name] != at)
            if unit.kind == "test":
                name = "::".join([*(group.name for group in surroundings.groups), unit.name])
                yield Case(name, unit, surroundings, runs and unit.is_collected and not replaced, replaced)
            elif unit.kind == "group":
                inner = Surroundings(unit.members, unit, surroundings)
                yield from self._cases(inner, runs=runs and unit.is_collected, is_replaced=replaced)

    def _tree_for(self, source: bytes) -> Tree:
        """Returns a copy of this tree to parse `source` from.

        All between the two versions' common start and common end is marked as changed.
        """
        start = _common(self.source, source)
        end = _common(self.source[start:][::-1], source[start:][::-1])
        places = ((source, start), (self.source, len(self.source) - end), (source, len(source) - end))
        points = [(text.count(b"\n", 0, at), at - text.rfind(b"\n", 0, at) - 1) for text, at in places]
        tree = self.tree.copy()
        tree.edit(places[0][1], places[1][1], places[2][1], *points)
        return tree


def _common(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[:middle] == other[:middle] else (low, middle - 1)
    return low
