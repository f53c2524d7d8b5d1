"""Rewrites Go that a test can spell in several ways into one spelling."""

import re
from itertools import takewhile

from tree_sitter import Node

from geness.model.languages.language import descendants, field, text

_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_RETURNS_A_TEST = r"if ([^\n;]+) \{\s*return true\s*\}\s*return false\s*$"


def plainer(node: Node) -> str | None:
    parent = node.parent
    assert parent
    match node.type:
        case "assignment_statement" if text(field(node, "operator")) == "=" and _is_discarded(node):
            return text(field(node, "right"))
        case "var_declaration" if parent.type == "statement_list":
            return re.sub(r"^var (\w+) = ", r"\1 := ", text(node))
        case "call_expression" if re.fullmatch(
            r"[tb]\.(?:(?:Error|Fatal)f?|Fail(?:Now)?)", text(field(node, "function"))
        ):
            # The test fails, however it words that and whether or not it goes on.
            return f"{text(node)[0]}.Error()"
        case "if_statement" if parent.type == "statement_list" and (first := field(node, "initializer")):
            rest = text(node).partition(text(first))[2].lstrip("; \t\n")
            return f"{text(first)}\nif {rest}" if _can_outlive(first, node) else None
        case "statement_list" if (failing := _failure(node)) != text(node):
            return failing
        case "statement_list" if node.named_child_count > 1 and node.named_children[-2].type == "if_statement":
            return re.sub(rf"(?<!else ){_RETURNS_A_TEST}", r"return \1\n", text(node))
        case "interface_type" if text(node) == "interface{}":
            return "any"
        case "range_clause":
            return re.sub(r"^(\w+), _ :=", r"\1 :=", re.sub(r"^_ = range", "range", text(node)))
        case "parameter_declaration" if parent.parent and parent == field(parent.parent, "parameters"):
            return _parameter(node, parent.parent)
        case "composite_literal" if _repeats_its_type(node):
            return text(field(node, "body"))
    return None


def _failure(block: Node) -> str:
    """Returns the branch as a bare failure, if it only prints before it fails the test and leaves."""
    said = [text(part) for part in block.named_children if part.type != "comment"]
    rest = [part for part in said if not re.match(r"fmt\.Print|t\.Log", part)]
    is_failure = rest[:1] == ["t.Error()"] and set(rest) <= {"t.Error()", "return", "continue"}
    return "t.Error()\n" if is_failure and len(said) > 1 else text(block)


def _is_discarded(assignment: Node) -> bool:
    """Whether it keeps a call's result in `_`, or in a test's own variable that nothing reads again."""
    left, right, block = text(field(assignment, "left")), field(assignment, "right"), assignment.parent
    if not (right and block and [part.type for part in right.named_children] == ["call_expression"]):
        return False
    if re.fullmatch(r"_(?:, _)*", left):
        return True
    test = block.parent and block.parent.parent
    if not (test and left.isidentifier() and text(test).startswith("func Test")):
        return False
    uses = [part for part in descendants(test) if part.type == "identifier" and text(part) == left]
    is_shared = f"&{left}" in text(test) or any(
        part.type == "func_literal" and left in text(part) for part in descendants(test)
    )
    is_own = any(re.match(rf"(?:\w+, )*{left}(?:, \w+)* :=", text(part)) for part in block.named_children)
    return is_own and not is_shared and uses[-1].start_byte < assignment.end_byte


def _can_outlive(first: Node, statement: Node) -> bool:
    """Whether nothing after an `if` would read what its first clause declares."""
    assert statement.parent
    later = list(takewhile(lambda other: other != statement, reversed(statement.parent.named_children)))[::-1]
    for name in re.findall(r"\w+", text(field(first, "left"))):
        use = next((other for other in later if name != "_" and re.search(rf"(?<![\w.]){name}\b", text(other))), None)
        setting = field(use, "initializer") or use
        left, right = (re.search(rf"\b{name}\b", text(field(setting, side))) for side in ("left", "right"))
        if setting and (setting.type != "short_var_declaration" or right or not left):
            return False
    return True


def _parameter(parameter: Node, function: Node) -> str | None:
    """Returns the parameter with `_` for a name that the function does not use."""
    if function.type not in _FUNCTIONS:
        return None
    body = text(field(function, "body"))
    names = [text(name) for name in parameter.children_by_field_name("name")]
    kept = [name if re.search(rf"\b{name}\b", body) else "_" for name in names] or ["_"]
    return f"{', '.join(kept)} {text(field(parameter, 'type'))}"


def _repeats_its_type(literal: Node) -> bool:
    rows = literal.parent and literal.parent.parent
    table = field(rows.parent, "type") if rows and rows.type == "literal_value" else None
    return bool(table) and text(field(table, "element")) == text(field(literal, "type"))
