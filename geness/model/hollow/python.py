"""Reads a Python file as items, for making hollow code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from geness.model.hollow.items import Item, Reader, squeezed, statement
from geness.model.languages import python_hollow
from geness.model.languages.language import field, text


class PythonReader(Reader):
    nothing = "pass"
    silencer = "# flake8: noqa\n# mypy: ignore-errors\n# fmt: off\n"

    def items(self, node: Node, attributes: str) -> Iterator[Item]:
        inner = field(node, "definition") or node
        name, decorators = text(field(inner, "name")), [part for part in node.children if part.type == "decorator"]
        if inner.type == "function_definition":
            variant = " ".join(re.findall(r"overload|\.setter|\.deleter|\.register\S*", squeezed(*decorators)))
            signature = squeezed(*self.language.source.parameters(inner))
            yield Item("function", name, node, variant=variant, signature=signature, decorators=decorators)
        elif inner.type == "class_definition":
            yield Item("group", name, node, bodies=inner.children_by_field_name("body"), decorators=decorators)
        elif node.type in ("import_statement", "import_from_statement"):
            yield from _imports(node)
        elif node.type in ("if_statement", "try_statement", "with_statement"):
            blocks = [block for part in node.children for block in (part, *part.children) if block.type == "block"]
            yield Item("group", "", node, variant=f"{node.type} {squeezed(field(node, 'condition'))}", bodies=blocks)
        elif node.type == "future_import_statement" or text(node).startswith("__all__"):
            yield Item("fixed", "", node, is_head=node.type == "future_import_statement")
        elif self.language.source.is_remark(node):
            # A docstring with examples is a test.
            yield Item("fixed" if ">>> " in text(node) else "value", "", node, variant="docstring")
        elif node.type == "type_alias_statement":
            yield Item("type", text(field(node, "left")), node)
        elif (target := _assigned(node)) is not None:
            yield Item("value", text(target), node)
        else:
            yield statement(node)

    def other_body(self, function: Node) -> str | None:
        return python_hollow.other_body(function)


def _assigned(node: Node) -> Node | None:
    inner = node.children[0] if node.type == "expression_statement" else node
    target = field(inner, "left") if inner.type == "assignment" else None
    return target if target and target.type != "subscript" else None


def _imports(node: Node) -> Iterator[Item]:
    module, names = text(field(node, "module_name")), node.children_by_field_name("name")
    if not names:
        yield Item("import", "", node, variant=module)
    for name in names:
        line = f"from {module} import {text(name)}" if module else f"import {text(name)}"
        yield Item("import", text(field(name, "alias") or name), None, line)
