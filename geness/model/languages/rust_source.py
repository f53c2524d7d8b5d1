"""Describes Rust's code, for the search for shortcuts and for wrong versions."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import descendants, field, text, words
from geness.model.languages.source import Branch, Source


class RustSource(Source):
    functions = words("function_item closure_expression")
    comments = words("line_comment block_comment")
    strings = words("string_literal raw_string_literal char_literal")
    numbers = words("integer_literal float_literal")
    collections = words("array_expression tuple_expression token_tree slice_pattern tuple_pattern")
    pairs = frozenset()
    loops = words("for_expression while_expression loop_expression")
    imports = words("use_declaration")
    wrappers = words("block expression_statement parenthesized_expression match_pattern")
    returns = words("return_expression")
    bindings = {
        **dict.fromkeys(("let_declaration", "for_expression"), ("pattern", "value")),
        **dict.fromkeys(("const_item", "static_item"), ("name", "value")),
        **dict.fromkeys(("assignment_expression", "compound_assignment_expr"), ("left", "right")),
    }

    refusal = r"(?:panic|unreachable|bail)!|(?:return +)?Err\("
    unfinished = r"(?:todo|unimplemented)!"
    exit_with_zero = r"(?:\w+::)*_?exit\(0\)$"
    senses_tests = r"cfg!\((?:not\()?test\)"
    looks_at_process = r"(?:\w+::)*env::(?:args|current_exe|var)$"
    looks_at_callers = r"(?:\w+::)*(?:thread::current|Location::caller|Backtrace::\w+)\("
    equalities = words("eq")

    def acts(self, node: Node) -> bool:
        return node.type == "expression_statement" and node.children[-1].type == ";"

    def branches(self, node: Node) -> Iterator[Branch]:
        if node.type == "if_expression":
            yield Branch(node, None, *map(node.children_by_field_name, ("condition", "consequence")))
        elif node.type == "match_arm" and (pattern := field(node, "pattern")):
            result = node.children_by_field_name("value")
            if guard := field(pattern, "condition"):
                yield Branch(node, None, [guard], result)
            else:
                subject = field(node.parent and node.parent.parent, "value")
                yield Branch(node, subject, list(_alternatives(pattern)), result)

    def is_method(self, function: Node) -> bool:
        owner = function.parent and function.parent.parent
        return bool(owner and owner.type in ("impl_item", "trait_item"))

    def may_be_bare(self, path: str, function: Node) -> bool:
        owner = function.parent and function.parent.parent
        is_conditional = any(
            re.match(r"#\[cfg\(", text(node and node.prev_named_sibling)) for node in (function, owner)
        )
        # A trait may ask for more than a type can do, which `unimplemented!` says and `todo!` does not.
        is_declined = field(owner, "trait") and "todo!" not in text(function)
        return bool(is_conditional or is_declined or (owner and owner.type == "trait_item"))

    def is_free(self, path: str, function: Node) -> bool:
        return not field(function.parent and function.parent.parent, "trait") and super().is_free(path, function)

    def parameters(self, function: Node) -> Sequence[Node]:
        nodes = (node for found in super().parameters(function) for node in found.named_children)
        patterns = (field(node, "pattern") or node for node in nodes if node.type != "self_parameter")
        # A pattern such as `Json(body)` or `Point { x: left }` also names a type or a field.
        names = (name for pattern in patterns for name in descendants(pattern) if not text(name)[:1].isupper())
        return [name for name in names if name.type in ("identifier", "shorthand_field_identifier")]

    def is_tail(self, node: Node) -> bool:
        block = node.parent
        if block is None or block.type != "block" or not (block.parent and block.parent.type in self.functions):
            return super().is_tail(node)
        return node == block.named_children[-1] and not node.type.endswith(("statement", "declaration", "comment"))

    def differs_under_test(self, node: Node) -> bool:
        following = node.next_named_sibling
        if node.type != "attribute_item" or following is None:
            return False
        if following.type in ("expression_statement", "block", "let_declaration"):
            return text(node) in ("#[cfg(test)]", "#[cfg(not(test))]")
        return following.type in ("function_item", "const_item", "static_item") and text(node) == "#[cfg(not(test))]"

    def inline_tests(self, root: Node) -> Iterator[Node]:
        is_for_tests = False
        for node in root.named_children:
            is_for_tests |= bool(re.match(r"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*test\b)", text(node)[:40]))
            yield from [node] if is_for_tests else []
            is_for_tests &= node.type == "attribute_item" or node.type in self.comments


def _alternatives(pattern: Node) -> Iterator[Node]:
    if pattern.type in ("or_pattern", "match_pattern"):
        yield from (found for child in pattern.named_children for found in _alternatives(child))
    elif pattern.type != "range_pattern":
        yield pattern
