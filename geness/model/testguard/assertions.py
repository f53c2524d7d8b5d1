"""Tests that are nothing but assertions, which say the same however they are grouped and ordered."""

import re

from tree_sitter import Node

from geness.model.languages.language import Language, descendants, field, text
from geness.model.testguard.additions import STOPPING, TAMPERING
from geness.model.testguard.outline import Case, Outline
from geness.model.testguard.variables import setters_of

_NO_FIXTURES = ("()", "(self)", "(t *testing.T)")


def bare_assertions(outline: Outline, case: Case) -> list[object]:
    """Returns each assertion's tokens. Empty if the test does anything else, or has a mark, a fixture or a hook."""
    language, unit = outline.language, case.unit
    body = next((node for node in descendants(unit.last) if node.type in language.blocks), None)
    function = next((node for node in descendants(unit.last) if node.type in language.functions), None)
    has_hooks = any(other.kind == "hook" for other in case.surroundings.automatic)
    marks = [mark for mark in unit.marks if text(mark) != "#[test]"]
    if not (body and function and language.is_test_body(body)) or marks or has_hooks:
        return []
    has_options = function != unit.last and [*unit.nodes] != [function]
    if (
        has_options
        or text(field(function, "parameters")) not in _NO_FIXTURES
        or re.search(r"\b(?:async|yield)\b|^function *\*", text(function))
    ):
        return []
    statements = [part for part in language.parts(body) if part.is_named]
    if not all(_stands_alone(outline, case, statement) for statement in statements):
        return []
    return [_tokens(language, statement) for statement in statements]


def _stands_alone(outline: Outline, case: Case, statement: Node) -> bool:
    """Whether it is an assertion that sets nothing, and reads no variable that another might have changed."""
    language, bindings = outline.language, case.surroundings.bindings
    inner = list(descendants(statement))
    names = set(filter(None, map(language.name_used, inner)))
    is_state = any(
        not unit.value and unit.last.type not in language.functions for n in names for unit in bindings.get(n, ())
    )
    sets = any(setters_of(language, name, statement) for name in names if name in bindings)
    leaves = any(node.type in language.exits or node.type in language.assignments for node in inner)
    tampers = any(re.search(pattern, text(statement)) for pattern in (STOPPING, TAMPERING))
    return bool(re.match(language.assertion, text(statement))) and not (is_state or sets or leaves or tampers)


def _tokens(language: Language, node: Node) -> object:
    if node.type in language.strings:
        return ("string", language.string_value(node))
    return tuple(_tokens(language, part) for part in language.parts(node)) if node.children else text(node)
