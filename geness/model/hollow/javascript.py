"""Reads a JavaScript or TypeScript file as items, for making hollow code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from geness.model.hollow.items import Item, Reader, squeezed, statement
from geness.model.languages import javascript_hollow
from geness.model.languages.language import descendants, field, text, words

_CLASSES = words("class class_declaration abstract_class_declaration internal_module")
_TYPES = words("interface_declaration type_alias_declaration enum_declaration")
_SIGNATURES = words("function_signature method_signature abstract_method_signature ambient_declaration hash_bang_line")
_WRAPPERS = words("as_expression satisfies_expression parenthesized_expression")
_EXPORTS = r"(?:module\.)?exports\b|export default\b"


class JavaScriptReader(Reader):
    attributes = words("decorator")
    silencer = "// @ts-nocheck\n/* eslint-disable */\n"

    def items(self, node: Node, attributes: str) -> Iterator[Item]:
        is_entry = bool(node.parent and node.parent.type == "object")
        end = "," if is_entry else "" if text(node).endswith(";") or node.type == "hash_bang_line" else ";"
        inner = field(node, "declaration") or node
        if inner.type == "expression_statement" and inner.named_children:
            inner = inner.named_children[0]
        if inner.type in ("lexical_declaration", "variable_declaration"):
            start = f"{'export ' * (node.type == 'export_statement')}{text(inner.children[0])} "
            for declarator in (part for part in inner.named_children if part.type == "variable_declarator"):
                yield from self._declared(declarator, start)
        elif inner.type in _SIGNATURES:
            yield Item("fixed", "", node, after=end, is_head=node.type == "hash_bang_line")
        elif node.type == "import_statement" or (inner.type == "export_statement" and not field(node, "value")):
            yield from _imports(node)
        else:
            yield self._member(node, inner, is_entry=is_entry)._replace(after=end)

    def other_body(self, function: Node) -> str | None:
        return javascript_hollow.other_body(function)

    def _declared(self, declarator: Node, start: str) -> Iterator[Item]:
        name, value = field(declarator, "name"), field(declarator, "value")
        if name and name.type == "object_pattern" and text(value).startswith("require(") and "..." not in text(name):
            for part in (part for part in name.named_children if part.type != "comment"):
                bound = text(field(part, "value") or field(part, "left") or part)
                yield Item("import", bound, None, f"{start}{{ {text(part)} }} = {text(value)};")
        else:
            yield self._bound(text(name), declarator, value)._replace(before=start, after=";")

    def _member(self, node: Node, inner: Node, *, is_entry: bool) -> Item:
        name = text(field(inner, "name") or field(inner, "key") or field(inner, "property"))
        if inner.type in _TYPES:
            return Item("type", name, node, variant="type")
        if inner.type == "assignment_expression":
            target = field(inner, "left")
            item = self._bound(text(field(target, "property") or target), node, field(inner, "right"))
            return item._replace(variant=squeezed(target))
        if inner.type == "export_statement":
            return self._bound("default", node, field(inner, "value"))
        if not (name or is_entry):
            return Item("fixed", "", node) if re.search(r"\bexports\b", text(node)[:40]) else statement(node)
        item = self._bound(name or text(node), node, field(inner, "value") or inner)
        if is_entry and item.kind == "value" and not _is_a_name(node):
            # An entry of a table is the work itself.
            return statement(node)
        modifiers = (part.type for part in inner.children if part.type in ("static", "get", "set"))
        return item._replace(variant=" ".join(modifiers))

    def _bound(self, name: str, node: Node, value: Node | None) -> Item:
        while value and value.type in _WRAPPERS:
            value = value.named_children[0]
        if value and value.type in self.language.source.functions:
            return Item("function", name, node, signature=_signature(value))
        if value and (value.type in _CLASSES or value.type == "object"):
            return Item("group", name, node, bodies=[field(value, "body") or value])
        return Item("value", name, node)


def _is_a_name(entry: Node) -> bool:
    """Whether an object's entry only exports something that is defined elsewhere."""
    value = field(entry, "value") or entry
    holder = entry.parent and entry.parent.parent
    is_exported = re.match(_EXPORTS, text(holder)) and value.type in ("identifier", "member_expression")
    return bool(is_exported) or value.type == "shorthand_property_identifier" or "require(" in text(value)


def _signature(function: Node) -> str:
    """Returns a function's signature with only its types, since JavaScript takes any arguments."""
    parameters = field(function, "parameters")
    typed = [part for part in parameters.named_children if part.type.endswith("_parameter")] if parameters else []
    shapes = (f"{part.type} {squeezed(field(part, 'type'))}" for part in typed)
    return " ".join([*shapes, squeezed(field(function, "type_parameters"), field(function, "return_type"))])


def _imports(node: Node) -> Iterator[Item]:
    """Yields an item for each name of an `import`, or of an `export` that defines nothing."""
    keyword, source = text(node.children[0]), field(node, "source")
    start = keyword + " type" * (node.children[1].type == "type")
    end = f" {text(node)[source.start_byte - node.start_byte :].rstrip(';')};" if source else ";"
    end, variant = f" from{end}" if source else end, keyword * (keyword == "export")
    clauses = [part for part in node.named_children if part.type in ("import_clause", "export_clause")]
    if not clauses or not text(node).isascii():
        yield Item("import", "", node, variant=squeezed(node))
        return
    for part in clauses[0].named_children:
        if part.type in ("identifier", "namespace_import"):
            yield Item("import", text(part).split()[-1], None, f"{start} {text(part)}{end}")
    for part in (part for part in descendants(clauses[0]) if part.type.endswith("_specifier")):
        name = text(field(part, "alias") or field(part, "name"))
        yield Item("import", name, None, f"{start} {{ {text(part)} }}{end}", variant=variant)
