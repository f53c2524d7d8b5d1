"""What the search for shortcuts and the wrong versions need to know of a language's code."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from tree_sitter import Node


class Branch(NamedTuple):
    """One arm of an `if`, a conditional expression or a switch."""

    node: Node
    # What a switch looks at. Then the labels are values, and otherwise they are conditions.
    subject: Node | None
    labels: Sequence[Node]
    result: Sequence[Node]


class Source(ABC):
    # Types of node.
    functions: frozenset[str]
    comments = frozenset({"comment"})
    strings: frozenset[str]
    numbers: frozenset[str]
    interpolations: frozenset[str] = frozenset()
    collections: frozenset[str]
    pairs = frozenset({"pair"})
    loops: frozenset[str]
    imports: frozenset[str]
    # Those that only hold other nodes: blocks, brackets and statements that are one expression.
    wrappers: frozenset[str]
    returns: frozenset[str] = frozenset({"return_statement"})
    # For each type that gives a name a value, the fields that have the two.
    bindings: ClassVar[Mapping[str, tuple[str, str]]]

    # Patterns for the start of a statement or an expression.
    refusal: str
    unfinished: str
    exit_with_zero: str
    # It is only ever true, or only ever set, under a test runner.
    senses_tests: str
    # It looks at the running program, which is a sign only beside a test's or a runner's name.
    looks_at_process: str
    looks_at_callers: str
    disarms_tests = "(?!)"
    # Patterns for text further out: code that runs only as a program, and code that runs as it ends.
    only_as_program = "(?!)"
    at_exit = "(?!)"
    # The names of the functions that assertions compare with, and of those that run when a module is loaded.
    equalities: frozenset[str]
    initialisers: frozenset[str] = frozenset()

    # Templates: a condition's opposite, and what stands for a dropped statement so that its names are still used.
    negated = "!({})"
    dropped = "if false {{ {} }}"

    @abstractmethod
    def acts(self, node: Node) -> bool:
        """Whether the node is a statement that has an effect, and declares nothing that later ones need."""

    @abstractmethod
    def branches(self, node: Node) -> Iterator[Branch]:
        """Gives the branch that starts at this node, if one does."""

    @abstractmethod
    def is_method(self, function: Node) -> bool: ...

    @abstractmethod
    def may_be_bare(self, path: str, function: Node) -> bool:
        """Whether it may have no real body: it is abstract, or stands in where a platform lacks a feature."""

    def is_free(self, path: str, function: Node) -> bool:
        """Whether its author chose its parameters, and no interface or framework did."""
        return not self.may_be_bare(path, function)

    def heir(self, function: Node) -> str:
        """Returns a pattern for a class that inherits this method, and so may supply its body."""
        return ""

    def parameters(self, function: Node) -> Sequence[Node]:
        """Returns the nodes that name its parameters, without a receiver."""
        found = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
        return [found] if found else []

    def is_tail(self, node: Node) -> bool:
        """Whether this expression is a function's result without a `return`."""
        parent = node.parent
        is_body = parent and parent.type in self.functions and parent.child_by_field_name("body") == node
        return bool(is_body) and node.type not in self.wrappers

    def is_remark(self, node: Node) -> bool:
        return node.type in self.comments

    def differs_under_test(self, node: Node) -> bool:
        """Whether the node makes the compiler build other code for tests than for the program."""
        return False

    def inline_tests(self, root: Node) -> Iterator[Node]:
        """Gives the parts of a source file that are only there for its tests."""
        return iter(())
