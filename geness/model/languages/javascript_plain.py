"""Rewrites JavaScript that a test can spell in several ways into one spelling."""

import re

from tree_sitter import Node

from geness.model.languages.language import arguments_of, field, is_inert, text

# How many arguments each of Node's assertions takes before its message.
_OPERANDS = {r"assert(?:\.ok)?": 1, r"assert\.(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual|assert\.match": 2}
_BRANCHING = ("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement")


def plainer(node: Node) -> str | None:
    parent = node.parent
    assert parent
    if parent.type == "arrow_function" and node == field(parent, "body") and node.type != "statement_block":
        return f"{{ return ({text(node)}) }}"
    is_branch = parent.type in _BRANCHING and node not in (field(parent, "initializer"), field(parent, "condition"))
    if is_branch and node.type.endswith("_statement") and node.type not in ("if_statement", "empty_statement"):
        return f"{{ {text(node)} }}"
    match node.type:
        case "variable_declaration" | "lexical_declaration" if parent.type == "statement_block":
            declared = [text(part) for part in node.named_children if part.type == "variable_declarator"]
            return " ".join(f"{text(node.children[0])} {one};" for one in declared) if declared[1:] else None
        case "template_string" if parent.type != "call_expression":
            return _joined(node)
        case "string" if node == field(parent, "key"):
            return text(node)[1:-1] if re.fullmatch(r"[A-Za-z]\w*", text(node)[1:-1]) else None
        case "shorthand_property_identifier":
            return f"{text(node)}: {text(node)}"
        case "method_definition" if parent.type == "object":
            return re.sub(r"^(async )?(\w+) *\(", r"\2: \1function (", text(node))
        case "subscript_expression" if re.fullmatch(r"(['\"])[A-Za-z_]\w*\1", text(field(node, "index"))):
            return None if "?." in text(node) else f"{text(field(node, 'object'))}.{text(field(node, 'index'))[1:-1]}"
        case "new_expression" if not field(node, "arguments"):
            return f"{text(node)}()"
        case "number" if re.fullmatch(r"\d*\.\d*", text(node)):
            return repr(float(text(node))).removesuffix(".0")
        case "call_expression":
            return _without_message(node)
    return None


def _joined(template: Node) -> str:
    """Returns a template as a sum of strings."""
    said, start = template.text or b"", 1
    pieces = []
    for part in [*(part for part in template.children if part.type == "template_substitution"), None]:
        end = part.start_byte - template.start_byte if part else len(said) - 1
        escaped = re.sub(
            r"(?s)\\.|['\n]", lambda c: {"'": r"\'", "\n": r"\n"}.get(c[0], c[0]), said[start:end].decode()
        )
        pieces += [f"'{escaped}'"] if escaped else []
        if part:
            pieces.append(f"({text(part)[2:-1]})")
            start = part.end_byte - template.start_byte
    is_text = any(piece.startswith("'") for piece in pieces[:2])
    pieces = pieces if is_text else ["''", *pieces]
    return f"({' + '.join(pieces)})" if pieces[1:] else pieces[0]


def _without_message(call: Node) -> str | None:
    called, given = text(field(call, "function")), arguments_of(call)
    count = next((count for pattern, count in _OPERANDS.items() if re.fullmatch(pattern, called)), 0)
    if not count or any(part.type == "spread_element" for part in given) or not all(map(is_inert, given[count:])):
        return None
    if called == "assert.ok" or given[count:]:
        return f"{called.removesuffix('.ok')}({', '.join(map(text, given[:count]))})"
    return None
