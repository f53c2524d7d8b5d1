"""Describes Go's code, for the search for shortcuts and for wrong versions."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import field, text, words
from geness.model.languages.source import Branch, Source

_FOR_A_PLATFORM = r"_(?:windows|darwin|linux|plan9|js|wasm|wasip1|\w*bsd|solaris|aix|android|ios)(?:_\w+)?\.go$"


class GoSource(Source):
    functions = words("function_declaration method_declaration func_literal")
    strings = words("interpreted_string_literal raw_string_literal rune_literal")
    numbers = words("int_literal float_literal")
    collections = words("literal_value")
    pairs = words("keyed_element")
    loops = words("for_statement")
    imports = words("import_declaration")
    wrappers = words(
        "block statement_list expression_statement parenthesized_expression expression_list literal_element"
    )
    bindings = {
        **dict.fromkeys(("short_var_declaration", "assignment_statement", "range_clause"), ("left", "right")),
        **dict.fromkeys(("var_spec", "const_spec"), ("name", "value")),
    }

    refusal = r"panic\(|return\b.*\b(?:errors\.New|fmt\.Errorf|[eE]rr[A-Z]\w*)"
    unfinished = r"return\b.*\b[eE]rr(?:NotImplemented|Unimplemented)\b"
    exit_with_zero = r"(?:os|syscall)\.Exit\(0\)$"
    senses_tests = r"testing\.Testing\(\)|flag\.Lookup\(\"test\."
    looks_at_process = r"os\.(?:Args|Executable|Getenv)$"
    looks_at_callers = r"runtime\.(?:Callers?|Stack)\(|debug\.Stack\("
    equalities = words("Equal Equals Is")
    initialisers = words("init")

    def acts(self, node: Node) -> bool:
        acting = "expression assignment inc dec send return break continue"
        is_in_block = node.parent is not None and node.parent.type in ("block", "statement_list")
        return is_in_block and node.type.removesuffix("_statement") in words(acting)

    def branches(self, node: Node) -> Iterator[Branch]:
        if node.type == "if_statement":
            yield Branch(node, None, *map(node.children_by_field_name, ("condition", "consequence")))
        elif node.type == "expression_case":
            labels, *result = node.named_children
            yield Branch(node, field(node.parent, "value"), labels.named_children, result)

    def is_method(self, function: Node) -> bool:
        return function.type == "method_declaration"

    def may_be_bare(self, path: str, function: Node) -> bool:
        is_placeholder = re.search(r"(?i)unimplemented|base|no-?op|mock|fake|stub", text(field(function, "receiver")))
        is_built_apart = re.search(r"(?m)^//go:build |^// Code generated ", text(function.parent))
        return bool(is_placeholder or is_built_apart or re.search(_FOR_A_PLATFORM, path))

    def is_free(self, path: str, function: Node) -> bool:
        # Nothing shows which interfaces a method is for.
        return not self.is_method(function) and super().is_free(path, function)

    def parameters(self, function: Node) -> Sequence[Node]:
        declared = (node for found in super().parameters(function) for node in found.named_children)
        return [name for node in declared for name in node.children_by_field_name("name")]
