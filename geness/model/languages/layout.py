"""Whether two versions of a file differ only in layout: the same syntax tree, and the same comments."""

import ast
import inspect
import re
from collections.abc import Iterator

from tree_sitter import Node

from geness.model.languages.language import Language, UnparsedError, descendants, field, if_python_reads_it, text, words
from geness.model.languages.registry import language_of
from geness.model.wording import phrase

_OPENINGS, _CLOSINGS = words("( [ { ,"), words(") ] } > |")
# Where a semicolon is no mere end of a statement.
_COUNTS_SEMICOLONS = words("for_clause array_expression array_type token_tree")
# Lists in which any separator may stand, or none.
_FREELY_SEPARATED = words("object_type interface_body class_body match_arm where_clause")
_TEXTS = words("string_literal raw_string_literal interpreted_string_literal char_literal rune_literal regex")


def why_not_layout(path: str, old: bytes, new: bytes) -> str | None:
    """Returns how a file changed beyond its layout, or None if only that changed.

    The words complete "The file ... after the task was completed".
    """
    if old == new:
        return None
    language = language_of(path)
    if language is None:
        return phrase("is in no language that Geness parses, and changed")
    try:
        roots = [language.parse(source).root_node for source in (old, new)]
    except UnparsedError as error:
        return phrase("{own_cause}, and changed", own_cause=error)
    trees = _python_trees(old, new) if path.endswith(".py") else None
    first, second = trees or (list(_shape(language, root, is_rust=path.endswith(".rs"))) for root in roots)
    if first != second:
        return phrase("had its code changed")
    return None if _comments(roots[0]) == _comments(roots[1]) else phrase("had a comment changed")


def _comments(root: Node) -> list[str]:
    """Returns the comments with their spacing evened out. Formatters put a space after the mark, and indent anew."""
    found = (text(node) for node in descendants(root) if node.type in ("comment", "line_comment", "block_comment"))
    return [" ".join(re.sub(r"^(#(?!!)|//(?!\w+:\w)[/!]?)", r"\1 ", comment).split()) for comment in found]


def _python_trees(*sources: bytes) -> list[object] | None:
    """Returns a dump of each source's syntax tree, or None if its syntax is newer than this interpreter."""
    with if_python_reads_it():
        return [ast.dump(_with_tidy_strings(ast.parse(source))) for source in sources]
    return None


def _with_tidy_strings(tree: ast.AST) -> ast.AST:
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        # A string that stands alone is documentation, which formatters indent and trim.
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            node.value.value = "\n".join(map(str.rstrip, inspect.cleandoc(node.value.value).strip().splitlines()))
    return tree


def _shape(language: Language, root: Node, *, is_rust: bool) -> Iterator[object]:
    """Yields the tree as a flat list, without what a formatter may add or take away."""
    waiting: list[Node | None] = [root]
    # Noted on the way down, since finding a node's parent takes as long as the tree is deep.
    keys: set[Node | None] = set()
    while waiting:
        node = waiting.pop()
        if node is None:
            yield None
        elif (value := _value(language, node, is_key=node in keys)) is not None:
            yield value
        else:
            keys.add(field(node, "key"))
            parts = [part for part in node.children if "comment" not in part.type]
            if inner := _only_wrapped(node, parts):
                waiting.append(inner)
                continue
            yield node.type
            kept = (part for at, part in enumerate(parts) if not _is_spare(node, parts, at, is_rust=is_rust))
            waiting += [None, *reversed(list(kept))]


def _value(language: Language, node: Node, *, is_key: bool) -> object:
    """Returns the value of a node that is compared as a whole, such as a string or a token. None for any other."""
    if node.type in _TEXTS:
        return node.type, text(node)
    if node.type in language.strings:
        return "key" if is_key else "string", language.string_value(node)
    if node.type == "jsx_text":
        return node.type, re.sub(r"\s+", " ", re.sub(r"^\s*\n\s*|\s*\n\s*$", "", text(node)))
    if node.child_count:
        return None
    return "key" if is_key else node.type, text(node).lower() if node.type == "number" else text(node)


def _only_wrapped(node: Node, parts: list[Node]) -> Node | None:
    """Returns the node inside parentheses that change nothing, or None. The tree has the order of operations."""
    if node.type in ("parenthesized_expression", "parenthesized_type") and len(parts) == 3:
        return None if "?." in text(parts[1]) and node == field(node.parent, "object") else parts[1]
    if node.type == "formal_parameters" and node.parent and node.parent.type == "arrow_function":
        named = [part for part in parts if part.is_named]
        alone = named[0] if len(named) == 1 and text(named[0]).isidentifier() else None
        return alone and next(iter(alone.children), alone)
    return None


def _is_spare(node: Node, parts: list[Node], at: int, *, is_rust: bool) -> bool:
    kind = parts[at].type
    if kind == ";":
        return not is_rust and node.type not in _COUNTS_SEMICOLONS
    if kind == ",":
        is_last = at + 1 == len(parts) or parts[at + 1].type in _CLOSINGS
        return node.type in _FREELY_SEPARATED or (is_last and parts[at - 1].type not in _OPENINGS)
    return kind == "jsx_text" and "\n" in text(parts[at]) and not text(parts[at]).strip()
