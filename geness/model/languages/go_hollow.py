"""The function bodies of Go's hollow code, which only return a fixed value."""

import re

from tree_sitter import Node

from geness.model.languages.language import field, text

_ZEROS = {"bool": "false", "string": '""', "int": "0", "error": "nil"}
# The only error that needs no import is one of the runtime's.
_AN_ERROR = "func() (e error) { defer func() { e = recover().(error) }(); var m map[int]int; m[0] = 0; return }()"
_OTHERS = {"bool": "true", "string": '"?"', r"u?int\d*|float\d+|byte|rune": "1", "error": _AN_ERROR}


def other_body(function: Node) -> str | None:
    result = field(function, "result")
    if result is None:
        return None
    listed = result.named_children if result.type == "parameter_list" else []
    types = [field(node, "type") for node in listed for _ in node.children_by_field_name("name") or [node]] or [result]
    return f"{{ return {', '.join(_other(node) for node in types if node)} }}"


def zero_body(function: Node) -> str | None:
    result = field(function, "result")
    if field(function, "body") is None:
        return None
    listed = result.named_children if result and result.type == "parameter_list" else []
    if result is None or any(field(node, "name") for node in listed):
        return "{ return }"
    types = [field(node, "type") for node in listed if node.type != "comment"] or [result]
    return f"{{ return {', '.join(_zero(node) for node in types if node)} }}"


def _zero(kind: Node) -> str:
    is_nil = kind.type in ("pointer_type", "slice_type", "map_type", "function_type", "channel_type", "interface_type")
    return "nil" if is_nil else _ZEROS.get(text(kind), f"*new({text(kind)})")


def _other(kind: Node) -> str:
    made = {"pointer_type": f"new({text(kind)[1:]})", "slice_type": f"make({text(kind)}, 1)"}
    others = (other for name, other in _OTHERS.items() if re.fullmatch(name, text(kind)))
    return made.get(kind.type) or next(others, _zero(kind))
