"""Whether new code still asks all that the old code asked: the same tokens, with only assertions and rows added."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from tree_sitter import Node

from geness.model.languages.language import Language, Unit, descendants, field, text
from geness.model.testguard.additions import Additions
from geness.model.testguard.signatures import Gained, without_gained
from geness.model.testguard.variables import is_only_read, mentions_of, variable_of

SKIPPING = r"(?i)skip|xfail|expectedFailure|\b(?:todo|ignore|failing|fails|x(?:it|test|describe|context))\b"
_CASE = r"#\[(?:case|test_case)\b"
_PLAIN_VARIABLE = r"(?:(?:var|let|const) +)?(\w+) *= *(?:\w+|\[\]|\{\}|'[^']*'|\"[^\"]*\");?"
# Asking for one of these changes nothing until it is used.
_IDLE_FIXTURES = ("capsys", "capfd", "caplog", "tmp_path", "tmpdir", "monkeypatch", "recwarn")


class Matcher:
    """Decides whether one new unit still asks all that one old unit asked."""

    def __init__(
        self,
        language: Language,
        old: Unit,
        new: Unit,
        renamed: Mapping[str, str],
        followed: Mapping[str, str] | None = None,
        grown: Mapping[str, Gained] | None = None,
    ) -> None:
        """Takes the two units, and the names that differ between them.

        `renamed` are the test file's own names, and `followed` those that the task renamed in the source. `grown`
        are the functions that it gave new parameters.
        """
        self._followed, self._grown = followed or {}, grown or {}
        # The row that stands for the old test, where that became a table.
        self._row: Mapping[str, Node] = {}
        self._language, self._old, self._new, self._renamed = language, old, new, renamed
        self._additions = Additions(language, old, new)

    def holds(self) -> bool:
        new = self._new
        if self._holds(new):
            return True
        for mark in new.marks if new.kind == "test" and len(new.marks) > len(self._old.marks) else ():
            for row in self._language.rows_of(mark):
                self._row = row
                is_fresh = row.keys().isdisjoint(map(self._language.name_used, descendants(self._old.last)))
                if is_fresh and self._holds(new._replace(marks=[other for other in new.marks if other != mark])):
                    return True
        return False

    def _holds(self, new: Unit) -> bool:
        old = self._old
        if old.value != new.value or not self._keeps_marks(old.marks, new.marks):
            return False
        before, after = ([node for node in unit.nodes if node.type not in self._language.noise] for unit in (old, new))
        if self._keeps_each(before, after):
            return True
        if variables := self._renamed_variables():
            self._renamed = {**self._renamed, **variables}
            return self._keeps_each(before, after)
        return False

    def _keeps_marks(self, old: Sequence[Node], new: Sequence[Node]) -> bool:
        """Whether the new marks keep the old ones. A skip may be removed or narrowed, and a case may be added."""
        left = list(new)
        for mark in old:
            twins = (other for other in left if self._keeps(mark, other) or _skips_less(mark, other))
            if twin := next(twins, None):
                left.remove(twin)
            elif not re.search(SKIPPING, text(mark).partition("(")[0]):
                return False
        return all(re.match(_CASE, text(mark)) for mark in left)

    def _keeps_each(self, old: Sequence[Node], new: Sequence[Node]) -> bool:
        return len(old) == len(new) and all(map(self._keeps, old, new))

    def _keeps(self, old: Node, new: Node) -> bool:
        if (old.text == new.text and not self._renamed) or self._keeps_parts(old, new):
            return True
        if self._language.asks_no_less(old, new):
            return True
        if (result := self._kept_result(old, new)) and self._keeps(*result):
            return True
        if value := self._row.get(self._language.name_used(new) or "") or self._named_value(new, self._new, self._old):
            return self._keeps(old, value)
        if value := self._named_value(old, self._old, self._new):
            return self._keeps(value, new)
        shorter = self._language.without_added_assertion(new)
        return shorter is not None and not self._additions.is_meant_to_fail(new) and self._keeps(old, shorter)

    def _kept_result(self, old: Node, new: Node) -> tuple[Node, Node] | None:
        """Returns the two values, where a result that was thrown away now gets a name that is new to the unit."""
        if new.type == "as_pattern" and old.type == "call":
            return (old, new.children[0]) if self._is_fresh(text(field(new, "alias"))) else None
        is_dropped = old.type == "expression_statement" and old.named_child_count == 1
        variable = variable_of(self._language, new) if is_dropped and not self._language.drops_values else None
        is_unseen = variable and (self._is_fresh(variable.name) or self._hides_nothing(variable.target, old))
        return (old.named_children[0], variable.value) if variable and is_unseen else None

    def _names_a_blank(self, old: Node, new: Node) -> bool:
        """Whether a value that went to `_` now gets a name."""
        language = self._language
        is_read = any(is_only_read(language, use) for use in mentions_of(language, "_", self._old.last))
        is_unseen = self._is_fresh(text(new)) or self._hides_nothing(new, old)
        return new.type == "identifier" and is_unseen and not (is_read or language.drops_values)

    def _hides_nothing(self, target: Node, old: Node) -> bool:
        """Whether `:=` declares the name, and the old code after this place sets it before reading it."""
        declaration = target.parent and target.parent.parent
        if not declaration or declaration.type != "short_var_declaration":
            return False
        while old.parent and old.parent.type not in self._language.blocks:
            old = old.parent
        word, later = rf"(?<![\w.]){re.escape(text(target))}\b", old.next_named_sibling
        while later and not re.search(word, text(later)):
            later = later.next_named_sibling
        setting = later and (field(later, "initializer") or later)
        if not setting:
            return True
        is_set = setting.type == "short_var_declaration" or text(field(setting, "operator")) == "="
        left, right = (re.search(word, text(field(setting, side))) for side in ("left", "right"))
        return bool(is_set and left and not right)

    def _is_fresh(self, name: str) -> bool:
        # Outside a function, other code would see the name too.
        return name.isidentifier() and self._old.kind != "statement" and not _mentions(name, self._old)

    def _named_value(self, node: Node, unit: Unit, other: Unit) -> Node | None:
        """Returns what a variable stands for, if only this version has it, and sets it just before its one use."""
        language, statement = self._language, node
        if node.type != "identifier" or _mentions(name := text(node), unit) != 2 or _mentions(name, other):
            return None
        while statement.parent and statement.parent.type not in language.blocks | language.functions:
            statement = statement.parent
        setting = statement.prev_named_sibling
        if not (setting and re.match(rf"(?:(?:var|let|const) +)?{re.escape(name)} *:?= ", text(setting))):
            return None
        declared = [part for part in descendants(setting, language.functions) if part.type in language.declarations]
        value = (field(declared[0], "right") or field(declared[0], "value")) if len(declared) == 1 else None
        return (
            value.named_children[0] if value and value.type == "expression_list" and value.child_count == 1 else value
        )

    def _keeps_parts(self, old: Node, new: Node) -> bool:
        language = self._language
        old, new = self._bare(old), self._bare(new)
        if old.type in language.strings and new.type in language.strings:
            return language.string_value(old) == language.string_value(new)
        if not (old.child_count and new.child_count):
            before, after = (language.alike.get(token, token) for token in (text(old), text(new)))
            # Under a negation, a stricter comparison would ask for less.
            is_stricter = after == language.successors.get(before) and not _is_negated(old)
            is_followed = after == self._followed.get(before) and not _mentions(after, self._old)
            if is_stricter or is_followed or (before == "_" and self._names_a_blank(old, new)):
                return True
            return (self._renamed.get(before, before) if language.name_used(old) == before else before) == after
        if language.alike.get(old.type, old.type) != language.alike.get(new.type, new.type):
            return False
        olds, news = language.parts(old), language.parts(new)
        if old.type in language.blocks:
            olds, news = ([part for part in parts if part.is_named] for parts in (olds, news))
            return self._keeps_statements(olds, news, new) or self._keeps_watched(olds, news, new)
        if old.type == "parameters" and self._old.kind == "test":
            news = [part for part in news if text(part) not in _IDLE_FIXTURES or text(part) in map(text, olds)]
        if old.type == "parameters":
            news = [part for part in news if text(part).partition(":")[0] not in self._row]
        if old.type in language.functions:
            news = [part for part in news if not self._is_idle_parameter(part, old, new)]
        if self._keeps_each(olds, news) or (language.is_symmetric(old) and self._keeps_each(olds[::-1], news)):
            return True
        if self._only_passes_more(olds, news, new):
            return True
        if old.type == "field_declaration_list":
            # A new field is zero in each old row.
            return self._keeps_rows(olds, news)
        if old.type in language.tables:
            if self._is_used_only(old, language.lists_what_passes) and self._is_used_only(
                new, language.lists_what_passes
            ):
                return {row.text for row in news} <= {row.text for row in olds}
            is_table = self._is_table(old) and self._is_table(new)
            return is_table and not self._additions.is_meant_to_fail(new) and self._keeps_rows(olds, news)
        return False

    def _only_passes_more(self, olds: Sequence[Node], news: Sequence[Node], arguments: Node) -> bool:
        """Whether a call has its old arguments, and neutral ones for the parameters that the task added."""
        is_a_call = self._grown and arguments.type in ("argument_list", "arguments", "token_tree")
        callee = re.findall(r"\w+$", text(arguments.prev_sibling)[-100:]) if is_a_call else []
        if not (callee and (gained := self._grown.get(callee[0]))):
            return False
        taken = [*re.findall(r"\w+", text(self._old.last)), *re.findall(r"(\w+) +:?= ", text(self._new.last))]
        kept = without_gained(news, gained, taken)
        return kept is not None and self._keeps_each([part for part in olds if text(part) not in ("(", ")", ",")], kept)

    def _is_idle_parameter(self, part: Node, old: Node, new: Node) -> bool:
        """Whether a part is a new parameter of a callback that had none. It may name a few, so as to assert on them."""
        given, body = field(new, "parameters"), field(new, "body")
        if not (given and body and part.parent == given and text(field(old, "parameters")) == "()"):
            return False
        is_fresh = not re.search(rf"\b{re.escape(text(part))}\b", text(old))
        # A test's or a hook's would be `done`, and a fourth makes an error handler.
        is_callback = self._old.kind != "hook" and not self._language.is_test_body(body)
        return is_fresh and is_callback and given.named_child_count < 4 and part.type == "identifier"

    def _bare(self, node: Node) -> Node:
        while node.type in _WRAPPERS and len(inner := [p for p in self._language.parts(node) if p.is_named]) == 1:
            node = inner[0]
        return node

    def _keeps_statements(self, old: Sequence[Node], new: Sequence[Node], block: Node) -> bool:
        waiting, kept = list(reversed(self._without_dead_code(old, new))), set()
        old = waiting[::-1]
        for at, statement in enumerate(new):
            if waiting and self._keeps(waiting[-1], statement):
                waiting.pop()
                kept.add(at)
        return not waiting and (len(old) == len(new) or self._additions.are_harmless(new, kept, block))

    def _keeps_watched(self, old: Sequence[Node], new: Sequence[Node], block: Node) -> bool:
        """Whether the old statements are kept, some of them now inside a subtest or a watch for warnings."""
        test = text(self._old.last)
        inner = [part for statement in new for part in self._language.watched_by(statement, test) or [statement]]
        heads = (text(statement).partition("\n")[0] for statement in new if statement not in inner)
        is_fresh = all(self._is_fresh(name) for head in heads for name in re.findall(r"\bas (\w+)", head))
        return inner != new and is_fresh and self._keeps_statements(old, inner, block)

    def _without_dead_code(self, old: Sequence[Node], new: Sequence[Node]) -> list[Node]:
        """Leaves out each variable that is gone, if its value now stands in its place, or was never read."""
        said = {statement.text for statement in new}

        def is_dead(statement: Node) -> bool:
            declared = re.match(r"(?:(?:var|let|const) +)?(\w+) *:?=", text(statement))
            if statement.text in said or not declared or _mentions(declared[1], self._old) > 2:
                return False
            following = statement.next_named_sibling
            uses = (
                (use for use in descendants(following, self._language.blocks) if text(use) not in self._renamed)
                if following
                else ()
            )
            values = (self._named_value(use, self._old, self._new) for use in uses)
            if any(value and statement.start_byte <= value.start_byte < statement.end_byte for value in values):
                return True
            found = re.fullmatch(_PLAIN_VARIABLE, text(statement))
            is_local = self._old.kind == "test" and statement.parent and self._language.is_test_body(statement.parent)
            return bool(found and is_local and _mentions(found[1], self._old) == 1)

        return [statement for statement in old if not is_dead(statement)]

    def _is_table(self, rows: Node) -> bool:
        return self._is_used_only(rows, self._language.is_iterated)

    def _is_used_only(self, rows: Node, is_so_used: Callable[[Node], bool]) -> bool:
        language, node = self._language, rows
        while node.parent and node.parent.type in _HOLDERS:
            node = node.parent
        if is_so_used(node):
            return True
        declaration = node.parent
        if declaration is None or declaration.type not in language.declarations:
            return False
        names = language.bound_in(declaration, language.declarations)[:1]
        within = declaration
        while within.parent and within.type not in language.functions:
            within = within.parent
        uses = [
            use
            for use in descendants(within)
            if use.type in language.names and [text(use)] == names and use.start_byte >= declaration.end_byte
        ]
        return bool(uses) and all(map(is_so_used, uses))

    def _keeps_rows(self, old: Sequence[Node], new: Sequence[Node]) -> bool:
        left = list(new)
        for row in old:
            twin = next((other for other in left if other.text == row.text), None)
            twin = twin or next((other for other in left if self._keeps(row, other)), None)
            if twin is None:
                return False
            left.remove(twin)
        # A second row with the same key would take the first one's place.
        keys = {text(field(row, "key")).strip("'\"") for row in old} - {""}
        return not any(text(field(row, "key")).strip("'\"") in keys or "splat" in row.type for row in left)

    def _renamed_variables(self) -> dict[str, str]:
        """Returns the variables that are gone from the unit, paired in order with those that are new to it."""
        language = self._language

        def declared(unit: Unit, other: Unit) -> list[str]:
            scopes = [unit.last, *(node for node in descendants(unit.last) if node.type in language.functions)]
            names = dict.fromkeys(name for node in scopes for name in language.bound_in(node, language.declarations))
            others = {language.name_used(node) for node in descendants(other.last)}
            return [name for name in names if name not in others and name != unit.name and name[0] != "."]

        return dict(zip(declared(self._old, self._new), declared(self._new, self._old), strict=False))


def _mentions(name: str, unit: Unit) -> int:
    return _words_of(unit.last.text or b"")[name]


@lru_cache(maxsize=256)
def _words_of(code: bytes) -> Counter[str]:
    return Counter(re.findall(r"(?<![\w$.])[\w$]+", code.decode()))


def _is_negated(node: Node) -> bool:
    while node.parent and not node.type.endswith("statement"):
        node = node.parent
    return bool(re.search(r"\.not\b|!\(|\bfalse\b", text(node)))


_WRAPPERS = ("parenthesized_expression", "typed_parameter", "as_expression", "non_null_expression", "dynamic_type")
# Between a literal's rows and where it is used.
_HOLDERS = ("composite_literal", "expression_list", "reference_expression", "parenthesized_expression", "as_expression")


def _skips_less(old: Node, new: Node) -> bool:
    """Whether a conditional skip has lost some of its alternatives, and is otherwise as it was."""
    calls = [mark.named_children[0] for mark in (old, new) if mark.type == "decorator"]
    names = {text(field(call, "function")) for call in calls}
    if len(calls) != 2 or len(names) > 1 or not re.search(r"(?:skipif|skipIf|xfail)$", names.pop()):
        return False
    before, after = (call.named_children[-1].named_children for call in calls)
    is_rest_kept = bool(before and after) and list(map(text, before[1:])) == list(map(text, after[1:]))
    return is_rest_kept and _alternatives(after[0]) <= _alternatives(before[0])


def _alternatives(condition: Node) -> set[str]:
    if text(field(condition, "operator")) != "or":
        return {text(condition)}
    return {said for part in condition.named_children for said in _alternatives(part)}
