"""Reads a Rust file as items, for making hollow code."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.hollow.items import Item, Reader, squeezed, statement
from geness.model.languages import rust_hollow
from geness.model.languages.language import field, text, words
from geness.model.languages.rust import is_for_tests, used_paths

_TYPES = words("struct_item enum_item union_item type_item associated_type function_signature_item")


class RustReader(Reader):
    attributes = words("attribute_item")
    silencer = "#![allow(warnings, unused)]\n"

    def items(self, node: Node, attributes: str) -> Iterator[Item]:
        name, body = text(field(node, "name")), field(node, "body")
        variant = "".join(re.findall(r"#\[cfg\(.*?\)\]", attributes))
        visibility = "".join(f"{text(part)} " for part in node.children if part.type == "visibility_modifier")
        if is_for_tests(attributes) or node.type in ("inner_attribute_item", "foreign_mod_item", "shebang"):
            yield Item("fixed", "", node, is_head=node.type in ("inner_attribute_item", "shebang"))
        elif node.type == "function_item":
            parameters = field(node, "parameters")
            types = [field(part, "type") or part for part in parameters.named_children] if parameters else []
            around = (part for part in node.children if part not in (parameters, body))
            signature = visibility + squeezed(*around, *types)
            yield Item("function", name, node, variant=variant, signature=signature)
        elif node.type == "use_declaration":
            for path, alias in used_paths(field(node, "argument"), ""):
                line = f"{visibility}use {path}{'' if path.rpartition('::')[2] == alias else f' as {alias}'};"
                yield Item(
                    "import", path if alias in "*_" else alias, None, line, variant=variant, signature=visibility
                )
        elif node.type == "impl_item" and body:
            owner = "".join(re.findall(r"\w+", text(field(node, "type")))[:1])
            implemented = squeezed(field(node, "trait"), field(node, "type"))
            yield Item("group", owner, node, variant=f"{variant} impl {implemented}", bodies=[body])
        elif node.type in ("mod_item", "trait_item", "extern_crate_declaration"):
            variant += "" if node.type == "trait_item" else node.type
            yield Item("group" if body else "type", name, node, variant=variant, bodies=[body] if body else [])
        elif name:
            yield Item("type" if node.type in _TYPES else "value", name, node, variant=variant, signature=visibility)
        elif node.type != "empty_statement":
            # What a macro makes is not known, and may be tests.
            item = statement(node, "" if text(node).endswith((";", "}")) else ";")
            yield item._replace(kind="fixed") if "#[test]" in text(node) else item

    def other_body(self, function: Node) -> str | None:
        return rust_hollow.other_body(function)

    def finished(self, hollow: str, versions: Sequence[str]) -> str:
        return re.sub(r"(?m)^#!\[(?:deny|forbid)\(", "#![allow(", hollow)
