"""A source file as a list of named items, which two versions can be matched by. Each language has a `Reader`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Language, text

# A group has items of its own. What is "fixed" is always as it is today: tests, and lists of exports.
Kind = Literal["function", "group", "value", "type", "import", "statement", "fixed"]


class Item(NamedTuple):
    kind: Kind
    name: str
    # None for one name of an import, whose `before` is the whole statement.
    node: Node | None
    before: str = ""
    after: str = ""
    # Tells apart items of one name, such as a getter and its setter.
    variant: str = ""
    # Of a function: what its callers depend on.
    signature: str = ""
    # Of a group: the nodes that list its items.
    bodies: Sequence[Node] = ()
    decorators: Sequence[Node] = ()
    # Whether it has to come before the file's other items.
    is_head: bool = False

    @property
    def source(self) -> str:
        return f"{self.before}{text(self.node)}{self.after}"


class Reader(ABC):
    # Types of node that belong to the item after them, besides comments.
    attributes: frozenset[str] = frozenset()
    # What stands in a list that has no items.
    nothing = ""
    # Put first in a file, it keeps linters and type checkers from objecting to hollow code.
    silencer = ""

    def __init__(self, language: Language) -> None:
        self.language = language

    @abstractmethod
    def items(self, node: Node, attributes: str) -> Iterator[Item]:
        """Yields the items that one member of a file or a group makes."""

    @abstractmethod
    def other_body(self, function: Node) -> str | None:
        """Returns a body that only returns some value other than the zero one, if the result's type has any."""

    def finished(self, hollow: str, versions: Sequence[str]) -> str:
        """Returns the file with whatever else it needs to build. `versions` are those that it was made from."""
        return hollow

    def namespace(self, path: str) -> str:
        """Returns a key that is the same for all files among which a name may be defined only once."""
        return path

    def listed_in(self, body: Node) -> list[Item]:
        found: list[Item] = []
        leading: list[Node] = []
        for node in body.named_children:
            if node.type in self.attributes or node.type in self.language.source.comments:
                leading.append(node)
                continue
            above = "".join(text(part).rstrip() + _gap_after(part) + indent_of(node) for part in leading)
            attributes = " ".join(text(part) for part in leading if part.type in self.attributes)
            found += (item._replace(before=above + item.before) for item in self.items(node, attributes))
            leading = []
        return found


def _gap_after(node: Node) -> str:
    """Returns the line break after a node, with a blank line if it had one.

    A blank line keeps a comment from being the next item's documentation.
    """
    following = node.next_named_sibling
    return "\n\n" if following and following.start_point.row > node.end_point.row + 1 else "\n"


def statement(node: Node, after: str = "") -> Item:
    return Item("statement", "", node, after=after, variant=squeezed(node))


def squeezed(*nodes: Node | None) -> str:
    return "".join("".join(map(text, nodes)).split()).replace(",)", ")")


def indent_of(node: Node) -> str:
    """Returns the white space that begins the node's line."""
    root = node
    while root.parent:
        root = root.parent
    start = node.start_byte - node.start_point.column - root.start_byte
    line = (root.text or b"")[max(start, 0) : node.start_byte - root.start_byte]
    return line[: len(line) - len(line.lstrip())].decode()
