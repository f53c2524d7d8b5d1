"""The functions that a task changed, and which of their lines."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Language, ancestors, descendants, field, text
from geness.model.languages.registry import language_of
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.reading import Versions, program_in


class Changed(NamedTuple):
    language: Language
    code: Parsed
    # The whole file. `code` has its inline tests blanked.
    content: bytes
    function: Node
    # None for a new function.
    was: Node | None
    rows: frozenset[int]

    @property
    def name(self) -> str:
        return name_of(self.function)

    @property
    def nodes(self) -> Iterator[Node]:
        """The nodes that start on a changed line of its body, and are in no inner function that has a name."""
        for body in self.function.children_by_field_name("body"):
            for node in descendants(body, self.code.source.strings):
                is_changed = node.start_point.row in self.rows and node.type not in self.language.blocks
                if is_changed and self.code.function_of(node) == self.function:
                    yield node


def changed_functions(edits: Mapping[str, Versions]) -> list[Changed]:
    """Returns the functions whose code differs by more than layout and remarks. One that only moved is left out."""
    languages = {path: language for path in sorted(edits) if (language := language_of(path))}
    old = [(code, node) for path in languages for code in program_in(path, edits[path].old) for node in _named(code)]
    earlier = {(code.path, _full_name(node)): node for code, node in old}
    known = {(name_of(node), _tokens(code, node)) for code, node in old}
    found = []
    for path, language in languages.items():
        content = edits[path].new or b""
        for code in program_in(path, content):
            for function in _named(code):
                if (name_of(function), _tokens(code, function)) not in known:
                    was = earlier.get((path, _full_name(function)))
                    found.append(Changed(language, code, content, function, was, _changed_rows(was, function)))
    return found


def _named(code: Parsed) -> list[Node]:
    return [function for function in code.functions if name_of(function) and field(function, "body")]


def _full_name(function: Node) -> tuple[str, ...]:
    owners = (field(node, "name") or field(node, "type") for node in ancestors(function))
    return (name_of(function), text(field(function, "receiver")), *(text(owner) for owner in owners if owner))


def _tokens(code: Parsed, function: Node) -> tuple[str, ...]:
    """Returns the tokens of its body, without those of the functions inside it that count by themselves."""
    source, found, waiting = code.source, [], function.children_by_field_name("body")
    while waiting:
        node = waiting.pop()
        if source.is_remark(node) or node.type in (",", ";") or (node.type in source.functions and name_of(node)):
            continue
        if node.children and node.type not in source.strings:
            waiting += node.children
        else:
            found.append(text(node).replace("'", '"'))
    return tuple(found)


def _changed_rows(was: Node | None, function: Node) -> frozenset[int]:
    before, after = ([line.strip() for line in text(node).split("\n")] for node in (was, function))
    kept = {b + n for _, b, size in SequenceMatcher(None, before, after).get_matching_blocks() for n in range(size)}
    return frozenset(function.start_point.row + at for at in range(len(after)) if at not in kept)
