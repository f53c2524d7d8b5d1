"""The wrong versions that can be made of a changed function."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import ancestors, field, text
from geness.model.strength.arid import is_arid, is_arid_function
from geness.model.strength.changed import Changed
from geness.model.wording import phrase, shortened

_MOVED_BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_LONGEST_QUOTED = 100


class Kind(IntEnum):
    """The kinds of wrong version, in the order in which they are preferred."""

    WHOLE = 1
    BOUND = 2
    DROPPED = 3
    NEGATED = 4


class Mutant(NamedTuple):
    kind: Kind
    changed: Changed
    node: Node
    replacement: str
    # The wrong version in words, as they read after "with".
    what: str

    @property
    def path(self) -> str:
        return self.changed.code.path

    @property
    def line(self) -> int:
        is_whole = self.kind is Kind.WHOLE
        return (
            min(self.changed.rows, default=self.node.start_point.row) if is_whole else self.node.start_point.row
        ) + 1

    @property
    def depth(self) -> int:
        return sum(1 for _ in ancestors(self.node))

    @property
    def content(self) -> bytes:
        whole = self.changed.content
        return whole[: self.node.start_byte] + self.replacement.encode() + whole[self.node.end_byte :]


def mutants_of(changed: Changed) -> Iterator[Mutant]:
    if is_arid_function(changed.code, changed.function, changed.name):
        return
    nodes = [node for node in changed.nodes if not is_arid(changed.code, node)]
    # A function that only lost lines has no changed line.
    if nodes or not changed.rows:
        yield from _whole(changed)
    for node in nodes:
        yield from _bounds(changed, node)
        yield from _dropped(changed, node)
        yield from _negated(changed, node)


def _whole(changed: Changed) -> Iterator[Mutant]:
    function, body = changed.function, field(changed.function, "body")
    if changed.was:
        yield Mutant(
            Kind.WHOLE,
            changed,
            function,
            text(changed.was),
            phrase("`{name}` as it was before the task", name=changed.name),
        )
    elif body and (empty := changed.language.zero_body(function)) and not _does_nothing(changed, empty):
        yield Mutant(Kind.WHOLE, changed, body, empty, phrase("the body of `{name}` emptied", name=changed.name))


def _does_nothing(changed: Changed, empty: str) -> bool:
    """Whether the body is a stub, or is already what emptying would make of it."""
    said = " ".join(map(text, changed.code.body(changed.function)))
    is_stub = re.fullmatch(rf"pass|\.\.\.|(?:{changed.code.source.unfinished}).*", said)
    return bool(is_stub) or re.findall(r"[\w\[\]\"]+", said) == re.findall(r"[\w\[\]\"]+", empty)


def _bounds(changed: Changed, node: Node) -> Iterator[Mutant]:
    if node.type in ("comparison_operator", "binary_expression") and not _is_clamp(changed, node):
        for operator in (child for child in node.children if child.type in _MOVED_BOUNDS):
            said, moved = node.text or b"", _MOVED_BOUNDS[operator.type].encode()
            wrong = said[: operator.start_byte - node.start_byte] + moved + said[operator.end_byte - node.start_byte :]
            yield _replacing(Kind.BOUND, changed, node, wrong.decode())


def _is_clamp(changed: Changed, comparison: Node) -> bool:
    """Whether it picks the smaller or the larger of two values, so that their being equal changes nothing."""
    code, sides = changed.code, {text(side) for side in comparison.named_children}
    branch = next((found for outer in ancestors(comparison) for found in code.source.branches(outer)), None)
    results = code.statements(branch.result) if branch else []
    return len(results) == 1 and text(code.result_of(results[0])) in sides


def _dropped(changed: Changed, node: Node) -> Iterator[Mutant]:
    source = changed.code.source
    if source.acts(node) and not source.is_remark(node) and not _is_all_of(changed, node):
        yield Mutant(
            Kind.DROPPED,
            changed,
            node,
            source.dropped.format(text(node)),
            phrase("{dropped} dropped", dropped=_quoted(text(node))),
        )


def _is_all_of(changed: Changed, statement: Node) -> bool:
    """Whether it is the function's only statement, or the `return` that ends it. Emptying it covers those."""
    body, inner = changed.code.body(changed.function), changed.code.statements([statement])
    return body == inner or (body[-1:] == inner and inner[0].type in changed.code.source.returns)


def _negated(changed: Changed, node: Node) -> Iterator[Mutant]:
    source = changed.code.source
    for branch in (branch for branch in source.branches(node) if branch.subject is None):
        for condition in changed.code.statements(branch.labels):
            if not condition.type.startswith("let_"):
                yield _replacing(Kind.NEGATED, changed, condition, source.negated.format(text(condition)))


def _replacing(kind: Kind, changed: Changed, node: Node, wrong: str) -> Mutant:
    return Mutant(
        kind,
        changed,
        node,
        wrong,
        phrase("{wrong} in place of {original}", wrong=_quoted(wrong), original=_quoted(text(node))),
    )


def _quoted(code: str) -> str:
    return f"`{shortened(code, _LONGEST_QUOTED)}`"
