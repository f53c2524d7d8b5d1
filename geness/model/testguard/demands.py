"""What a test demands, however it is arranged: its assertions, its values, and the ways in which it could end early."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import Language, Unit, descendants, field, is_inert, text
from geness.model.testguard.additions import STOPPING, TAMPERING, Additions
from geness.model.testguard.strictness import Strictness, strictness_of
from geness.model.testguard.tokens import SKIPPING

_ESCAPES = (
    rf"{STOPPING}|{TAMPERING.removeprefix('(?i)')}|(?<![.\w])done\(\)|\.catch\(|catch_unwind|new\(testing\.|&testing\."
)
_CONDITIONAL = (
    r"(?:if|for|while|try|do|match|loop|\w*switch|select|conditional|ternary)_(?:\w+_)?(?:statement|expression)"
)
_FAILS = r"raise AssertionError|(?:self|pytest)\.fail\("
# A linter drops these where they do nothing.
_IDLE_CALL = (
    r"u?int\d*|float\d*|str|list|dict|set|tuple|bool|format|super|range|keys|print|require|Sprintf|panic|\w*Error"
)
_GO_FAILS = r"\{\s*(?://.*\s*)*t\w?\.(?:Error|Fatal|Fail)"
_PLAIN_VALUE = r"(?i)[01]|true|false|none|null|nil|undefined|''"
_DEEPEST_HELPER, _MOST_NODES = 4, 50_000


class TooLargeError(Exception):
    """A test and its helpers have too many nodes to read."""


class Claim(NamedTuple):
    """One assertion."""

    strictness: Strictness
    # The conditions, loops and handlers around it, and the exits before it.
    guards: frozenset[str]
    values: frozenset[str]

    @property
    def loops(self) -> frozenset[str]:
        return frozenset(guard for guard in self.guards if guard.startswith("for "))


class Demands:
    """The demands of some units, with those of the helpers and constants that they use."""

    def __init__(self, language: Language, units: Iterable[Unit], bindings: Mapping[str, Sequence[Unit]]) -> None:
        self._language, self._bindings, self._budget = language, bindings, _MOST_NODES
        self.claims: list[Claim] = []
        self.values: set[str] = set()
        # Each element of a list or a table, by its place in the file.
        self._cells: set[tuple[int, int]] = set()
        self.constants: set[str] = set()
        self.escapes = Counter[str]()
        self.called = Counter[str]()
        # Those that are no methods, so that a variable of the same name would take their place.
        self._called_plainly: set[str] = set()
        self.names: set[str] = set()
        # The names that it declares, and how often each is set to something that no call has worked out.
        self.declared: set[str] = set()
        self.set_plainly = Counter[str]()
        self._attributes_set: set[str] = set()
        self.waits = 0
        self._has_cases = False
        for unit in units:
            self._additions = Additions(language, unit, unit)
            self._has_cases |= any(re.search(r"parametrize|each|\bcase\(", text(mark)) for mark in unit.marks)
            self._read_unit(unit, frozenset(), ())

    def are_kept_by(self, new: "Demands") -> bool:
        """Whether the new version shows no sign of asking less. That is far short of a proof that it asks as much."""
        is_call_dropped = self.called.keys() - new.called.keys() and not new.called - self.called
        is_set_again = len(new.claims) <= len(self.claims) and self.names & set(new.set_plainly - self.set_plainly)
        is_replaced = (new.declared - self.declared) & (self._called_plainly | (self.names & self._bindings.keys()))
        is_replaced |= (new._attributes_set - self._attributes_set) & self.called.keys()
        if is_call_dropped or is_set_again or is_replaced or new.escapes - self.escapes:
            return False
        # A constant from elsewhere, such as `http.StatusOK`, may stand for a value.
        lost = _telling(self.values - new.values) | {
            value for claim in self.claims for value in claim.values - new.values - {"''"} if claim.strictness.can_fail
        }
        respelt = {old: other for old in lost for other in new.values - self.values if _is_respelt(old, other)}
        are_values_kept = len(lost - respelt.keys()) <= len(new.constants - self.constants)
        return (
            are_values_kept
            and len(new._cells) >= len(self._cells)
            and new.waits >= self.waits
            and self._are_claims_kept_by(new, {*self.values, *respelt.values()})
        )

    def _are_claims_kept_by(self, new: "Demands", known: set[str]) -> bool:
        # In a test that became a table, one assertion stands for several.
        has_new_table = len(new._cells) >= len(self._cells) + 2
        spare = sorted(new.claims, key=lambda claim: -len(claim.guards))
        for claim in sorted(self.claims, key=lambda claim: len(claim.guards)):
            fitting = [
                other
                for other in spare
                if other.strictness.keeps(claim.strictness)
                and other.guards - (other.loops if has_new_table else set()) <= claim.guards
                and not (claim.strictness.can_fail and _telling(other.values - known))
            ]
            if not fitting:
                return False
            twin = claim if claim in fitting else fitting[0]
            if not (has_new_table and (twin.loops - claim.loops or new._has_cases > self._has_cases)):
                spare.remove(twin)
        return True

    def _read_unit(self, unit: Unit, guards: frozenset[str], within: tuple[str, ...]) -> None:
        # It is what a Go example has to print.
        self.values.update([unit.value] if unit.kind == "test" and unit.value else ())
        excuses = [
            mark
            for mark in unit.marks
            if re.search(rf"{SKIPPING}|\bcfg\b|{self._language.expecting_failure}", text(mark)[:40])
        ]
        self.escapes.update(map(self._spelt, excuses))
        for node in (node for node in (*unit.marks, *unit.nodes) if node not in excuses):
            found = (word.rstrip("( ") for word in re.findall(_ESCAPES, text(node)))
            # A fixture yields to its test, but a test that yields never runs.
            self.escapes.update(word for word in found if word != "yield" or unit.kind == "test")
            self._read(node, guards, within, is_outermost=True)

    def _read(self, node: Node, guards: frozenset[str], within: tuple[str, ...], *, is_outermost: bool = False) -> None:
        language = self._language
        self._budget -= 1
        if self._budget < 0:
            raise TooLargeError
        if node.type in language.source.imports:
            return
        if value := self._value(node):
            self.values.add(value)
            return
        self.names.update([text(node)] if node.type.endswith("identifier") and text(node) != "_" else ())
        if helpers := self._helpers(node, within):
            for helper in helpers:
                self._read_unit(helper, guards, (*within, text(node)))
            return
        self._note(node)
        if is_claim := self._is_claim(node):
            leaves = list(self._leaves(node, outside_blocks=True))
            values = frozenset(filter(None, map(self._value, leaves)))
            self.claims.append(Claim(strictness_of(node, leaves), guards, values))
            # There, one more assertion is one more way to pass.
            self.escapes["meant to fail"] += self._additions.is_meant_to_fail(node)
        elif guard := self._guard(node, is_outermost=is_outermost):
            guards |= {guard}
        for part in language.parts(node):
            # Go's `t.Error` is a part of the `if` around it. Any other condition is known by its guard.
            if part.is_named and part != field(node, "consequence" if is_claim else "condition"):
                self._read(part, guards, within)
                if node.type in language.blocks and self._may_leave(part):
                    guards |= {f"after {self._spelt(part)}"}

    def _note(self, node: Node) -> None:
        language = self._language
        self.waits += node.type in ("await", "await_expression")
        if node.type in language.tables:
            self._cells.update(part.byte_range for part in language.parts(node) if part.is_named)
        if node.type.endswith("identifier") and re.match("[A-Z]", text(node)) and not _is_called(node):
            self.constants.add(text(node))
        if (callee := _callee(node)) and not (self._is_a_helper(callee) or re.fullmatch(_IDLE_CALL, callee)):
            self.called[callee] += 1
            self._called_plainly.update([] if text(field(node, "function")).endswith(f".{callee}") else [callee])
        if (target := {**language.declarations, **language.assignments}.get(node.type)) is not None:
            names = [name for part in node.children_by_field_name(target) for name in re.findall(r"\w+$", text(part))]
            value = field(node, "right") or field(node, "value")
            self.declared.update(names)
            self._attributes_set.update(names if "." in text(field(node, target)) else ())
            self.set_plainly.update(names if value and _is_plain(value) and "for" not in node.type else ())
        if node.type in language.source.functions:
            self.declared.update(map(text, language.source.parameters(node)))

    def _helpers(self, node: Node, within: Sequence[str]) -> list[Unit]:
        name = self._language.name_used(node)
        if name is None or text(node) in within or len(within) >= _DEEPEST_HELPER:
            return []
        return [unit for unit in self._bindings.get(name, ()) if not unit.value and unit.kind == "binding"]

    def _is_a_helper(self, name: str) -> bool:
        return any(not unit.value for spelt in (name, f".{name}") for unit in self._bindings.get(spelt, ()))

    def _value(self, node: Node) -> str:
        source = self._language.source
        if node.type in source.strings and not any(part.type in source.interpolations for part in node.children):
            is_module = _callee(node.parent and node.parent.parent) == "require"
            said = re.sub(r"""^\w*#*["'`]+|["'`]+#*$|\\""", "", text(node))
            # A template becomes an f-string or a sum as fashions change.
            return "''" if is_module or re.search(r"\{[\w!:.]*\}|%[srdv]", said) else f"'{said}'"
        is_word = not node.named_child_count and re.fullmatch(_PLAIN_VALUE, text(node))
        if node.type in source.numbers:
            return re.sub(r"(\.\d*[1-9])0+$|\.0*$", r"\1", text(node).replace("_", ""))
        return text(node) if is_word or node.type == "regex" else ""

    def _is_claim(self, node: Node) -> bool:
        language, parent = self._language, node.parent
        if parent is None or not (parent.type in language.blocks or language.source.is_tail(node)):
            # Each link of a chain such as `request(app).expect(200)` is an assertion.
            return node.type == "arguments" and text(field(parent, "function")).endswith(".expect")
        said = text(node)[:2000]
        if node.type == "if_statement" and re.match(_GO_FAILS, text(field(node, "consequence"))):
            return True
        # A function of this file counts for the assertions inside it.
        called = re.match(r"(?:await +)?(?:\w+\.)?(\w+)\(", said)
        is_idle = re.match(r"e?println!|t\.(?:Log|Helper)", said) or (called and self._is_a_helper(called[1]))
        return bool(re.match(language.assertion, said) or re.match(_FAILS, said)) and not is_idle

    def _guard(self, node: Node, *, is_outermost: bool) -> str:
        """Returns a key for a node whose parts may not run, or may fail unnoticed. It is empty for any other."""
        language, body = self._language, field(node, "body")
        if node.type in language.functions:
            blocks = (part for part in descendants(body) if part.type in language.blocks) if body else iter(())
            block = next(blocks, None)
            return "" if is_outermost or (block and language.is_test_body(block)) else "function"
        is_excused = node.type == "with_statement" and re.search(language.expecting_failure, text(node.children[1]))
        if node.type.startswith("for_") and re.fullmatch(_CONDITIONAL, node.type):
            # What it runs over, however the loop is spelt.
            named = (text(leaf) for leaf in self._leaves(node, outside_blocks=True) if leaf.is_named)
            return "for " + " ".join(
                sorted(
                    {word for word in named if len(word) > 2 or word.isdecimal()}
                    - {"0", "len", "length", "range", "strict", "True"}
                )
            )
        if is_excused or re.fullmatch(_CONDITIONAL, node.type):
            return " ".join(map(text, self._leaves(node, outside_blocks=True)))
        return ""

    def _may_leave(self, statement: Node) -> bool:
        language = self._language
        inner = descendants(statement, language.functions) if statement.type not in language.functions else ()
        exits = (node for node in inner if re.match("return|break|continue|goto", node.type) or _callee(node) == "done")
        return any(exits) and not self._is_claim(statement)

    def _leaves(self, node: Node, *, outside_blocks: bool = False) -> Iterator[Node]:
        language = self._language
        if node.type in language.source.strings or not (parts := language.parts(node)):
            yield node if not node.child_count or node.type in language.source.strings else node.children[0]
        elif not (outside_blocks and node.type in language.blocks):
            for part in parts:
                yield from self._leaves(part, outside_blocks=outside_blocks)

    def _spelt(self, node: Node) -> str:
        return " ".join(self._value(leaf) or text(leaf) for leaf in self._leaves(node))


def _telling(values: Iterable[str]) -> set[str]:
    return {value for value in values if not re.fullmatch(_PLAIN_VALUE, value)}


def _is_plain(value: Node) -> bool:
    """Whether no call works the value out. A conversion of a number is no such call."""
    return is_inert(value) or bool(re.fullmatch(r"(?:u?int|float)\d*\(-?[\d.]+\)", text(value)))


def _is_respelt(old: str, new: str) -> bool:
    """Whether two strings differ only as after a spelling check: in a letter or two of one word among several."""
    before, after = (re.split(r"([^A-Za-z']+)", said[1:-1]) for said in (old, new))
    words = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
    is_one_word = len(before) == len(after) > 3 and len(words) == 1 and min(map(len, words[0])) > 3
    return is_one_word and all(word.islower() for word in words[0]) and SequenceMatcher(None, *words[0]).ratio() > 0.85


def _is_called(name: Node) -> bool:
    return any(text(node and node.next_sibling)[:1] in ("(", "{", ".") for node in (name, name.parent))


def _callee(node: Node | None) -> str:
    # Nothing is parsed inside a Rust macro.
    is_in_a_macro = node and node.type == "token_tree" and node.parent and node.parent.type == "token_tree"
    called = node and node.prev_sibling if is_in_a_macro else field(node, "function")
    return "".join(re.findall(r"\w+$", text(called)[-100:]))
