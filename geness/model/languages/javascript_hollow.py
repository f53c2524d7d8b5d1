"""The function bodies of JavaScript's and TypeScript's hollow code, which only return a fixed value."""

import re

from tree_sitter import Node

from geness.model.languages.language import field, text

_ZEROS = {"boolean|\\w+ is .*": "false", "number": "0", "string": '""', r"[\w.]+\[\]|Array<.*>": "[]"}
_OTHERS = {"false": "true", "0": "1", '""': '"?"', "[]": "[null] as never", "undefined as never": "[null] as never"}


def other_body(function: Node) -> str | None:
    body, zero = field(function, "body"), zero_body(function) or ""
    if body is None or (body.type == "statement_block" and not re.search(r"\breturn [^;]", text(body))):
        return None
    value = zero.removeprefix("{ return ").removesuffix("; }")
    return f"{{ return {_OTHERS.get(value, '[null]')}; }}" if "super" not in zero else None


def zero_body(function: Node) -> str | None:
    if field(function, "body") is None:
        return None
    if function.type == "method_definition" and text(field(function, "name")) == "constructor":
        owner = function.parent and function.parent.parent
        is_derived = owner and any(text(part).startswith("extends") for part in owner.named_children)
        return "{ super(); }" if is_derived else "{}"
    returned = text(field(function, "return_type")).lstrip(": ")
    if not returned or returned == "void" or any(part.type == "*" for part in function.children):
        return "{}"
    if any(part.type == "async" for part in function.children):
        returned = re.sub(r"^Promise<(.*)>$", r"\1", returned)
    zeros = (zero for name, zero in _ZEROS.items() if re.fullmatch(name, returned))
    return f"{{ return {next(zeros, 'undefined as never')}; }}"
