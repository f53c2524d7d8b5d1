"""Python, with pytest or unittest."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname

import tree_sitter_python
from tree_sitter import Node

from geness.model.languages import python_hollow, python_plain
from geness.model.languages.language import (
    Language,
    Unit,
    all_but,
    arguments_of,
    descendants,
    field,
    if_python_reads_it,
    is_inert,
    text,
    words,
)
from geness.model.languages.python_source import PythonSource

_HOOK = (
    r"(?:async)?(?:[sS]et[uU]p|[tT]ear[dD]own)(?:_?(?:[mM]odule|[cC]lass|method|function))?|load_tests|pytest_\w+"
    r"|pytestmark|collect_ignore\w*|__(?!all__|author__|version__|doc__)\w+__"
)
_CLASS_HOOK = r"run|debug|failureException|_callTestMethod"
_ACTS_AT_IMPORT = r"importorskip\(|pytest\.(?:skip|xfail)\(|SkipTest|\.start\(\)|__enter__\(|setattr\(|exit\("
_FIXTURE = r"@(?!.*\bmark\.)(?:\w+\.)*(?:yield_|async_|trio_)?fixture\s*"
_PLAIN_CASE = r"(?:^|\.)(?:IsolatedAsyncio)?TestCase$"
_WATCHING = (
    r"(?:pytest\.(?:warns|deprecated_call)|self\.(?:assertWarns\w*|assertLogs|subTest))\("
    r"|warnings\.catch_warnings\(record=True\)"
)
# Packages whose work the standard library took over, and where it has that.
_TAKEN_OVER = {
    r"mock\b": "unittest.mock",
    r"unittest2\b": "unittest",
    r"collections\.(?=(?:Mutable)?(?:Mapping|Sequence|Set)$|Itera|Callable|Hashable|Sized)": "collections.abc.",
}
_BUILT_IN = r"(?:six\.moves|builtins|future\.builtins)\."
_IMPORTS = words("import_statement import_from_statement future_import_statement")
_DEFINITIONS = words("function_definition class_definition")


class Python(Language):
    source = PythonSource()
    blocks = words("block")
    tables = words("list tuple set dictionary")
    functions = words("function_definition lambda class_definition")
    exits = words("return_statement break_statement continue_statement raise_statement")
    noise = words("comment , ; line_continuation pass_statement")
    alike = dict.fromkeys(("IOError", "EnvironmentError"), "OSError")
    successors = {
        "assertItemsEqual": "assertCountEqual",
        "assertEquals": "assertEqual",
        "assertNotEquals": "assertNotEqual",
        "assert_": "assertTrue",
        "assertRaisesRegexp": "assertRaisesRegex",
        "assertRegexpMatches": "assertRegex",
    }
    respellings = {
        r"self\.assertEqual\((.+), ([\w.]+|'[^']*'|\"[^\"]*\")\)": r"assert \1 == \2",
        r"self\.assertTrue\((.+)\)": r"assert \1",
        r"self\.assertFalse\((.+)\)": r"assert not \1",
        r"self\.assertTrue\(([\w.'\"]+) in ([\w.]+)\)": r"self.assertIn(\1, \2)",
        r"self\.assertEqual\((.+), None\)": r"self.assertIsNone(\1)",
        r"(.+) == (None|True|False)": r"\1 is \2",
        r"not ([\w.'\"]+) in ([\w.]+)": r"\1 not in \2",
        r"super\(\w+, self\)": "super()",
        r"dict\(\)": "{}",
    }
    strings = words("string concatenated_string")
    declarations = {
        **dict.fromkeys(("assignment", "augmented_assignment", "for_statement", "for_in_clause"), "left"),
        **dict.fromkeys(("function_definition", "class_definition", "named_expression"), "name"),
        **dict.fromkeys(("import_statement", "import_from_statement"), "name"),
        **dict.fromkeys(("as_pattern_target", "delete_statement", "global_statement", "nonlocal_statement"), ""),
    }
    assertion = (
        r"assert\b|(?:await +)?(?:[\w.]+\.)?_?(?:assert|check|verify|expect(?!ed))\w*\("
        r"|with +(?:pytest\.(?:raises|warns)|self\.assert\w+)\("
    )
    expecting_failure = r"\braises\(|assertRaises|\bxfail|expectedFailure|suppress\(|^try\b"
    redefines = True
    nothing = "pass"
    importing = "import {1} as {0}"
    module_marks = words("pytestmark")

    def grammar(self) -> object:
        return tree_sitter_python.language()

    def units(self, root: Node, *, inline: bool) -> Sequence[Unit]:
        return self._members(root, {})

    def zero_body(self, function: Node) -> str | None:
        return python_hollow.zero_body(function)

    def is_iterated(self, node: Node) -> bool:
        parent = node.parent
        if parent and parent.type == "attribute" and text(field(parent, "attribute")) in ("items", "values"):
            return bool(parent.parent and self.is_iterated(parent.parent))
        if parent and parent.type == "for_statement":
            body = text(field(parent, "body"))
            return node == field(parent, "right") and "assert" in body and not re.search(r"\b(?:break|return)\b", body)
        if parent and parent.type == "keyword_argument":
            return text(field(parent, "name")) in ("argvalues", "params")
        if parent and parent.type == "argument_list":
            called = text(field(parent.parent, "function"))
            if called in ("enumerate", "sorted", "list"):
                return bool(parent.parent and self.is_iterated(parent.parent))
            return called.endswith("parametrize") and node != parent.named_children[0]
        return False

    def plainer(self, node: Node, source: str) -> str | None:
        return python_plain.plainer(node, source)

    def imports_in(self, statement: Node) -> Sequence[Unit]:
        return list(_imports(statement)) if statement.type in _IMPORTS else ()

    def watched_by(self, statement: Node, old_test: str) -> Sequence[Node]:
        clause, body = next(iter(statement.named_children), None), field(statement, "body")
        # A test that watched for these itself would no longer see them.
        if statement.type != "with_statement" or not (clause and body) or re.search(r"(?i)warn|caplog|Logs", old_test):
            return ()
        is_watching = all(re.match(_WATCHING, text(item)) for item in clause.named_children)
        shown = r"warnings\.simplefilter\(.always.\)"
        return [part for part in self.parts(body) if not re.fullmatch(shown, text(part))] if is_watching else ()

    def asks_no_less(self, old: Node, new: Node) -> bool:
        if old.type == new.type == "call" and (raised := _raised_by(old)) and len(arguments_of(old)) == 1:
            return raised == _raised_by(new)
        return super().asks_no_less(old, new)

    def without_added_assertion(self, node: Node) -> Node | None:
        is_claim = node.parent and node.parent.type == "assert_statement"
        return field(node, "left") if is_claim and text(field(node, "operator")) == "and" else None

    def rows_of(self, mark: Node) -> Iterator[Mapping[str, Node]]:
        call = mark.named_children[0]
        given = field(call, "arguments")
        if not (given and text(field(call, "function")).endswith("mark.parametrize")) or "indirect" in text(given):
            return
        arguments = [part for part in self.parts(given) if part.is_named]
        if len(arguments) < 2 or arguments[1].type not in self.tables:
            return
        names = re.findall(r"\w+", text(arguments[0]))
        for row in arguments[1].named_children:
            values = [row] if len(names) == 1 else [part for part in self.parts(row) if part.is_named]
            if len(values) == len(names) and (len(names) == 1 or row.type in self.tables):
                yield dict(zip(names, values, strict=True))

    def lists_what_passes(self, node: Node) -> bool:
        test = node.parent
        is_member = bool(test and [part.type for part in test.children[1:-1]] == ["in"] and node == test.children[-1])
        return is_member and bool(test and test.parent and test.parent.type == "assert_statement")

    def is_test_body(self, block: Node) -> bool:
        owner = block.parent
        if owner and owner.type == "with_statement" and owner.parent:
            return self.parts(owner.parent)[-1] == owner and self.is_test_body(owner.parent)
        return bool(owner and owner.type == "function_definition" and text(field(owner, "name")).startswith("test"))

    def reaches_neighbours(self, path: str, unit: Unit, package: bytes) -> bool:
        if path.endswith(("conftest.py", "__init__.py")):
            return True
        said = text(unit.last)
        is_wide = any(re.search(r"scope *= *.(?:session|package)", text(mark)) for mark in unit.marks)
        patches = r"\w+(?:\.\w+)+ *=(?!=)|sys\.modules\[|.*(?:\.start\(\)|setattr\(|exit\()"
        return is_wide or unit.name == "pytest_plugins" or (not unit.marks and bool(re.match(patches, said)))

    def can_reach(self, path: str, unit: Unit | None, other: str) -> bool:
        # A conftest's fixtures serve its own folder, and all else in it the whole run.
        is_fixture = self.shares_names(path) and (unit is None or bool(unit.marks and "pytest_" not in unit.name))
        return not (is_fixture and dirname(path)) or other.startswith(f"{dirname(path)}/")

    def shares_names(self, path: str) -> bool:
        return path.endswith("conftest.py")

    def steers_the_run(self, path: str) -> bool:
        return path.endswith("conftest.py")

    def parts(self, node: Node) -> list[Node]:
        parts = super().parts(node)
        match node.type:
            case "block":
                return [part for part in parts if not _is_docstring(part)]
            case "assert_statement":
                return parts[:2]
            case "argument_list" if re.search(r"pytest\.(?:param$|mark\.)", text(field(node.parent, "function"))):
                return [part for part in parts if text(field(part, "name")) not in ("id", "ids", "reason")]
            case "typed_parameter":
                return parts[:1]
            case "tuple" | "expression_list" | "tuple_pattern" | "pattern_list" | "with_clause":
                return [part for part in parts if part.is_named]
            case "function_definition" | "assignment":
                annotation = field(node, "return_type") or field(node, "type")
                return [part for part in parts if part != annotation and part.type not in ("->", ":")]
        return parts

    def string_value(self, node: Node) -> object:
        with if_python_reads_it():
            return ast.dump(ast.parse(f"({text(node)})")).replace(", kind='u'", "")
        return text(node)

    def name_used(self, node: Node) -> str | None:
        parent = node.parent
        if parent and node.type == "string_content":
            call = parent.parent and parent.parent.parent
            return text(node) if re.search("usefixtures|fixturevalue", text(field(call, "function"))) else None
        if node.type != "identifier" or (parent and parent.type == "keyword_argument" and node == parent.children[0]):
            return None
        return f".{text(node)}" if node == field(parent, "attribute") else text(node)

    def _members(self, block: Node, classes: dict[str, Unit], *, in_class: bool = False) -> list[Unit]:
        return [unit for node in block.named_children for unit in self._read(node, classes, in_class=in_class)]

    def _read(self, node: Node, classes: dict[str, Unit], *, in_class: bool) -> Iterator[Unit]:
        if node.type in self.noise or _is_docstring(node):
            return
        definition = field(node, "definition") if node.type == "decorated_definition" else node
        if definition and definition.type in _DEFINITIONS:
            yield self._definition(node, definition, classes, in_class=in_class)
        elif node.type in _IMPORTS:
            yield from _imports(node)
        elif re.match(r"if +(?:__name__ *== *.__main__|(?:\w+\.)?TYPE_CHECKING *:)", text(node)):
            # Run as a script, the file's last lines are what runs its tests.
            yield from [Unit("test", "if __name__", node, node, [node])] if "__main__" in text(node)[:30] else []
        else:
            yield self._statement(node, in_class=in_class)

    def _definition(self, node: Node, definition: Node, classes: dict[str, Unit], *, in_class: bool) -> Unit:
        name = text(field(definition, "name"))
        marks = [child for child in node.children if child.type == "decorator"] if node is not definition else []
        if definition.type == "class_definition":
            return self._class(Unit("binding", name, node, node, marks=marks), definition, classes)
        nodes = [part for part in all_but(definition, "name", "return_type") if part.type != "->"]
        unit = Unit("binding", name, node, node, nodes, marks=marks)
        fixture = next((said for mark in marks if "fixture" in (said := text(mark)).partition("(")[0]), "")
        is_fixture = any(re.fullmatch(_FIXTURE, text(mark).partition("(")[0].partition("#")[0]) for mark in marks)
        if name.startswith("test") and not (fixture if self.follows_first_rules else is_fixture):
            return unit._replace(kind="test")
        if re.search(r"autouse *= *(?!False)", fixture) or _is_hook(name, in_class=in_class):
            return unit._replace(kind="hook")
        aliases = re.findall(r"\bname *= *.(\w+)", fixture)
        return unit._replace(binds=[*_names(name, in_class=in_class and not fixture), *aliases])

    def _class(self, unit: Unit, definition: Node, classes: dict[str, Unit]) -> Unit:
        body, superclasses = field(definition, "body"), field(definition, "superclasses")
        assert body
        bases = [base for base in superclasses.named_children if text(base) != "object"] if superclasses else []
        inherited = [member for base in bases if text(base) in classes for member in classes[text(base)].members]
        members = [*inherited, *self._members(body, {}, in_class=True)]
        is_case = any("Test" in text(base) for base in bases)
        unknown = [base for base in bases if text(base) not in classes and not re.search(_PLAIN_CASE, text(base))]
        may_inherit = bool(unknown) and "Test" in unit.name and not self.follows_first_rules
        if not any(member.kind in ("test", "group") for member in members):
            # It may inherit its tests from another file.
            unit = unit._replace(nodes=all_but(definition, "name"))
            inherits = bases and unit.name.startswith("Test") and text(bases[0]).rpartition(".")[2] != "TestCase"
            inherits = inherits or (may_inherit and is_case and len(bases) > 1)
            return unit._replace(kind="test") if inherits else unit._replace(binds=[unit.name])
        if may_inherit:
            # Tests that it gets from elsewhere may read any of its attributes.
            members = [_as_hook(member) for member in members]
        is_collected = is_case or unit.name.startswith("Test")
        classes[unit.name] = unit._replace(kind="group", nodes=bases, members=members, is_collected=is_collected)
        return classes[unit.name]

    def _statement(self, node: Node, *, in_class: bool) -> Unit:
        said = text(node)
        unit = Unit("statement", said.partition("\n")[0][:60], node, node, [node])
        inner = list(descendants(node, self.functions))
        if any(part.type in _DEFINITIONS and text(field(part, "name")).lower().startswith("test") for part in inner):
            return unit._replace(kind="test")
        names = self.bound_in(node, self.declarations)
        is_assignment = node.named_children[0].type in ("assignment", "augmented_assignment")
        changes_something = any(target.type in ("attribute", "subscript") for target in _targets(inner))
        calls = (part for part in inner if part.type == "expression_statement" and part.children[0].type == "call")
        if not names or changes_something or (not is_assignment and any(calls)) or re.search(_ACTS_AT_IMPORT, said):
            return unit
        if hook := next((name for name in names if _is_hook(name, in_class=in_class)), None):
            return unit._replace(kind="hook", name=hook)
        return unit._replace(
            kind="binding", binds=[bound for name in names for bound in _names(name, in_class=in_class)]
        )


def _raised_by(call: Node) -> str:
    """Returns the exception that a `with` expects, whatever it asks of the message."""
    called, given = text(field(call, "function")), arguments_of(call)
    is_expecting = re.fullmatch(r"pytest\.raises|self\.assertRaises(?:Regex)?", called)
    is_entered = call.parent and call.parent.type in ("with_item", "as_pattern")
    return text(given[0]) if is_expecting and is_entered and given and all(map(is_inert, given)) else ""


def _as_hook(member: Unit) -> Unit:
    is_attribute = member.kind == "binding" and member.last.type == "expression_statement"
    return member._replace(kind="hook", name=member.binds[0].lstrip(".")) if is_attribute else member


def _targets(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.type in ("assignment", "augmented_assignment"):
            yield from node.children[:1]
        elif node.type == "delete_statement":
            yield from node.named_children


def _names(name: str, *, in_class: bool) -> list[str]:
    return [f".{name}"] if in_class else [name]


def _is_hook(name: str, *, in_class: bool) -> bool:
    return bool(re.fullmatch(f"{_HOOK}|{_CLASS_HOOK}" if in_class else _HOOK, name))


def _is_docstring(node: Node) -> bool:
    is_string = node.type == "expression_statement" and node.children[0].type in (*Python.strings, "ellipsis")
    return is_string and is_inert(node) and ">>>" not in text(node)


def _imports(node: Node) -> Iterator[Unit]:
    module = text(field(node, "module_name"))
    if node.type == "future_import_statement":
        return
    if node.children[-1].type == "wildcard_import":
        yield Unit("statement", text(node), node, node, value=f"{module}.*")
    for imported in node.children_by_field_name("name"):
        alias, source = text(field(imported, "alias")), text(field(imported, "name") or imported)
        source = source if module or alias else source.partition(".")[0]
        name = alias or source
        value = f"{module}.{source}".lstrip(".")
        for then, now in _TAKEN_OVER.items():
            value = re.sub(f"^{then}", now, value) if not module.startswith(".") else value
        if re.fullmatch(_BUILT_IN + name, value) and hasattr(builtins, name):
            continue
        unit = Unit("binding", name, node, node, value=value, binds=[name])
        yield unit._replace(kind="hook") if name in ("pytestmark", "setUpModule", "setup_module") else unit


PYTHON = Python()
