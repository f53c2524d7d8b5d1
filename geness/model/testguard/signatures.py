"""The functions that a task gave new required parameters, which every call in the tests then has to pass."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from tree_sitter import Node

from geness.model.languages.language import UnparsedError, descendants, field, text
from geness.model.languages.registry import language_of

# The new parameters of a function, by their places.
Gained = Mapping[int, str]
# Nothing, a flag, or a default. Any other value could tell the code what the test expects.
_NEUTRAL = r"""(?i:nil|none|true|false)|0|""|''|\[\]|\{\}|&?(?:mut )?[\w.:]+(?:\(\))?|[\w.\[\]]+\{\}"""
_OPTIONAL = r"default_parameter|splat|variadic"


def gained_parameters(edits: Mapping[str, tuple[bytes | None, bytes | None]]) -> dict[str, Gained]:
    """Returns what each function gained, if it kept its old parameters in order, and its namesakes did the same."""
    found: dict[str, list[Gained]] = {}
    for path, (old, new) in edits.items():
        before, after = (_signatures(path, content) if old and new else {} for content in (old, new))
        for key in before.keys() & after.keys():
            then, now = list(map(text, before[key])), after[key]
            gained = {at: node for at, node in enumerate(now) if text(node) not in then}
            is_kept = then == [text(node) for node in now if text(node) in then] and all(
                map(_is_required, gained.values())
            )
            found.setdefault(key[0], []).append({at: text(node) for at, node in gained.items()} if is_kept else {})
    return {name: every[0] for name, every in found.items() if every[0] and all(one == every[0] for one in every)}


def without_gained(arguments: Sequence[Node], gained: Gained, taken: Collection[str]) -> list[Node] | None:
    """Returns the parts of a call's arguments less those for new parameters, or None if one of those is not neutral.

    `taken` are the test's own names, whose values may be what it expects.
    """
    groups: list[list[Node]] = [[]]
    for part in arguments:
        is_new_argument = part.parent and part.parent.type != "token_tree" and groups[-1]
        groups += [[]] if text(part) == "," or (is_new_argument and part.is_named) else []
        groups[-1] += [part] if text(part) not in ("(", ")", ",") else []
    kept = []
    for at, group in enumerate(filter(None, groups)):
        name = text(field(group[0], "name")) if group[0].type == "keyword_argument" else ""
        value = text(field(group[0], "value")) if name else "".join(map(text, group))
        if not (name in gained.values() if name else at in gained):
            kept += group
        elif not re.fullmatch(_NEUTRAL, value) or re.match(r"[1-9]|0\.", value) or _names_one_of(value, taken):
            return None
    return kept


def _names_one_of(value: str, taken: Collection[str]) -> bool:
    name = "".join(re.findall(r"^&?(?:mut)? *([^\W\d]\w*)", value))
    return name in taken and name.lower() not in ("nil", "none", "true", "false", "t", "ctx")


def _signatures(path: str, content: bytes | None) -> dict[tuple[str, int], Sequence[Node]]:
    """Returns each function's parameters, by its name and its place among its namesakes."""
    language, found = language_of(path), dict[tuple[str, int], Sequence[Node]]()
    # JavaScript requires no argument, so there the old tests can say whether they still hold.
    if language and path.endswith((".py", ".go", ".rs")):
        with suppress(UnparsedError):
            counts: dict[str, int] = {}
            for node in descendants(language.parse(content or b"").root_node):
                if node.type in language.source.functions and (name := text(field(node, "name"))):
                    counts[name] = counts.get(name, 0) + 1
                    found[name, counts[name]] = language.source.parameters(node)
    return found


def _is_required(name: Node) -> bool:
    return not re.search(_OPTIONAL, f"{name.type} {name.parent and name.parent.type}")
