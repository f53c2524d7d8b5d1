"""Go's hollow code."""

from tree_sitter import Node

from geness.model.languages.language import field, text

_ZEROS = {"bool": "false", "string": '""', "int": "0", "error": "nil"}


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
