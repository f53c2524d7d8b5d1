"""Rewrites the changed parts of two versions of a file in one plain spelling, so that style is no difference.

The result is only compared. It is never run or shown.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Unit, descendants, field, is_inert, text
from geness.model.testguard.helpers import in_place
from geness.model.testguard.outline import Outline, Surroundings
from geness.model.testguard.variables import Variable, is_in_a_path, is_only_read, mentions_of, setters_of, variable_of

_MOST_ROUNDS = 10
_READS_OUTPUT = r"(?i)capsys|capfd|captur|stdout|stderr|getvalue|spyOn|\bconsole(?!\.log\()"
_PRINTS = r"(?:print|console\.log|fmt\.Print(?:f|ln)?|e?println!)\("


class _Rewrite(NamedTuple):
    start: int
    end: int
    said: str


def in_plain_spelling(old: Outline, new: Outline) -> tuple[Outline, Outline]:
    """Returns both versions with their changed parts in the plain spelling.

    Raises `UnparsedError` where a rewrite leaves code that cannot be read.
    """
    for _ in range(_MOST_ROUNDS):
        sources = _Version(old, new).rewritten(), _Version(new, old).rewritten()
        if sources == (old.source, new.source):
            break
        old, new = old.with_source(sources[0]), new.with_source(sources[1])
    return old, new


def _leaves(surroundings: Surroundings) -> Iterator[tuple[Unit, Surroundings]]:
    for unit in surroundings.members:
        if unit.kind == "group":
            yield from _leaves(Surroundings(unit.members, unit, surroundings))
        elif unit.nodes:
            yield unit, surroundings


def _put(node: Node, said: str) -> _Rewrite:
    return _Rewrite(node.start_byte, node.end_byte, said)


class _Version:
    def __init__(self, outline: Outline, other: Outline) -> None:
        self._outline, self._other, self._language = outline, other, outline.language
        self._root, self._source = outline.tree.root_node, outline.source.decode()
        self._setters: dict[str, list[Node]] = {}
        self._imports: dict[str, str] = {}

    def rewritten(self) -> bytes:
        """Returns the source after one round, in which no rewrite lies inside another."""
        untouched = {self._other.bytes_of(unit) for unit, _ in _leaves(self._other.top)}
        rewrites = {
            rewrite
            for unit, surroundings in _leaves(self._outline.top)
            if self._outline.bytes_of(unit) not in untouched
            for rewrite in self._rewrites(unit, surroundings.bindings)
        }
        source, done = self._outline.source, 0
        pieces = []
        for rewrite in sorted(rewrites, key=lambda rewrite: (rewrite.start, -rewrite.end, rewrite.said)):
            if rewrite.start >= done:
                pieces += [source[done : rewrite.start], rewrite.said.encode()]
                done = rewrite.end
        imports = "".join(f"\n{self._language.importing.format(*pair)}\n" for pair in self._imports.items())
        return b"".join([*pieces, source[done:], imports.encode()])

    def _rewrites(self, unit: Unit, bindings: Mapping[str, Sequence[Unit]]) -> Iterator[_Rewrite]:
        language = self._language
        for node in descendants(unit.last):
            if node.type == "identifier" and (bound := bindings.get(text(node))):
                yield from self._resolved(node, bound[0], unit)
            elif node.type in language.blocks and (function := self._function_of(node, unit)):
                for statement in node.named_children:
                    yield from self._local(statement, function, unit)
            if (said := language.plainer(node, self._source)) is not None and said != text(node):
                yield _put(node, said)

    def _resolved(self, use: Node, bound: Unit, unit: Unit) -> Iterator[_Rewrite]:
        """Puts what a name from outside the unit stands for in its place."""
        language, name = self._language, text(use)
        if language.name_used(use) != name or not is_only_read(language, use) or len(self._setters_of(name)) != 1:
            return
        if bound.value:
            yield from self._qualified(use, bound.value)
        elif (constant := variable_of(language, bound.last)) and constant.is_scalar:
            yield _put(use, text(constant.value))
        elif bound.kind == "binding" and not bound.marks and bound is not unit and self._is_only_here(name):
            call, helper = use.parent, field(bound.last, "value") or bound.last
            is_called = call and use == field(call, "function") and self._function_of(call, unit)
            if call and is_called and (found := in_place(language, helper, call, unit.last)):
                yield _put(*found)

    def _qualified(self, use: Node, value: str) -> Iterator[_Rewrite]:
        """Spells an imported name through its module, if the other version does."""
        name, mine = text(use), self._outline.top.bindings
        # A patch of the module would reach one spelling and not the other.
        if not self._language.importing or name in self._patched or name in self._other.top.bindings:
            return
        for module, (theirs, *_) in self._other.top.bindings.items():
            member = value.removeprefix(theirs.value)
            is_same = [unit.value for unit in mine.get(module, ())] == [theirs.value]
            is_free = len(self._setters_of(module)) == 1 if is_same else not any(self._reads_of(module))
            if theirs.value and member != value and re.fullmatch(r"(?:\.\w+)+", member) and is_free:
                self._imports |= {} if is_same else {module: theirs.value}
                yield _put(use, module + member)
                return

    @cached_property
    def _patched(self) -> set[str]:
        return set(re.findall(r"\w+", " ".join(re.findall(r"(?:patch|setattr|spyOn|stub)\b([^)]*)", self._source))))

    def _local(self, statement: Node, function: Node, unit: Unit) -> Iterator[_Rewrite]:
        language = self._language
        if variable := variable_of(language, statement):
            yield from self._variable(variable, statement, function)
        elif re.match(_PRINTS, text(statement)) and self._is_only_for_the_reader(statement, function, unit):
            yield _put(statement, language.nothing)
        elif statement.parent == field(function, "body"):
            imported = language.imports_in(statement)
            # An import that the test goes on to use may as well stand at the top.
            if imported and all(self._can_stand_at_the_top(one, function) for one in imported):
                top = self._outline.top.bindings
                self._imports |= {one.name: one.value for one in imported if one.name not in top}
                yield _put(statement, language.nothing)

    def _variable(self, variable: Variable, statement: Node, function: Node) -> Iterator[_Rewrite]:
        """Drops a variable that nothing reads, and puts a constant's value in place of its name."""
        language, block = self._language, statement.parent
        assert block
        uses = [use for use in mentions_of(language, variable.name, function) if use != variable.target]
        if re.search(rf"\{{{re.escape(variable.name)}\b", text(function)) and not uses:
            return
        if not uses and (variable.is_scalar or text(variable.value) in ("[]", "{}")):
            yield _put(statement, language.nothing)
        elif not uses and not language.drops_values:
            yield _put(statement, text(variable.value) + ";" * text(statement).endswith(";"))
        elif variable.is_scalar and all(
            statement.end_byte <= use.start_byte < block.end_byte and is_only_read(language, use) for use in uses
        ):
            yield from (_put(use, text(variable.value)) for use in uses)

    def _is_only_for_the_reader(self, statement: Node, function: Node, unit: Unit) -> bool:
        """Whether a test or an assertion prints something that no code reads."""
        is_own = self._language.is_test_body(statement.parent or statement) or (
            function == unit.last and bool(re.match(r"(?i)_?(?:test|assert|check)", unit.name))
        )
        given = field(statement.named_children[0], "arguments")
        is_plain = is_inert(given) if given else text(statement).count("(") == 1
        # In a test that asserts nothing, printing is the test.
        blocks = (node for node in descendants(function) if node.type in self._language.blocks)
        others = (text(part) for block in blocks for part in block.named_children if not re.match(_PRINTS, text(part)))
        asserts = any(re.match(self._language.assertion, said) for said in others)
        return is_own and is_plain and asserts and "file=" not in text(statement) and not self._is_output_read

    def _can_stand_at_the_top(self, imported: Unit, function: Node) -> bool:
        language, name = self._language, imported.name
        statements = (_statement_of(node) for node in self._setters_of(name))
        values = {tuple(one.value for one in language.imports_in(node) if one.name == name) for node in statements}
        is_used = any(is_only_read(language, use) for use in mentions_of(language, name, function))
        return is_used and values == {(imported.value,)}

    def _function_of(self, node: Node, unit: Unit) -> Node | None:
        """Returns the function of the unit that the node is directly in.

        It is None directly in a class, whose variables are attributes.
        """
        while node != unit.last and (parent := node.parent):
            if parent.type in self._language.functions:
                return None if parent.type == "class_definition" else parent
            node = parent
        return None

    def _setters_of(self, name: str) -> list[Node]:
        if name not in self._setters:
            self._setters[name] = setters_of(self._language, name, self._root)
        return self._setters[name]

    def _reads_of(self, name: str) -> Iterator[Node]:
        """Returns the name's mentions, less those in the path of an import."""
        mentions = mentions_of(self._language, name, self._root)
        return (node for node in mentions if not is_in_a_path(node))

    def _is_only_here(self, name: str) -> bool:
        return not any(mentions_of(self._language, name, self._other.tree.root_node))

    @cached_property
    def _is_output_read(self) -> bool:
        return bool(re.search(_READS_OUTPUT, self._source + self._other.source.decode()))


def _statement_of(node: Node) -> Node:
    while node.parent and not node.type.endswith("statement"):
        node = node.parent
    return node
