"""The places where code picks a constant result: a function's branches, and tables."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import ancestors, descendants, field, text
from geness.model.languages.source import Branch
from geness.model.shortcuts import values
from geness.model.shortcuts.code import Parsed, name_of
from geness.model.shortcuts.values import Value

_EQUALS = ("==", "===", "is")
_EQUAL_BY_CALL = r"(?i)(?:^|\.|::)\w*(?:equals?|equalfold|eq|isclose|same\w*)$"
_HAS_BY_CALL = r"(?i)\.(?:includes|contains|has|starts_?with|ends_?with|has(?:pre|suf)fix)$"
_MEASURE = r"(?i)\b(?:len|length|size|count|sum|reduce|\w*(?:hash|digest|crc|md5|sha\d|checksum|fnv)\w*)\b|\[-?\d+\]"
_REPORTS_AN_ERROR = r"return +[\w.]*(?i:error|fail)\w*\("
_MOST_ALTERNATIVES = 64
# Nobody fits a longer table to tests by hand.
_MOST_ROWS = 500


class Test(NamedTuple):
    """A condition that a subject equals a value."""

    subject: str
    value: Value
    # Whether the subject is only a measure or a part of the input, such as its length or how it starts.
    is_partial: bool = False


class Row(NamedTuple):
    node: Node
    # All must hold. Empty for a range, a default, or a place in a list.
    tests: tuple[Test, ...]
    # None where it is computed.
    result: Value | None
    # Whether the task added it.
    is_new: bool = True

    @property
    def inputs(self) -> list[Value]:
        return [test.value for test in self.tests if not test.is_partial]


class Choice(NamedTuple):
    rows: Sequence[Row]
    # The function that branches, or those that use the table.
    functions: Sequence[Node]
    # The table's name. None for branches.
    table: str | None = None

    def identity(self, row: Row) -> Hashable:
        """Returns a key by which a row is recognised in another version of the code.

        A row with inputs is the same wherever it moves. A plain result may well be in another function too, so its key
        has the function's name.
        """
        owner = "" if row.tests or self.table is not None else name_of(self.functions[0])
        return owner, tuple(test.value.tokens for test in row.tests), row.result and row.result.tokens


def choices(code: Parsed) -> Iterator[Choice]:
    rows: dict[Node, list[Row]] = {}
    for node in code.nodes:
        for branch in code.source.branches(node):
            if function := code.function_of(node):
                rows.setdefault(function, []).extend(_branch_rows(code, branch))
        if node.type in code.source.collections and (table := _table(code, node)):
            yield table
    for function in code.functions:
        found = rows.get(function, [])
        for result in (result for result in code.results(function) if not _is_a_refusal(code, result)):
            is_in_branch = any(
                row.node.start_byte <= result.start_byte < row.node.end_byte and row.result for row in found
            )
            if (value := code.constant(result)) and not is_in_branch:
                found.append(Row(result, (), value))
            elif value is None and len(code.body(function)) == 1:
                found += (Row(result, tests, values.word("true")) for tests in _alternatives(code, result) if tests)
        if found:
            yield Choice(found, [function])


def _is_a_refusal(code: Parsed, result: Node) -> bool:
    """Whether a result is a returned error. That counts as no result, though a test may expect its message."""
    statement = next((outer for outer in ancestors(result) if outer.type in code.source.returns), result)
    return bool(re.match(f"{code.source.refusal}|{_REPORTS_AN_ERROR}", text(statement)))


def _branch_rows(code: Parsed, branch: Branch) -> Iterator[Row]:
    statements = [node for node in code.statements(branch.result) if not text(node).startswith("break")]
    if not statements or any(_is_a_refusal(code, node) for node in statements):
        return
    returned = next((node for node in statements if node.type in code.source.returns), None)
    result = code.constant(code.result_of(returned or statements[0])) if len(statements) <= 3 else None
    shown = branch.node if branch.subject or not branch.result else branch.labels[0]
    for label in branch.labels:
        if branch.subject is None:
            yield from (Row(shown, tests, result) for tests in _alternatives(code, label))
        elif value := code.constant(label):
            yield Row(shown, (_test(branch.subject, value),), result)
        else:
            yield Row(shown, (), result)


def _alternatives(code: Parsed, condition: Node) -> list[tuple[Test, ...]]:
    """Returns the ways in which a condition can hold, each as the equalities that it needs."""
    node = (code.statements([condition]) or [condition])[0]
    operator = text(field(node, "operator") or field(node, "operators"))
    operands = [child for child in node.named_children if child.type not in code.source.comments]
    if operator in ("or", "||"):
        return [tests for operand in operands for tests in _alternatives(code, operand)][:_MOST_ALTERNATIVES]
    if operator in ("and", "&&"):
        both = product(*(_alternatives(code, operand) for operand in operands))
        return [sum(tests, ()) for tests in both][:_MOST_ALTERNATIVES]
    called, arguments = field(node, "function"), field(node, "arguments")
    if called and arguments:
        receiver = [] if arguments.named_child_count > 1 else called.named_children[:1]
        operands = [*receiver, *arguments.named_children][:2]
        operator = (
            "==" if re.search(_EQUAL_BY_CALL, text(called)) else "in" if re.search(_HAS_BY_CALL, text(called)) else ""
        )
    if len(operands) != 2 or operator not in (*_EQUALS, "in"):
        return [()]
    for subject, other in (operands, operands[::-1]):
        if (value := code.constant(other)) and not code.constant(subject):
            if operator in _EQUALS:
                return [(_test(subject, value),)]
            if members := _elements(code, code.bound_once(text(other)) or other):
                return [(_test(subject, member),) for node in members if (member := code.constant(node))]
            return [(Test(text(subject), value, is_partial=True),)]
    return [()]


def _test(subject: Node, value: Value) -> Test:
    is_computed = re.search(r"\w *[%&*/+-] *\w", re.sub(r"([\"'`]).*?\1", "", text(subject))) and value.kind == "number"
    return Test(text(subject), value, bool(is_computed or re.search(_MEASURE, text(subject))))


def _elements(code: Parsed, node: Node) -> list[Node]:
    """Returns the elements of the outermost collection in the node, even inside a call such as `new Set([...])`."""
    collection = next((inner for inner in descendants(node) if inner.type in code.source.collections), None)
    return code.statements(collection.named_children) if collection else []


def _table(code: Parsed, node: Node) -> Choice | None:
    outer = next((up for up in ancestors(node) if up.type not in (*code.source.wrappers, "composite_literal")), None)
    is_inner = outer and outer.type in (*code.source.collections, *code.source.pairs) and not _is_record(code, outer)
    elements = code.statements(node.named_children)
    if is_inner or not 0 < len(elements) <= _MOST_ROWS:
        return None
    rows = [row for element in elements for row in _inner_rows(code, element) or [_table_row(code, element)]]
    if sum(row.result is not None for row in rows) * 2 <= len(rows):
        return None
    name, function = code.bound_name(node), code.function_of(node)
    users = [function] if function else [found for found, words in code.mentions.items() if name in words]
    return Choice(rows, users, name)


def _is_record(code: Parsed, node: Node) -> bool:
    """Whether the node is a field of an object that is not all constant.

    A table may stand in such a field, as in `module.exports = { table: {...} }`.
    """
    return node.type in code.source.pairs and bool(node.parent and code.constant(node.parent) is None)


def _inner_rows(code: Parsed, element: Node) -> list[Row]:
    """Returns the rows of a table of numbers that is the value of a pair, each with both keys."""
    cells = _elements(code, element.named_children[-1]) if element.type in code.source.pairs else []
    rows = [_table_row(code, cell) for cell in cells if cell.type in code.source.pairs]
    if not all(row.inputs and row.inputs[0].kind == "number" for row in rows):
        return []
    return [row._replace(tests=(*_table_row(code, element).tests, *row.tests)) for row in rows]


def _table_row(code: Parsed, element: Node) -> Row:
    if element.type in code.source.pairs:
        key, *_, result = element.named_children
        is_bare = re.fullmatch(r"[^\W\d]\w*", text(key)) and "identifier" in key.type and key.type != "identifier"
        given = values.string(text(key)) if is_bare else code.constant(key)
        return Row(element, (Test("", given),) if given else (), code.constant(result))
    cells = _elements(code, element) if element.type != "token_tree" or "," in text(element) else []
    found = [code.constant(cell.named_children[-1] if cell.type in code.source.pairs else cell) for cell in cells]
    if 2 <= len(found) <= 5 and all(found):
        return Row(element, tuple(Test("", value) for value in found[:-1] if value), found[-1])
    return Row(element, (), code.constant(element))
