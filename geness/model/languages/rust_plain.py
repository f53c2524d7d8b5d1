"""Rewrites Rust's assertions into one spelling."""

from tree_sitter import Node

from geness.model.languages.language import field, text

_SIGNS = {"==": "assert_eq", "!=": "assert_ne"}


def plainer(node: Node) -> str | None:
    if node.type != "macro_invocation":
        return None
    name, tokens = text(field(node, "macro")), node.children[-1].children[1:-1]
    said = [text(token) for token in tokens]
    # With one of these, a comma or a sign may belong to a part of the expression.
    if {"|", "||", "&&", "<", ">", "if", "match"} & set(said) or any("comment" in token.type for token in tokens):
        return None

    def between(start: int, end: int) -> str:
        whole = node.text or b""
        return whole[tokens[start].start_byte - node.start_byte : tokens[end - 1].end_byte - node.start_byte].decode()

    ends = [*(at for at, word in enumerate(said) if word == ","), len(said)]
    signs = [at for at, word in enumerate(said[: ends[0]]) if word in _SIGNS]
    if name == "assert" and len(signs) == 1 and 0 < signs[0] < ends[0] - 1:
        return f"{_SIGNS[said[signs[0]]]}!({between(0, signs[0])}, {between(signs[0] + 1, ends[0])})"
    if name not in _SIGNS.values() or len(ends) < 2 or not 0 < ends[0] < ends[1] - 1:
        return None
    sides = sorted([between(0, ends[0]), between(ends[0] + 1, ends[1])], key=lambda side: "".join(side.split()))
    if name == "assert_eq" and "true" in sides:
        return f"assert!({sides[sides[0] == 'true']})"
    return f"{name}!({', '.join(sides)})"
