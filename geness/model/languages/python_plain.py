"""Rewrites Python that a test can spell in several ways into one spelling."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from string import Formatter

from tree_sitter import Node

from geness.model.languages.language import arguments_of, field, if_python_reads_it, is_inert, occurs_in_file, text

_CLAIMS = {
    "assertTrue": "({0})",
    "assertFalse": "not ({0})",
    "assertEqual": "({0}) == ({1})",
    "assertEquals": "({0}) == ({1})",
    "assertNotEqual": "({0}) != ({1})",
    "assertIs": "({0}) is ({1})",
    "assertIsNot": "({0}) is not ({1})",
    "assertIsNone": "({0}) is None",
    "assertIsNotNone": "({0}) is not None",
    "assertIn": "({0}) in ({1})",
    "assertNotIn": "({0}) not in ({1})",
    "assertLess": "({0}) < ({1})",
    "assertLessEqual": "({0}) <= ({1})",
    "assertGreater": "({0}) > ({1})",
    "assertGreaterEqual": "({0}) >= ({1})",
    "assertIsInstance": "isinstance({0}, {1})",
    "assertNotIsInstance": "not isinstance({0}, {1})",
}
_NEGATED = {"in": "not in", "is": "is not"}


def plainer(node: Node, source: str) -> str | None:
    match node.type:
        case "tuple_pattern" if node.named_child_count > 1 and node == field(node.parent, "left"):
            return ", ".join(text(part) for part in node.named_children if part.type != "comment")
        case "expression_statement" if node.named_child_count == 1:
            return _statement(node.named_children[0], source)
        case "raise_statement" if field(node, "cause"):
            return f"raise {text(node.named_children[0])}" if is_inert(node.named_children[-1]) else None
        case "import_from_statement" if len(names := node.children_by_field_name("name")) > 1:
            return f"from {text(field(node, 'module_name'))} import {', '.join(sorted(map(text, names)))}"
        case "not_operator":
            return _negation(node)
        case "class_definition":
            return re.sub(r"^(class \w+)\((?:object)?\):", r"\1:", text(node))
        case "function_definition":
            return _as_lambda(node)
        case "integer" | "float":
            return _evaluated(text(node))
        case "call":
            return _literal(node, source) or _formatted(node)
        case "binary_operator" | "string":
            return _formatted(node)
    return None


def _statement(inner: Node, source: str) -> str | None:
    if inner.type == "assignment" and text(field(inner, "left")) == "_" and not occurs_in_file(r"\b_[.(\[]", source):
        return text(field(inner, "right")) or None
    method = text(field(inner, "function")).removeprefix("self.")
    given = arguments_of(inner)
    if inner.type != "call" or not text(inner).startswith("self.") or any("splat" in part.type for part in given):
        return None
    # A file's own `assertEqual` may ask for anything.
    if occurs_in_file(rf"(?<!self\.)\b{re.escape(method)}\b|\.{re.escape(method)} *=", source):
        return None
    if method == "assertRaises" and len(given) > 1 and given[1].type != "keyword_argument":
        call = f"{text(given[1])}({', '.join(map(text, given[2:]))})"
        return f"with self.assertRaises({text(given[0])}):\n{' ' * (inner.start_point[1] + 4)}{call}"
    count = _CLAIMS.get(method, "").count("{")
    operands, message = given[:count], given[count:]
    if not count or len(operands) < count or any(part.type == "keyword_argument" for part in operands):
        return None
    return f"assert {_CLAIMS[method].format(*map(text, operands))}" if all(map(is_inert, message)) else None


def _as_lambda(function: Node) -> str | None:
    """Returns a function inside another as a lambda, if all that it does is return."""
    body, block = field(function, "body"), function.parent
    is_inner = block and block.parent and block.parent.type == "function_definition"
    found = re.fullmatch(r"def (\w+)\(([\w, *]*)\):\s*return (.+)", text(function))
    return (
        f"{found[1]} = lambda {found[2]}: ({found[3]})" if is_inner and found and body and "#" not in found[3] else None
    )


def _negation(node: Node) -> str | None:
    test = node.named_children[0]
    while test.type == "parenthesized_expression" and test.named_child_count == 1:
        test = test.named_children[0]
    if test.type != "comparison_operator" or test.child_count != 3 or test.children[1].type not in _NEGATED:
        return None
    return f"({text(test.children[0])} {_NEGATED[test.children[1].type]} {text(test.children[2])})"


def _literal(call: Node, source: str) -> str | None:
    """Returns `{1, 2}` for `set([1, 2])`, and the like."""
    name, given = text(field(call, "function")), arguments_of(call)
    rebinding = rf"(?m)(?:def|import.*) {name}\b|\b{name} *="
    if name not in ("set", "dict", "list", "tuple") or occurs_in_file(rebinding, source):
        return None
    if name == "dict" and all(part.type == "keyword_argument" for part in given):
        return "{" + ", ".join(f"'{text(field(part, 'name'))}': {text(field(part, 'value'))}" for part in given) + "}"
    if not given:
        return {"list": "[]", "tuple": "()"}.get(name)
    is_listed = len(given) == 1 and given[0].type in ("list", "tuple", "list_comprehension")
    return "{" + text(given[0])[1:-1] + "}" if name == "set" and is_listed and given[0].named_child_count else None


def _evaluated(number: str) -> str | None:
    with suppress(SyntaxError, ValueError):
        return repr(ast.literal_eval(number)).replace("inf", "1e999")
    return None


def _formatted(node: Node) -> str | None:
    """Returns an f-string for `%` or `format`, and a plain string for an f-string with nothing in it."""
    said = text(node)
    if not re.match(r"(?i)[fru]*['\"]", said) or (node.type == "string" and said[0] not in "fF"):
        return None
    with if_python_reads_it(), suppress(LookupError):
        match ast.parse(f"({said})", mode="eval").body:
            case ast.JoinedStr([ast.Constant(str(whole))]):
                return repr(whole)
            case ast.BinOp(ast.Constant(str(template)), ast.Mod(), right):
                values = right.elts if isinstance(right, ast.Tuple) else [right]
                if not re.search("%[^sr%]|%$", template.replace("%%", "")):
                    escaped = template.replace("{", "{{").replace("}", "}}")
                    fields = re.sub("%.", lambda found: {"%s": "{}", "%r": "{!r}"}.get(found[0], "%"), escaped)
                    return ast.unparse(ast.JoinedStr(list(_pieces(fields, values, []))))
            case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values, named):
                return ast.unparse(ast.JoinedStr(list(_pieces(template, values, named))))
    return None


def _pieces(template: str, values: list[ast.expr], named: list[ast.keyword]) -> Iterator[ast.expr]:
    """Yields the parts of the f-string that means the same as a `format` template with its values.

    Raises `LookupError` unless the template's fields and the values match.
    """
    given = {str(at): value for at, value in enumerate(values)} | {str(word.arg): word.value for word in named}
    used: list[str] = []
    for literal, name, layout, conversion in Formatter().parse(template):
        yield from [ast.Constant(literal)] if literal else []
        if name is not None:
            used.append(name or str(len(used)))
            if "{" in (layout or "") or isinstance(given[used[-1]], ast.Starred):
                raise LookupError(name)
            spec = ast.JoinedStr([ast.Constant(layout)]) if layout else None
            yield ast.FormattedValue(given[used[-1]], ord(conversion) if conversion else -1, spec)
    if set(given) != set(used):
        raise LookupError(template)
