"""Making one file hollow: today's names, around the baseline's code."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum, auto

from attrs import Factory, define
from tree_sitter import Node

from geness.model.hollow.items import Item, Reader, indent_of
from geness.model.languages.language import descendants, field, text

# The names of the groups around an item, its own name and variant, and which of its like it is.
Key = tuple[str, str, str, int]
Edit = tuple[int, int, str]


class Style(Enum):
    # New functions and those with a new signature return a zero value. All other code is the baseline's.
    HOLLOW = auto()
    # For where old code does not build beside new signatures: today's code, with each changed function emptied.
    EMPTIED = auto()


@define
class Changes:
    """What was emptied and what is new, collected while a task's files are made hollow."""

    # The functions that were emptied, with the new groups around them.
    emptied: set[str] = Factory(set)
    # New names with nothing to empty: constants, types and imports.
    declared: set[str] = Factory(set)
    # Whether code that the baseline had was emptied, so that old tests may fail for it.
    empties_old_code: bool = False
    # Whether there is more that is new than imports.
    has_new_names: bool = False
    emptyings: int = 0


@define
class Merge:
    reader: Reader
    changes: Changes
    style: Style
    # The old items that left their files, and the items that other files of this namespace have today.
    moved: dict[Key, Item]
    neighbours: Collection[Key]
    new_functions: Collection[str]
    # Whether new constants are to be zero, and whether emptied functions are to return some other value.
    blanks_values: bool = False
    returns_other: bool = False

    def file(self, old: Node | None, new: Node) -> str:
        return self._list("", old, new).lstrip() + "\n"

    def _list(self, within: str, old_body: Node | None, body: Node) -> str:
        old, new = (keyed(within, self.reader.listed_in(one) if one else []) for one in (old_body, body))
        # What only the baseline has comes after the item that it came after then.
        after: dict[Key | None, list[str]] = {}
        order, indent = list(new), _indent_in(body)
        last = head = next((key for key in reversed(order) if new[key].is_head), None)
        in_head = set(order[: order.index(head)]) if head else set()
        defined = {item.name for key, item in new.items() if item.name and key not in old and item.kind != "group"}
        for key, item in old.items():
            is_taken = item.kind != "group" and not item.variant and item.name in defined
            if key in new and item.kind != "fixed":
                last = head if key in in_head else key
            elif self.style is Style.HOLLOW and item.kind != "fixed" and not is_taken and key not in self.neighbours:
                after.setdefault(last, []).append(_reindented(item, indent))
        sources = after.get(None, [])
        for key, item in new.items():
            sources += [self._item(key, old.get(key), item), *after.get(key, ())]
        return "".join(f"\n{indent}{source}" for source in list(filter(None, sources)) or [self.reader.nothing])

    def _item(self, key: Key, old: Item | None, new: Item) -> str:
        if new.kind == "fixed" or (old and _is_same(old, new)):
            return new.source
        if new.kind == "group":
            return self._group(key, old if old and old.kind == "group" else None, new)
        if old is None and (moved := self.moved.get(key)) and moved.kind == new.kind != "import":
            self.changes.has_new_names = True
            if _is_same(moved, new):
                self.changes.declared.add(new.name)
                return new.source
            self.changes.empties_old_code = True
        if old and self.style is Style.HOLLOW and _can_stay(old, new):
            return _reindented(old, indent_of(new.node)) if new.node else old.source
        if new.kind == "statement" and self.style is Style.HOLLOW:
            return ""
        self.changes.has_new_names |= new.kind != "import"
        self.changes.empties_old_code |= old is not None and new.kind == "function"
        edits = list(self._emptying(new))
        self.changes.emptyings += bool(edits)
        (self.changes.emptied if edits else self.changes.declared).add(new.name)
        if new.kind == "value" and self.blanks_values and new.node and not edits:
            edits = list(self._blanking(new.node))
        return _edited(new, [*self._undecorating(new), *edits])

    def _group(self, key: Key, old: Item | None, new: Item) -> str:
        before, edits = self.changes.emptyings, list(self._undecorating(new))
        for at, body in enumerate(new.bodies):
            listed = self._list(within_of(key, at), old.bodies[at] if old and at < len(old.bodies) else None, body)
            edits.append((*_inside(body), listed + "\n" * (_inside(body)[1] < body.end_byte)))
        if old is None and new.name:
            self.changes.has_new_names = True
            (self.changes.emptied if self.changes.emptyings > before else self.changes.declared).add(new.name)
        return _edited(new, edits)

    def _emptying(self, item: Item) -> Iterator[Edit]:
        language = self.reader.language
        inside = descendants(item.node, language.source.functions) if item.node and item.kind != "type" else ()
        end = max((mark.end_byte for mark in item.decorators), default=0)
        for function in inside:
            body = field(function, "body")
            if function.type in language.source.functions and body and function.start_byte >= end:
                other = self.returns_other and self._computes(body) and self.reader.other_body(function)
                if empty := other or language.zero_body(function):
                    end = body.end_byte
                    yield body.start_byte, end, empty

    def _computes(self, body: Node) -> bool:
        """Whether a function's body uses any name. A stub's does not, so its result depends on nothing."""
        return any(node.type.endswith("identifier") or node.type in ("this", "self") for node in descendants(body))

    def _blanking(self, node: Node) -> Iterator[Edit]:
        source = self.reader.language.source
        value = field(node, "value") or node
        for part in descendants(value, source.strings):
            if part.type in source.numbers:
                yield part.start_byte, part.end_byte, "0.0" if "." in text(part) else "0"
            elif part.type in source.strings and "require(" not in text(value):
                # A template may have a tag before it, and then no other quotes will do.
                blank = 'b""' if text(part).startswith("b") else "``" if part.type == "template_string" else '""'
                yield part.start_byte, part.end_byte, blank
            elif text(part) in ("true", "True") and not part.named_children:
                yield part.start_byte, part.end_byte, "false" if text(part) == "true" else "False"

    def _undecorating(self, item: Item) -> Iterator[Edit]:
        """Yields edits that remove each decorator that is a new function. Being hollow, it would take the name away."""
        for mark in item.decorators:
            if text(mark)[1:].partition("(")[0].rpartition(".")[2] in self.new_functions:
                yield mark.start_byte, mark.end_byte, ""


def keyed(within: str, items: Iterable[Item]) -> dict[Key, Item]:
    seen, found = Counter[tuple[str, str]](), {}
    for item in items:
        found[within, item.name, item.variant, seen[item.name, item.variant]] = item
        seen[item.name, item.variant] += 1
    return found


def within_of(key: Key, body: int) -> str:
    return repr((key, body))


def _reindented(old: Item, indent: str) -> str:
    """Returns an old item's source for a place with this indentation, which the task may have changed."""
    return old.source.replace(f"\n{indent_of(old.node)}", f"\n{indent}") if old.node else old.source


def _is_same(old: Item, new: Item) -> bool:
    return old.source == new.source or (old.kind == new.kind and _code_of(old) == _code_of(new))


def _code_of(item: Item) -> str:
    lines = (line for line in item.before.splitlines() if not line.lstrip().startswith(("//", "# ")))
    return "".join([*lines, text(item.node)]).strip()


def _can_stay(old: Item, new: Item) -> bool:
    """Whether the old item can stay in the new one's place, since it serves the code that uses the new one."""
    is_exported = any(line.lstrip().startswith("export ") for line in new.source.splitlines())
    if new.kind == "type" or (is_exported and "export " not in old.source):
        return False
    return old.signature == new.signature if old.kind == new.kind else old.kind == "import" and new.kind == "function"


def _inside(body: Node) -> tuple[int, int]:
    opening = next((part for part in body.children if part.type in ("{", "(")), None)
    return (opening.end_byte, body.children[-1].start_byte) if opening else (body.start_byte, body.end_byte)


def _indent_in(body: Node) -> str:
    first = next(iter(body.named_children), body)
    if body.parent is None:
        return ""
    return indent_of(first) + " " * 4 * (indent_of(first) == indent_of(body.parent))


def _edited(item: Item, edits: Sequence[Edit]) -> str:
    if item.node is None:
        return item.source
    source, offset = item.node.text or b"", item.node.start_byte
    for start, end, replacement in sorted(edits, reverse=True):
        source = source[: start - offset] + replacement.encode() + source[end - offset :]
    return f"{item.before}{source.decode()}{item.after}"
