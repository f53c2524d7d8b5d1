"""Rust, with `cargo test`: files of tests, and the test modules inside source files."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import tree_sitter_rust
from tree_sitter import Node

from geness.model.languages import rust_hollow, rust_plain
from geness.model.languages.language import Language, Unit, UnparsedError, all_but, field, occurs_in_file, text, words
from geness.model.languages.rust_source import RustSource

_TEST = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b"
_FOR_TESTS = r"#\[cfg\((?:all\(.*?)?(?<!not\()(?<!any\()\btest\b"
_IDLE = r"#!?\[(?:allow|warn|deny|expect|doc|inline|rustfmt|track_caller|must_use|macro_use)\b"


class Rust(Language):
    source = RustSource()
    blocks = words("block")
    tables = words("array_expression")
    functions = words("function_item closure_expression")
    exits = words("return_expression break_expression continue_expression")
    noise = words("line_comment block_comment , ; empty_statement visibility_modifier")
    strings = frozenset()
    names = words("identifier type_identifier")
    declarations = {
        **dict.fromkeys(("let_declaration", "for_expression", "parameter"), "pattern"),
        **dict.fromkeys(("function_item", "const_item", "static_item", "macro_definition"), "name"),
        "use_declaration": "argument",
        "closure_parameters": "",
    }
    assignments = dict.fromkeys(("assignment_expression", "compound_assignment_expr"), "left")
    assertion = (
        r"(?:\w+::)*(?:(?:debug_|prop_)?assert\w*!|(?:assert|check|verify)\w*\(|e?println!)(?![\s\S]*\breturn\b)"
    )
    expecting_failure = r"should_panic|catch_unwind"
    inline_marker = "#[cfg(test)]"
    drops_values = True

    def grammar(self) -> object:
        return tree_sitter_rust.language()

    def units(self, root: Node, *, inline: bool) -> Sequence[Unit]:
        units: list[Unit] = []
        attributes: list[Node] = []
        for node in root.named_children:
            if node.type == "attribute_item":
                attributes.append(node)
            elif node.type not in self.noise:
                units += self._read(node, attributes, inline=inline)
                attributes = []
        return units

    def zero_body(self, function: Node) -> str | None:
        return rust_hollow.zero_body(function)

    def is_iterated(self, node: Node) -> bool:
        parent = node.parent
        if parent and parent.type == "field_expression" and text(field(parent, "field")) in ("iter", "into_iter"):
            return bool(parent.parent and self.is_iterated(parent.parent))
        if parent and parent.type == "reference_expression":
            return self.is_iterated(parent)
        loop = text(parent) if parent and parent.type == "for_expression" and node == field(parent, "value") else ""
        return "assert" in loop and not re.search(r"\b(?:break|return)\b", loop)

    def is_test_body(self, block: Node) -> bool:
        attribute = block.parent.prev_named_sibling if block.parent and block.parent.type == "function_item" else None
        return bool(re.match(_TEST, text(attribute)))

    def plainer(self, node: Node, source: str) -> str | None:
        # A file's own `assert!` may ask for anything.
        return (
            None
            if occurs_in_file(r"macro_rules! *assert(?:_eq|_ne)?\b|\buse .*\bassert", source)
            else rust_plain.plainer(node)
        )

    def split_tests(self, source: bytes) -> tuple[bytes, bytes]:
        try:
            units = self.units(self.parse(source).root_node, inline=True)
        except UnparsedError:
            code, *tests = source.partition(self.inline_marker.encode())
            return code, b"".join(tests)
        spans = {
            (unit.first.start_byte, unit.last.end_byte)
            for unit in units
            if is_for_tests(source[unit.first.start_byte : unit.last.start_byte].decode())
        }
        items = b"\n".join(source[start:end] for start, end in sorted(spans))
        for start, end in sorted(spans, reverse=True):
            source = source[:start] + source[end:]
        return source, items

    def parts(self, node: Node) -> list[Node]:
        if node.type != "token_tree":
            return super().parts(node)
        if node.children[0].type == "{":
            return _without_standard_imports([child for child in node.children if not child.type.endswith("comment")])
        # Inside a macro nothing is parsed, so only a last comma is idle, and an assertion's message.
        parts = [child for child in node.children if not child.type.endswith("comment")]
        commas = [at for at, part in enumerate(parts) if part.type == ","]
        operands = {"assert": 1, "assert_eq": 2, "assert_ne": 2}.get(text(field(node.parent, "macro")))
        end = commas[operands - 1] if operands and len(commas) >= operands else None
        if end and (end == len(parts) - 2 or parts[end + 1].type == "string_literal"):
            return parts[1:end]
        return parts[1 : -2 if commas[-1:] == [len(parts) - 2] else -1]

    def _read(self, node: Node, attributes: Sequence[Node], *, inline: bool) -> Iterator[Unit]:
        marks = [mark for mark in attributes if not re.match(_IDLE, text(mark))]
        name, body = text(field(node, "name")), field(node, "body")
        unit = Unit("binding", name, [*attributes, node][0], node, all_but(node, "name"), marks=marks, binds=[name])
        is_test = any(re.match(_TEST, text(mark)) for mark in marks)
        is_source = inline and not is_test and not any(re.match(_FOR_TESTS, text(mark)) for mark in marks)
        if node.type == "mod_item" and body:
            if members := self.units(body, inline=is_source):
                has_tests = any(member.kind in ("test", "group") for member in members)
                yield unit._replace(kind="group", nodes=(), binds=(), members=members) if has_tests else unit
        elif node.type == "inner_attribute_item":
            if text(node).startswith("#![cfg("):
                yield unit._replace(kind="hook", name=text(node), binds=())
        elif is_source and not (node.type == "macro_definition" and name.startswith(("assert", "panic"))):
            return
        elif is_test or node.type == "mod_item":
            yield unit._replace(kind="test", binds=())
        elif node.type == "use_declaration":
            for path, alias in used_paths(field(node, "argument"), ""):
                # What the standard library has cannot be a stand-in, and a glob gives way to every other name.
                shadows = alias != "*" and not path.startswith(("std::", "core::", "alloc::", f"{alias}::{alias}"))
                value = path.removeprefix("crate::")
                yield Unit("binding", alias, unit.first, node, value=value, binds=[alias], shadows=shadows)
        elif node.type == "impl_item":
            implemented = re.findall(r"\w+", text(field(node, "type")))[:1]
            yield unit._replace(name=f"impl {text(field(node, 'type'))}", binds=implemented, shadows=False)
        elif name:
            yield unit
        else:
            yield _made_by_macro(unit._replace(kind="test", name=text(node).partition("\n")[0][:60], binds=()))


def is_for_tests(attributes: str) -> bool:
    return bool(re.search(f"{_FOR_TESTS}|{_TEST}", attributes))


def _without_standard_imports(tokens: list[Node]) -> list[Node]:
    """Returns the tokens without any `use` of the standard library, since what that has cannot be a stand-in."""
    kept, is_importing = [], False
    for token, following in pairwise([*tokens, None]):
        is_importing = is_importing or (text(token) == "use" and text(following) in ("std", "core", "alloc"))
        kept += [token] if token and not is_importing else []
        is_importing = is_importing and not text(token).endswith(";")
    return kept


def _made_by_macro(whole: Unit) -> Unit:
    """Returns a macro such as `quickcheck!` as a group, with a test for each function. Any other is one test."""
    tokens = whole.last.children[-1].children[1:-1] if whole.last.type == "macro_invocation" else []
    tests, item = [], []
    for token in tokens:
        item += [] if token.type.endswith("comment") else [token]
        names = [after for before, after in pairwise(item) if before.type == "fn"]
        if names and token.type == "token_tree" and text(token).startswith("{"):
            tests.append(Unit("test", text(names[0]), item[0], token, [part for part in item if part != names[0]]))
            item = []
    if item or not tests:
        return whole
    return whole._replace(
        kind="group", name=f"{text(whole.last.children[0])}!", nodes=whole.last.children[:1], members=tests
    )


def used_paths(node: Node | None, prefix: str) -> Iterator[tuple[str, str]]:
    """Yields each path of a `use`, with the name that it gets."""
    if node is None or node.type.endswith("comment"):
        return
    if node.type == "scoped_use_list":
        yield from used_paths(field(node, "list"), f"{prefix}{text(field(node, 'path'))}::")
    elif node.type == "use_list":
        for child in node.named_children:
            yield from used_paths(child, prefix)
    else:
        path = (prefix + text(field(node, "path") if node.type == "use_as_clause" else node)).removesuffix("::self")
        yield path, text(field(node, "alias")) or path.rpartition("::")[2]


RUST = Rust()
