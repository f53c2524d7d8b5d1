"""Where a name is set and where it is read, as far as one file shows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Language, descendants, field, text, words

_SETTERS = words("assignment variable_declarator short_var_declaration const_spec let_declaration const_item")
_BINDING = r"parameter|pattern|import|catch_clause|except_clause|type_switch|receive_statement"
_SCALAR = r"(?:\w+_)?(?:string|integer|int|float|number|boolean|char|rune)(?:_literal)?|true|false|none|null"


class Variable(NamedTuple):
    target: Node
    value: Node

    @property
    def name(self) -> str:
        return text(self.target)

    @property
    def is_scalar(self) -> bool:
        is_built = any(part.type == "interpolation" for part in descendants(self.value))
        return bool(re.fullmatch(_SCALAR, self.value.type)) and not is_built


def variable_of(language: Language, statement: Node) -> Variable | None:
    """Returns what the statement declares, if that is one name with a value."""
    node = statement
    while node.type not in _SETTERS and node.named_child_count == 1 and node.type not in language.blocks:
        node = node.named_children[0]
    is_converted = node.type in ("const_spec", "let_declaration") and field(node, "type")
    if node.type not in _SETTERS or is_converted or field(node, "alternative") or statement.type in language.exits:
        return None
    targets = node.children_by_field_name(language.declarations[node.type])
    target, value = _only(targets[0]), _only(field(node, "right") or field(node, "value"))
    is_single = len(targets) == 1 and target and target.type == "identifier"
    return Variable(target, value) if is_single and target and value and value.type not in _SETTERS else None


def mentions_of(language: Language, name: str, scope: Node) -> Iterator[Node]:
    for found in re.finditer(rb"(?<![\w$])" + re.escape(name.encode()) + rb"(?![\w$])", scope.text or b""):
        node = scope.descendant_for_byte_range(*(scope.start_byte + at for at in found.span()))
        if node and language.name_used(node) == name:
            yield node


def is_only_read(language: Language, node: Node) -> bool:
    """Whether this use of a name only reads it: it cannot be declared, assigned, lent out or meant as a key here."""
    targets, parent = {**language.declarations, **language.assignments}, node.parent
    before, after = text(node.prev_sibling), text(node.next_sibling)
    if node.type != "identifier" or before in ("&", "mut") or parent is None:
        return False
    if parent.type == "token_tree" and (before in (".", "::", "let", "|", "for") or after in (":", "=", "|", "!")):
        return False
    if parent.type == "literal_element" and text(parent.next_sibling) == ":":
        return False
    while (parent := node.parent) and node.type not in language.blocks:
        is_target = parent.type in targets and (
            not targets[parent.type] or node in parent.children_by_field_name(targets[parent.type])
        )
        is_binding = re.search(_BINDING, parent.type) and not (parent.type == "as_pattern" and not node.prev_sibling)
        if is_target or is_binding or node in (field(parent, "name"), field(parent, "parameter")):
            return False
        node = parent
    return True


def is_in_a_path(node: Node) -> bool:
    """Whether the name is a part of the module that an import reads, as `b` is in `from a.b import c`."""
    return node.parent is not None and node.parent == field(node.parent.parent, "module_name")


def setters_of(language: Language, name: str, scope: Node) -> list[Node]:
    return [node for node in mentions_of(language, name, scope) if not is_only_read(language, node)]


def _only(node: Node | None) -> Node | None:
    return node.named_children[0] if node and node.type == "expression_list" and node.child_count == 1 else node
