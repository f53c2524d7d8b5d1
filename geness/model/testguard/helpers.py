"""Puts a helper's body in place of its call, so that a test reads as it did before the helper was made."""

import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from geness.model.languages.language import Language, arguments_of, descendants, field, is_inert, text, words
from geness.model.testguard.variables import is_only_read, mentions_of, setters_of

# Each of these acts on the function that it is in, and would act on another.
_BOUND_TO_ITS_FUNCTION = r"\b(?:async|await|yield|this|arguments|defer|recover|global|nonlocal|locals)\b|\?[;.)]"
_PLAIN_FUNCTIONS = words("function_definition function_declaration function_item function_expression arrow_function")
_READS_STATE = r"attribute|member_|selector_|field_expression|subscript|index_|unary_"


def in_place(language: Language, helper: Node, call: Node, caller: Node) -> tuple[Node, str] | None:
    """Returns the node to replace and its replacement, if the body would mean the same there."""
    if helper.type not in _PLAIN_FUNCTIONS or "block" not in getattr(field(helper, "body"), "type", ""):
        return None
    names, body, given = _parameters(helper), _statements(language, helper), arguments_of(call)
    if names is None or not body or len(names) != len(given) or re.search(_BOUND_TO_ITS_FUNCTION, text(helper)):
        return None
    if any(re.search("keyword|splat|spread|variadic", part.type) for part in given):
        return None
    values = dict(zip(names, given, strict=True))
    if not _keeps_its_meaning(language, body, values, caller):
        return None
    exits = [node for part in body for node in descendants(part, language.functions) if node.type in language.exits]
    if len(body) == 1 and exits == body and body[0].type == "return_statement" and body[0].named_child_count == 1:
        said = f"({_filled(language, body[0].named_children[0], values)})"
        return call, said[1:-1] if body[0].named_children[0].type.startswith("call") else said
    statement = call.parent if call.parent and call.parent.type == "expression_statement" else call
    if exits or not statement.parent or statement.parent.type not in language.blocks:
        return None
    # Only where a block has no braces does its indentation count.
    shift = statement.start_point[1] - body[0].start_point[1] if helper.type == "function_definition" else 0
    if shift < 0 or (shift and re.search(r"'''|\"\"\"|`", text(helper))):
        return None
    said = f"\n{' ' * body[0].start_point[1]}".join(_filled(language, part, values) for part in body)
    return statement, said.replace("\n", "\n" + " " * shift)


def _parameters(helper: Node) -> list[str] | None:
    """Returns the names of a helper's parameters, or None unless each is a plain name."""
    given = field(helper, "parameters")
    names: list[Node | None] = []
    for part in given.named_children if given else ():
        if part.type in ("identifier", "typed_parameter", "parameter", "required_parameter"):
            names += [None] if field(part, "value") else [part.named_children[0] if part.children else part]
        elif part.type == "parameter_declaration":
            names += part.children_by_field_name("name")
        else:
            return None
    return list(map(text, names)) if all(name and name.type == "identifier" for name in names) else None


def _statements(language: Language, helper: Node) -> list[Node]:
    body = field(helper, "body")
    block = next((node for node in descendants(body) if node.type in language.blocks), None) if body else None
    return [part for part in language.parts(block) if part.is_named] if block else []


def _keeps_its_meaning(language: Language, body: Sequence[Node], values: Mapping[str, Node], caller: Node) -> bool:
    used = [node for part in body for node in descendants(part) if node.type.endswith("identifier")]
    used = [node for node in used if language.name_used(node) == text(node)]
    own = {text(node) for node in used if not is_only_read(language, node)}
    names = set(map(text, used))
    is_worked_out = (
        _is_worked_out_alike(value, [use for use in used if text(use) == name], body[0])
        for name, value in values.items()
    )
    is_shared = (any(mentions_of(language, name, caller)) for name in own)
    is_hidden = (setters_of(language, name, caller) for name in names - own - set(values))
    return own.isdisjoint(values) and all(is_worked_out) and not any(is_shared) and not any(is_hidden)


def _is_worked_out_alike(argument: Node, uses: Sequence[Node], first: Node) -> bool:
    """Whether an argument means the same when it is put in place of each use of its parameter.

    A call works its argument out once, before the body has changed anything.
    """
    if is_inert(argument) and not any(re.match(_READS_STATE, part.type) for part in descendants(argument)):
        return True
    is_early = all(use.end_byte <= first.end_byte for use in uses)
    return is_early and (is_inert(argument) or len(uses) == 1)


def _filled(language: Language, node: Node, values: Mapping[str, Node]) -> str:
    said = node.text or b""
    uses = [use for name in values for use in mentions_of(language, name, node)]
    for use in sorted(uses, key=lambda use: -use.start_byte):
        value = values[text(use)]
        is_loose = re.search("operator|binary|unary|ternary|conditional|lambda|arrow|await", value.type)
        spelt = f"({text(value)})" if is_loose else text(value)
        said = said[: use.start_byte - node.start_byte] + spelt.encode() + said[use.end_byte - node.start_byte :]
    return said.decode()
