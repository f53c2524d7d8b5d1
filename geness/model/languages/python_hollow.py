"""The function bodies of Python's hollow code, which only return a fixed value."""

import re

from tree_sitter import Node

from geness.model.languages.language import descendants, field, text, words

_FUNCTIONS = words("function_definition lambda")
_ZEROS = {
    "bool": "False",
    "int": "0",
    "float": "0.0",
    "str": '""',
    "bytes": 'b""',
    "list|List|Sequence|Iterable|Collection": "[]",
    "dict|Dict|Mapping": "{}",
    "set|Set": "set()",
    "tuple|Tuple": "()",
}
_OTHERS = {"bool": "True", "int": "1", "float": "1.0", "str": '"?"', "bytes": 'b"?"'}


def other_body(function: Node) -> str | None:
    body = field(function, "body")
    if body is None or function.type == "lambda":
        return body and "[None]"
    inside = list(descendants(body, _FUNCTIONS))
    if any(node.type == "yield" for node in inside):
        return "yield None"
    has_result = any(node.type == "return_statement" and node.named_children for node in inside)
    return f"return {_OTHERS.get(text(field(function, 'return_type')), '[None]')}" if has_result else None


def zero_body(function: Node) -> str | None:
    body = field(function, "body")
    if body is None or function.type == "lambda":
        return body and "None"
    returned = text(field(function, "return_type")).strip("'\"")
    zeros = (zero for name, zero in _ZEROS.items() if re.fullmatch(rf"(?:\w+\.)*(?:{name})(?:\[.*\])?", returned))
    is_generator = any(node.type == "yield" for node in descendants(body, _FUNCTIONS))
    statements = ["return", "yield"] if is_generator else [f"return {next(zeros, 'None')}"]
    # A docstring may be a doctest, or a command's help.
    docstring = [
        text(node)
        for node in body.named_children[:1]
        if node.named_children[:1] and node.named_children[0].type == "string" and node.type == "expression_statement"
    ]
    before = (function.text or b"")[: body.start_byte - function.start_byte].decode().rpartition("\n")[2]
    return ("; " if before.strip() else f"\n{before}").join([*docstring, *statements])
