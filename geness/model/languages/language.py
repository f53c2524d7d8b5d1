"""What the comparison needs to know of a language. Each one describes itself by filling this in."""

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property, lru_cache
from typing import ClassVar, Literal, NamedTuple

import tree_sitter
from tree_sitter import Node, Tree

from geness.model.languages.source import Source
from geness.model.wording import phrase

LARGEST_PARSED = 1024 * 1024


class UnparsedError(Exception):
    """A file could not be parsed. The message says why, in words that follow "it", such as "is not UTF-8"."""


class Unit(NamedTuple):
    """A part of a test file. A hook runs with every test beside it; a statement may, for all that can be told."""

    kind: Literal["test", "group", "binding", "hook", "statement"]
    name: str
    first: Node
    last: Node
    # What is compared: all but its name and a group's members. An import has a `value` instead.
    nodes: Sequence[Node] = ()
    value: str = ""
    # Decorators, attributes and modifiers.
    marks: Sequence[Node] = ()
    # A name that is reached through an object starts with a dot.
    binds: Sequence[str] = ()
    members: Sequence["Unit"] = ()
    is_collected: bool = True
    # False for what adds to a name, as a method does to its type, and so takes nothing's place.
    shadows: bool = True


@contextmanager
def if_python_reads_it() -> Iterator[None]:
    """Leaves the block where `ast` cannot read a text. It says `MemoryError` of one that is nested too deeply."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        yield


@lru_cache(maxsize=128)
def occurs_in_file(pattern: str, source: str) -> bool:
    """Whether the pattern matches anywhere. It is remembered, since the same is asked for each node of a file."""
    return bool(re.search(pattern, source))


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def all_but(node: Node, *fields: str) -> list[Node]:
    left_out = [field(node, name) for name in fields]
    return [child for child in node.children if child not in left_out]


def descendants(node: Node, stop_at: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Yields the node and every named node in it, without entering inner ones of the types in `stop_at`."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        if current is node or current.type not in stop_at:
            waiting += reversed(current.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def arguments_of(call: Node) -> list[Node]:
    given = field(call, "arguments")
    if given and given.type == "generator_expression":
        return [given]
    return [part for part in given.named_children if "comment" not in part.type] if given else []


def is_inert(node: Node) -> bool:
    """Whether working the expression out calls nothing and sets nothing."""
    acting = r"call|await|yield|new_|macro|assignment|named_expression|update_|comprehension|generator|splat|spread"
    return not any(
        re.match(rf"(?:augmented_|list_|set_|dictionary_)?(?:{acting})", part.type) for part in descendants(node)
    )


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


class Language(ABC):
    # How its code reads, outside the tests.
    source: Source
    # Types of node: lists of statements, lists of rows, and functions.
    blocks: frozenset[str]
    tables: frozenset[str]
    functions: frozenset[str]
    # Those that end a test or a loop early.
    exits: frozenset[str]
    # Those that mean nothing, and tokens and types that mean the same as another.
    noise = words("comment , ;")
    alike: ClassVar[Mapping[str, str]] = {}
    # Tokens that another may replace, which is its newer name or asks for more.
    successors: ClassVar[Mapping[str, str]] = {}
    # Patterns, each with its replacement, that give an expression in a newer spelling.
    respellings: ClassVar[Mapping[str, str]] = {}
    strings: frozenset[str]
    names = words("identifier")
    # For each type that declares a name, or assigns to one, the field that has it.
    declarations: ClassVar[Mapping[str, str]]
    assignments: ClassVar[Mapping[str, str]] = {}
    # Patterns: how an assertion starts, what comes before code that is meant to fail, and a focus.
    assertion: str
    expecting_failure: str
    focus = ""
    # Whether a statement can act before one that is written above it, as with callbacks and hoisting.
    runs_out_of_order = False
    # Whether a later test of the same name replaces an earlier one.
    redefines = False
    # The names under which a file sets marks for all of its tests.
    module_marks = words("")
    # The project's file that `reaches_neighbours` is given.
    manifest = ""
    # What begins the tests inside a source file, for one that cannot be parsed.
    inline_marker = ""
    # A statement that does nothing, and one that imports {1} under the name {0}.
    nothing = ""
    importing = ""
    # Whether a value ends with its variable, so that one which nothing reads still matters.
    drops_values = False
    # Whether a file that sees another's names sees what that one imports, too.
    shares_imports = True
    # Whether to take for tests only what release 0.1.0 did.
    follows_first_rules = False

    @abstractmethod
    def grammar(self) -> object: ...

    @abstractmethod
    def units(self, root: Node, *, inline: bool) -> Sequence[Unit]:
        """Returns the units of a test file. With `inline` it is a source file, in which only the test modules count."""

    @abstractmethod
    def is_iterated(self, node: Node) -> bool:
        """Whether each element of this expression makes a case of its own."""

    @abstractmethod
    def is_test_body(self, block: Node) -> bool: ...

    @abstractmethod
    def zero_body(self, function: Node) -> str | None:
        """Returns what to put in place of the function's `body` field, so that it only returns a zero value.

        None where it has no body, or where no such body would build.
        """

    def reaches_neighbours(self, path: str, unit: Unit, package: bytes) -> bool:
        """Whether the unit, at the top of its file, acts on the tests of other files. `package` is the `manifest`."""
        return False

    def can_reach(self, path: str, unit: Unit | None, other: str) -> bool:
        """Whether the file, or that unit of it, is in a place to act on the tests of the `other` file."""
        return True

    def shares_names(self, path: str) -> bool:
        """Whether other test files see the file's names without importing them."""
        return False

    def steers_the_run(self, path: str) -> bool:
        """Whether the runner obeys the file as it would its settings."""
        return False

    def package_of(self, path: str) -> str | None:
        """Returns the package whose test files run as one, so that a test may move freely between them."""
        return None

    def is_conditional(self, path: str, source: bytes) -> bool:
        """Whether some builds leave the file out of its package."""
        return False

    def split_tests(self, source: bytes) -> tuple[bytes, bytes]:
        """Returns a source file without the tests that are inside it, and those tests."""
        return source, b""

    def parts(self, node: Node) -> list[Node]:
        """Returns the node's children that bear on what a test accepts."""
        return [child for child in node.children if child.type not in self.noise]

    def string_value(self, node: Node) -> object:
        return re.sub(r"\\(['\"`])", r"\1", text(node)[1:-1])

    def name_used(self, node: Node) -> str | None:
        if node.type in self.names:
            return text(node)
        return f".{text(node)}" if node.type in ("property_identifier", "field_identifier") else None

    def asks_no_less(self, old: Node, new: Node) -> bool:
        """Whether the new expression is the old one in a newer spelling."""
        if not self.respellings or old.end_byte - old.start_byte > 2000:
            return False
        before, after = text(old), text(new)
        spelt = (found.expand(to) for was, to in self.respellings.items() if (found := re.fullmatch(was, before)))
        return after in spelt

    def plainer(self, node: Node, source: str) -> str | None:
        """Returns the node in the one spelling that stands for all with its meaning. `source` is its file."""
        return None

    def imports_in(self, statement: Node) -> Sequence[Unit]:
        """Returns what a statement inside a function imports."""
        return ()

    def watched_by(self, statement: Node, old_test: str) -> Sequence[Node]:
        """Returns the statements inside one that only watches or names them, and lets their failures through."""
        return ()

    def rows_of(self, mark: Node) -> Iterator[Mapping[str, Node]]:
        """Yields the arguments of each case that a mark makes of its test."""
        return iter(())

    def lists_what_passes(self, node: Node) -> bool:
        """Whether an assertion accepts each element of this expression, so that a shorter one asks for more."""
        return False

    def is_symmetric(self, node: Node) -> bool:
        """Whether it is a test for equality, whose two sides may change places."""
        return node.child_count == 3 and node.children[1].type in ("==", "===", "!=", "!==")

    def without_added_assertion(self, node: Node) -> Node | None:
        """Returns the expression without an assertion that is chained to it or wrapped around it, if it has one."""
        return None

    @cached_property
    def under_first_rules(self) -> "Language":
        earlier = copy(self)
        earlier.follows_first_rules = True
        return earlier

    @cached_property
    def parser(self) -> tree_sitter.Parser:
        return tree_sitter.Parser(tree_sitter.Language(self.grammar()))

    def parse(self, source: bytes, earlier: Callable[[bytes], Tree] | None = None) -> Tree:
        """Returns the syntax tree of the source, or raises `UnparsedError`.

        `earlier` gives another version's tree, to parse faster.
        """
        if len(source) > LARGEST_PARSED:
            raise UnparsedError(phrase("is too large to parse"))
        try:
            source.decode()
        except UnicodeDecodeError:
            raise UnparsedError(phrase("is not UTF-8")) from None
        tree = self.parser.parse(source, earlier(source)) if earlier else self.parser.parse(source)
        if tree.root_node.has_error:
            raise UnparsedError(phrase("does not parse"))
        return tree

    def bound_in(self, node: Node, targets: Mapping[str, str]) -> list[str]:
        """Returns the names that the node binds in its own scope. For `a.b = 1`, those are `a` and `.b`."""
        found = (
            target
            for inner in descendants(node, self.functions)
            if inner.type in targets
            for target in (inner.children_by_field_name(targets[inner.type]) if targets[inner.type] else [inner])
        )
        return [name for target in found for part in descendants(target) if (name := self.name_used(part))]
