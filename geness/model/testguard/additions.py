"""Which statements may be added to old test code: those that can only make it ask for more."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from tree_sitter import Node

from geness.model.languages.language import Language, Unit, descendants, field, text
from geness.model.testguard.variables import variable_of

STOPPING = r"(?i)\b(?:\w*skip\w*|xfail|todo|_?exit|goexit)\s*\(|\bSkipTest\b|\byield\b"
TAMPERING = r"(?i)\b(?:patch(?:\.\w+)?|(?:set|del)(?:attr|item|env)|stub\w*|spyOn|mock[IR]\w+|recover|exec|eval)\s*\("
_NOT_VARIABLES = ("self", "this", "_")
_PLAIN_STATEMENTS = ("expression_statement", "assignment_statement", "short_var_declaration", "let_declaration")


class Additions:
    def __init__(self, language: Language, old: Unit, new: Unit) -> None:
        self._language, self._old, self._new = language, old, new

    def are_harmless(self, statements: Sequence[Node], kept: Collection[int], block: Node) -> bool:
        """Whether the statements that were added to a block can only make the test ask for more.

        `kept` are the places of the old statements among those of the new block.
        """
        runs = (list(run) for is_old, run in groupby(range(len(statements)), kept.__contains__) if not is_old)
        added = (statement for at, statement in enumerate(statements) if at not in kept)
        is_class = block.parent and block.parent.type == "class_definition"
        if not is_class and all(map(self._only_names_a_value, added)):
            return True
        return not self.is_meant_to_fail(block) and all(
            any(
                self._is_harmless(statements[start:end], statements[end:], block)
                for start, end in _slid(statements, run)
            )
            for run in runs
        )

    def is_meant_to_fail(self, node: Node) -> bool:
        """Whether the node is in code that is expected to fail. There, an added assertion is one more way to pass."""
        language = self._language
        while (parent := node.parent) and node.start_byte > self._new.first.start_byte:
            head = (parent.text or b"")[: node.start_byte - parent.start_byte].decode()
            if parent.type not in language.blocks and re.search(language.expecting_failure, head):
                return True
            node = parent
        return any(re.search(language.expecting_failure, text(mark)) for mark in self._old.marks)

    def _only_names_a_value(self, statement: Node) -> bool:
        """Whether it gives a new name to something that cannot fail."""
        variable = variable_of(self._language, statement)
        if not variable or self._rebinds(statement) or variable.name.startswith("_"):
            return False
        return variable.is_scalar or bool(re.fullmatch(r"hasattr\(\w+, .\w+.\)", text(variable.value)))

    def _is_harmless(self, added: Sequence[Node], following: Sequence[Node], block: Node) -> bool:
        language = self._language
        added = [statement for statement in added if not self._is_a_test(statement)]
        if any(re.search(STOPPING, text(statement)) for statement in added):
            return False
        is_sequential = language.is_test_body(block) and not language.runs_out_of_order
        # After the last old statement, every old assertion has had its say.
        is_last = language.is_test_body(block) and not following
        if is_last and is_sequential:
            return True
        if any(re.search(TAMPERING, text(statement)) or self._calls_back(statement, block) for statement in added):
            return False
        if is_sequential and self._is_a_case_of_its_own(added, following):
            return True
        return all(not self._rebinds(statement) and (is_last or self._only_asserts(statement)) for statement in added)

    def _is_a_test(self, statement: Node) -> bool:
        """Whether the statement is a new test or subtest. One inside an old test may do as it likes."""
        language = self._language
        bodies = (node for node in descendants(statement) if node.type in language.blocks)
        return (
            statement.type.endswith(("expression_statement", "definition"))
            and any(map(language.is_test_body, bodies))
            and not self._rebinds(statement)
        )

    def _is_a_case_of_its_own(self, added: Sequence[Node], following: Sequence[Node]) -> bool:
        """Whether the added statements act and then assert, and change no variable that the rest of the test reads."""
        language = self._language
        if not (added and self._asserts(added[-1])):
            return False
        variables = {name for part in self._old.last.named_children for name in self._variables_of(part)}
        for statement in (statement for statement in added if not self._asserts(statement)):
            bound = self._bound_by(statement)
            given = (name for name in self._names_in(statement) if not text(statement).startswith(f"{name}("))
            touched = bound or variables.intersection(given)
            if statement.type not in _PLAIN_STATEMENTS or any(name.startswith(".") for name in bound):
                return False
            if any(node.type in language.exits for node in descendants(statement, language.functions)):
                return False
            if any(self._is_read_next(name, following) for name in touched):
                return False
        return True

    def _is_read_next(self, name: str, statements: Sequence[Node]) -> bool:
        for statement in statements:
            if mentions := list(self._names_in(statement)).count(name):
                is_set = re.match(rf"(?:let +)?(?:\w+, *)*{re.escape(name)}(?:, *\w+)* *:?=(?!=)", text(statement))
                return not (is_set and mentions == 1)
        return False

    def _asserts(self, statement: Node) -> bool:
        return bool(re.match(self._language.assertion, text(statement))) and not self._rebinds(statement)

    def _only_asserts(self, statement: Node) -> bool:
        language = self._language
        if re.match(language.assertion, text(statement)) or self._runs_only_for_new_rows(statement):
            return True
        inner = descendants(statement, language.functions | language.blocks)
        if blocks := [
            node for node in inner if node.type in language.blocks and statement.type not in language.functions
        ]:
            parts = (part for block in blocks for part in language.parts(block) if part.is_named)
            return all(part.type not in language.exits and self._only_asserts(part) for part in parts)
        # A new variable, which something has to use.
        names = self._bound_by(statement)
        return bool(names) and all(len(re.findall(_word(name), _reach(self._new))) > 1 for name in names)

    def _runs_only_for_new_rows(self, statement: Node) -> bool:
        """Whether it is a loop over a field that the test's own table has gained, which is empty in each old row."""
        over = re.match(r"for [\w, ]+:= range \w+\.(\w+) \{", text(statement))
        is_new = over and not re.search(_word(over[1]), _reach(self._old))
        return bool(over and is_new and re.search(rf"(?m)^\s*{over[1]} +(?:\[\]|map\[)", _reach(self._new)))

    def _rebinds(self, statement: Node) -> bool:
        language = self._language
        # Where blocks have scopes, the names that a new one declares end with it.
        is_scoped = statement.type in ("if_statement", "for_statement") and not language.redefines
        names = language.bound_in(statement, language.assignments) if is_scoped else self._bound_by(statement)
        return any(re.search(_word(name), _reach(self._old)) for name in names if name not in _NOT_VARIABLES)

    def _calls_back(self, statement: Node, block: Node) -> bool:
        """Whether the statement uses a callback such as `done`. Calling that early ends a test before it asserts."""
        if not self._language.runs_out_of_order:
            return False
        callbacks, function = {"done"}, block.parent
        call = function and function.parent and function.parent.parent
        # The parameters of a table's test are its row.
        if self._language.is_test_body(block) and "(" not in text(field(call, "function")):
            callbacks.update(re.findall(r"\w+", text(field(function, "parameters"))))
        return not (callbacks - {"t", "expect"}).isdisjoint(self._names_in(statement))

    def _bound_by(self, statement: Node) -> list[str]:
        names = self._language.bound_in(statement, {**self._language.declarations, **self._language.assignments})
        return [name for name in names if name not in _NOT_VARIABLES]

    def _variables_of(self, part: Node) -> list[str]:
        """Returns the names that a part of a test binds.

        Fixtures count, since a fixture's state is as much the test's as a variable is.
        """
        return [*self._bound_by(part), *(self._names_in(part) if "parameter" in part.type else ())]

    def _names_in(self, node: Node) -> Iterator[str]:
        return filter(None, map(self._language.name_used, descendants(node)))


def _slid(statements: Sequence[Node], run: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yields each range in which a run of added statements may lie, moving it back over equal statements.

    A new case that starts as an old one does is first seen to start later than it really does.
    """
    start, end = run[0], run[-1] + 1
    yield start, end
    while start and statements[start - 1].text == statements[end - 1].text:
        start, end = start - 1, end - 1
        yield start, end


def _reach(unit: Unit) -> str:
    """Returns the code that can see a unit's names: a test's are its own, and a fixture's may be any test's."""
    node = unit.last
    while node.parent and unit.kind != "test":
        node = node.parent
    return text(node)


def _word(name: str) -> str:
    return rf"\{name}\b" if name.startswith(".") else rf"(?<![\w$]){re.escape(name)}(?![\w$])"
