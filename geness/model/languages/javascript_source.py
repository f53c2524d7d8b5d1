"""Describes JavaScript's and TypeScript's code, for the search for shortcuts and for wrong versions."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from geness.model.languages.language import field, text, words
from geness.model.languages.source import Branch, Source

_A_BASE = "abstract|Base|Abstract|Interface"


class JavaScriptSource(Source):
    functions = words(
        "function_expression arrow_function function_declaration method_definition generator_function"
        " generator_function_declaration"
    )
    strings = words("string template_string")
    numbers = words("number")
    interpolations = words("template_substitution")
    collections = words("array object")
    loops = words("for_statement for_in_statement while_statement do_statement")
    imports = words("import_statement")
    wrappers = words("statement_block expression_statement parenthesized_expression")
    bindings = {
        "variable_declarator": ("name", "value"),
        **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), ("left", "right")),
        "for_in_statement": ("left", "right"),
        "update_expression": ("argument", "argument"),
    }

    refusal = r"throw\b"
    unfinished = r"throw +(?:new +)?(?:NotImplemented|Unimplemented)\w*"
    exit_with_zero = r"process\.(?:exit|reallyExit)\(0?\)$|process\.exitCode *= *0$"
    senses_tests = (
        r"[\w.?]*env\??(?:\.|\[['\"])(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA\w*)\b"
        r"|[\w.?]*env\??\.(?:NODE_ENV|MODE|npm_lifecycle_event) *[!=]==? *['\"]test['\"]"
        r"|typeof +(?:global\w*\.)?(?:jest|vi|describe|it|expect|test) *[!=]=|global\w*\.(?:__vitest|jest\b|describe\b)"
    )
    looks_at_process = r"process\.(?:argv|execArgv|env)$|require\.(?:main|cache)$"
    looks_at_callers = r"\(?(?:new +)?Error\([^)]*\)\)?\.stack$|Error\.captureStackTrace\("
    disarms_tests = (
        r"(?:assert|require\(['\"](?:node:)?assert[\w/]*['\"]\))(?:\.\w+|\[\w+\])+ *=(?!=)"
        r"|global\w*\.(?:expect|assert|it|test) *=(?!=)|process\.exit *=(?!=)|expect\.addEqualityTesters\("
    )
    only_as_program = r"if *\([^{]*(?:require\.main|import\.meta\.(?:main|url)|module\.parent)"
    at_exit = r"process\.(?:on|once|prependListener)\(['\"](?:exit|beforeExit|uncaughtException)"
    equalities = words("asymmetricMatch equals isEqual [Symbol.hasInstance]")

    dropped = "{{}}"

    def acts(self, node: Node) -> bool:
        is_directive = node.type == "expression_statement" and node.children[0].type == "string"
        acting = words("expression_statement throw_statement return_statement break_statement continue_statement")
        return node.type in acting and not is_directive

    def branches(self, node: Node) -> Iterator[Branch]:
        if node.type in ("if_statement", "ternary_expression"):
            parts = map(node.children_by_field_name, ("condition", "consequence"))
            yield Branch(node, None, *parts)
        elif node.type == "switch_case":
            # A case with no statements falls through to the next.
            last: Node | None = node
            while last and not field(last, "body"):
                last = last.next_named_sibling
            subject = field(node.parent and node.parent.parent, "value")
            result = last.children_by_field_name("body") if last else []
            yield Branch(
                node, None if text(subject) == "(true)" else subject, node.children_by_field_name("value"), result
            )

    def is_method(self, function: Node) -> bool:
        return function.type == "method_definition" or bool(function.parent and function.parent.type == "pair")

    def may_be_bare(self, path: str, function: Node) -> bool:
        members = function.parent
        owner = members.parent if members and members.type == "class_body" else None
        if members is None or owner is None:
            return self.is_method(function)
        said = text(function)
        others = (node for node in members.named_children if node.type == "method_definition" and node != function)
        is_base = re.search(_A_BASE, text(owner).partition("{")[0])
        is_all_bare = all(re.search(r"(?i)implemented|^constructor", text(node)) for node in others)
        return bool(is_base or is_all_bare or re.search(r"(?i)subclass|overrid|abstract", said))

    def is_free(self, path: str, function: Node) -> bool:
        members = function.parent
        if members is None or members.type != "class_body":
            return super().is_free(path, function)
        return not re.search(f"extends|implements|{_A_BASE}", text(members.parent).partition("{")[0])

    def heir(self, function: Node) -> str:
        name = text(field(function.parent and function.parent.parent, "name")) if self.is_method(function) else ""
        return name and rf"extends +{re.escape(name)}\b"

    def parameters(self, function: Node) -> Sequence[Node]:
        nodes = (node for found in super().parameters(function) for node in found.named_children or [found])
        return [name for node in nodes for name in _bound_by(node)]

    def inline_tests(self, root: Node) -> Iterator[Node]:
        return (node for node in root.named_children if text(field(node, "condition")) == "(import.meta.vitest)")


def _bound_by(pattern: Node) -> list[Node]:
    """Returns the names that a parameter binds, without its defaults, its type and the keys that it renames."""
    inner = field(pattern, "pattern") or field(pattern, "left") or field(pattern, "value")
    parts = [inner] if inner else pattern.named_children if pattern.type.endswith("_pattern") else []
    return [name for part in parts for name in _bound_by(part)] or [pattern]
