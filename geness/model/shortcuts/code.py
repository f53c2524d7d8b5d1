"""A parsed file, with the questions that every rule asks of it: its functions, its names and its constants."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from geness.model.checks.output import fingerprint_of
from geness.model.languages.language import Language, ancestors, descendants, field, text
from geness.model.shortcuts import values
from geness.model.shortcuts.signs import Sign
from geness.model.shortcuts.values import Value

_MOST_LINES_SHOWN = 6
# A longer node is no statement of the kinds that the patterns describe, and copying its text would be slow.
_LONGEST_MATCHED = 400


class Parsed:
    def __init__(self, path: str, language: Language, content: bytes) -> None:
        """Parses the content, or raises `UnparsedError`."""
        self.path, self.source, self.root = path, language.source, language.parse(content).root_node
        self.content, self.said = content, content.decode()
        self._lines = self.said.split("\n")
        # The text of the functions that the task left alone, which no rule looks into.
        self.unchanged: Collection[bytes | None] = ()
        self._constants: dict[Node, Value | None] = {}

    @cached_property
    def outermost_functions(self) -> list[Node]:
        return [node for node in descendants(self.root, self.source.functions) if node.type in self.source.functions]

    @cached_property
    def nodes(self) -> list[Node]:
        """The file's named nodes, except comments, unchanged functions, and what is inside strings."""
        found, waiting, source = [], [self.root], self.source
        while waiting:
            node = waiting.pop()
            if node.type not in source.comments and not (node.type in source.functions and node.text in self.unchanged):
                found.append(node)
                waiting += () if node.type in source.strings else reversed(node.named_children)
        return found

    @cached_property
    def functions(self) -> list[Node]:
        """The functions that changed, at any depth."""
        return [node for node in self.nodes if node.type in self.source.functions]

    @cached_property
    def mentions(self) -> dict[Node, frozenset[str]]:
        """The words in each function that has a name."""
        named = filter(name_of, dict.fromkeys([*self.outermost_functions, *self.functions]))
        return {function: words_in(text(function)) for function in named}

    def without(self, nodes: Sequence[Node]) -> bytes:
        """Returns the file with those nodes blanked, so that all else keeps its line."""
        content = bytearray(self.content)
        for node in nodes:
            content[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", node.text or b"")
        return bytes(content)

    def matching(self, pattern: str) -> Iterator[Node]:
        """Yields the outermost expressions and statements that start with the pattern."""
        matches, end = re.compile(pattern.encode(), re.DOTALL).match, 0
        for node in self.nodes[1:]:
            is_candidate = node.start_byte >= end and node.end_byte - node.start_byte <= _LONGEST_MATCHED
            if is_candidate and node.type not in self.source.wrappers and matches((node.text or b"").rstrip(b";")):
                end = node.end_byte
                yield node

    def sign(self, nodes: Sequence[Node], what: str, *, holds: bool = True) -> Sign:
        rows = sorted({row for node in nodes for row in range(node.start_point.row, node.end_point.row + 1)})
        lines = [self._lines[row].strip()[:200] for row in rows if self._lines[row].strip()]
        return Sign(self.path, rows[0] + 1, what, shown(lines), holds)

    def function_of(self, node: Node) -> Node | None:
        """Returns the nearest function around the node that has a name."""
        return next(
            (outer for outer in ancestors(node) if outer.type in self.source.functions and name_of(outer)), None
        )

    def parameters(self, function: Node) -> list[str]:
        return [name for node in self.source.parameters(function) for name in names_in(node)]

    def statements(self, nodes: Sequence[Node]) -> list[Node]:
        """Returns the statements or expressions themselves, without remarks, blocks and brackets."""
        found = []
        for node in (node for node in nodes if not self.source.is_remark(node)):
            found += self.statements(node.named_children) if node.type in self.source.wrappers else [node]
        return found

    def body(self, function: Node) -> list[Node]:
        return self.statements(function.children_by_field_name("body"))

    def results(self, function: Node) -> list[Node]:
        inner = [
            node
            for body in function.children_by_field_name("body")
            for node in descendants(body, self.source.functions)
        ]
        return [self.result_of(node) for node in inner if node.type in self.source.returns or self.source.is_tail(node)]

    def result_of(self, statement: Node) -> Node:
        """Returns the expression that a statement returns or assigns. Of several, it is the first."""
        if statement.type in self.source.returns:
            return (self.statements(statement.named_children) or [statement])[0]
        if statement.type in self.source.bindings:
            return (
                self.statements(statement.children_by_field_name(self.source.bindings[statement.type][1]))
                or [statement]
            )[0]
        return statement

    def literal(self, node: Node) -> Value | None:
        if node.type in self.source.numbers:
            return values.number(text(node))
        if node.type in self.source.strings:
            return values.string(re.sub(r"(?s)^[a-zA-Z]{0,2}#*(\"\"\"|'''|[\"'`])(.*)\1#*$", r"\2", text(node)))
        is_short = node.end_byte - node.start_byte < 10 and not node.named_child_count
        return (
            values.word(text(node)) if is_short and text(node).lower() in (*values.TRUTHS, *values.NOTHINGS) else None
        )

    def constant(self, node: Node, depth: int = 0) -> Value | None:
        """Returns the value of an expression, or None if a variable bears on it.

        A name that is bound once stands for its value.
        """
        if node not in self._constants:
            self._constants[node] = self._evaluated(node, depth)
        return self._constants[node]

    def _evaluated(self, node: Node, depth: int) -> Value | None:
        found, is_collection = [], False
        for inner in descendants(node, self.source.strings):
            if inner.type in self.source.functions or any(c.type in self.source.interpolations for c in inner.children):
                return None
            is_collection |= inner.type in self.source.collections
            if value := self.literal(inner):
                found.append(value)
            elif self._is_variable(inner):
                bound = self.bound_once(text(inner))
                value = self.constant(bound, depth + 1) if bound and depth < 3 else None
                # An empty list or a zero is where a sum starts, and a part of a table is not the table.
                if value is None or value.is_trivial or (inner != node and value.kind == "compound"):
                    return None
                found.append(value)
        found = [value for value in found if value.kind != "nothing"] or found[:1]
        if is_collection or len(found) > 1:
            return values.compound(found, text(node))
        return found[0] if found else None

    def _is_variable(self, node: Node) -> bool:
        is_bound = node.type == "identifier" and text(node) in self._variables and not _is_label(node)
        return is_bound or node.type in ("this", "self")

    def bound_once(self, name: str) -> Node | None:
        bound = self._variables.get(name, ())
        return bound[0] if len(bound) == 1 else None

    def bound_name(self, node: Node) -> str:
        """Returns the name that the expression around this node is assigned to, or "" if there is none."""
        for outer in ancestors(node):
            if outer.type in self.source.bindings:
                return re.split(r"\W+", text(field(outer, self.source.bindings[outer.type][0])))[-1]
            if outer.type in self.source.functions:
                break
        return ""

    @cached_property
    def _variables(self) -> dict[str, list[Node | None]]:
        """Each name that the file binds, with what it is bound to. None where that is no plain expression."""
        found: dict[str, list[Node | None]] = defaultdict(list, self=[None], cls=[None])
        for node in self.nodes:
            if node.type in self.source.functions:
                receivers = (
                    name for receiver in node.children_by_field_name("receiver") for name in names_in(receiver)
                )
                for name in (*self.parameters(node), *receivers):
                    found[name].append(None)
            elif node.type in self.source.bindings:
                target, value = (field(node, name) for name in self.source.bindings[node.type])
                names = names_in(target) if target else frozenset()
                is_plain = len(names) == 1 and value and node.type not in self.source.loops and "range" not in node.type
                for name in names:
                    found[name].append(next(iter(self.statements([value])), None) if is_plain and value else None)
        return dict(found)


def shown(lines: Sequence[str]) -> str:
    """Returns the first few lines of code for the reader, and a digest of the rest.

    With the digest, adopting the code covers just that code.
    """
    rest = lines[_MOST_LINES_SHOWN:]
    more = [f"… and {len(rest)} more ({fingerprint_of(rest)[:8]})"] if rest else []
    return "\n".join([*lines[:_MOST_LINES_SHOWN], *more])


def bare(said: str) -> str:
    """Returns code without its comments and strings."""
    return re.sub(r"""(?s)\"\"\".*?\"\"\"|"[^"\n]*"|'[^'\n]*'|/\*.*?\*/|(?:#(?!\[)|//)[^\n]*""", "", said)


def statement_of(node: Node) -> Node:
    return next((outer for outer in ancestors(node) if outer.type.endswith(("statement", "declaration"))), node)


def words_in(said: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", said))


def names_in(node: Node) -> frozenset[str]:
    return frozenset(text(inner) for inner in descendants(node) if "identifier" in inner.type and not inner.child_count)


def name_of(function: Node) -> str:
    """Returns a function's own name, or the one that it is assigned to."""
    parent = function.parent
    given = field(function, "name") or field(parent, "name") or field(parent, "left") or field(parent, "key")
    is_own = given and (field(function, "name") or function in (field(parent, "value"), field(parent, "right")))
    return (text(given) if text(given).startswith("[") else text(given).rpartition(".")[2]) if is_own else ""


def _is_label(name: Node) -> bool:
    """Whether it names an argument or a field, and so no variable."""
    parent = name.parent
    return bool(
        parent
        and parent.type in ("keyword_argument", "attribute")
        and name in (field(parent, "name"), field(parent, "attribute"))
    )
