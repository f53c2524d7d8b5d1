"""Reads a Go file as items, for making hollow code."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from geness.model.hollow.items import Item, Reader, squeezed
from geness.model.languages import go_hollow
from geness.model.languages.language import descendants, field, text

_IMPORT = r'(?m)^import (?:(\w+) )?"(.+)"$'


class GoReader(Reader):
    def items(self, node: Node, attributes: str) -> Iterator[Item]:
        name = ", ".join(text(part) for part in node.children_by_field_name("name") if part.is_named)
        match node.type:
            case "function_declaration" | "method_declaration":
                owner = re.findall(r"\w+", "".join(_types(field(node, "receiver"))))[:1]
                taken, given = (_types(field(node, part)) for part in ("parameters", "result"))
                signature = f"{squeezed(field(node, 'type_parameters'))} {taken} {given}"
                yield Item("function", name, node, variant="".join(owner), signature=signature)
            case "import_declaration":
                for spec in _specs(node):
                    line = " ".join(["import", *text(spec).split()])
                    yield Item("import", "", None, line, variant=line, is_head=True)
            case "type_declaration" | "var_declaration":
                keyword = text(node.children[0])
                for spec in _specs(node):
                    yield from (item._replace(before=f"{keyword} ") for item in self.items(spec, ""))
            case "const_declaration":
                # The constants of a block may repeat the line above, or count with `iota`.
                first = "".join(text(field(spec, "name")) for spec in _specs(node)[:1])
                is_block = any(part.type == "(" for part in node.children)
                yield Item("group", first, node, bodies=[node]) if is_block else Item("value", first, node)
            case "type_spec" | "type_alias":
                yield Item("type", name, node)
            case "var_spec" | "const_spec":
                yield Item("value", name, node)
            case _:
                yield Item("fixed", "", node, is_head=node.type == "package_clause")

    def other_body(self, function: Node) -> str | None:
        return go_hollow.other_body(function)

    def finished(self, hollow: str, versions: Sequence[str]) -> str:
        """Returns the file with each import that it no longer uses named `_`, since Go refuses an unused one."""
        used, known = self._qualifiers(hollow), {name for version in versions for name in self._qualifiers(version)}
        return re.sub(_IMPORT, partial(_blank_if_unused, known - used, set()), hollow)

    def namespace(self, path: str) -> str:
        is_conditional = self.language.is_conditional(path, b"")
        return path if is_conditional else path.rpartition("/")[0]

    def _qualifiers(self, source: str) -> set[str]:
        nodes = descendants(self.language.parser.parse(source.encode()).root_node)
        return {text(field(node, "operand") or field(node, "package")) for node in nodes}


def _blank_if_unused(unused: set[str], taken: set[str], found: re.Match[str]) -> str:
    last = re.sub(r"[/.]v\d+$", "", found[2]).rpartition("/")[2]
    names = {found[1]} if found[1] else {re.sub(r"\W", "", last), *re.findall(r"\w+", last)} - {"go"}
    is_spare = found[2] != "C" and not names.isdisjoint(unused | taken)
    taken.add(found[1] or last)
    return f'import _ "{found[2]}"' if is_spare else found[0]


def _specs(node: Node) -> list[Node]:
    listed = (inner for part in node.named_children for inner in (part, *part.named_children))
    return [part for part in listed if part.type.endswith(("_spec", "type_alias"))]


def _types(node: Node | None) -> list[str]:
    if node is None or node.type != "parameter_list":
        return [squeezed(node)]
    return [
        "..." * part.type.startswith("variadic") + squeezed(field(part, "type"))
        for part in node.named_children
        if part.type != "comment"
        for _ in part.children_by_field_name("name") or [part]
    ]
