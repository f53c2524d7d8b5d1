"""JavaScript and TypeScript, with Jest, Vitest, node:test or Mocha."""

import re
from collections.abc import Callable, Iterator, Sequence

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from geness.model.languages import javascript_hollow, javascript_plain
from geness.model.languages.javascript_source import JavaScriptSource
from geness.model.languages.language import (
    Language,
    Unit,
    all_but,
    arguments_of,
    descendants,
    field,
    is_inert,
    text,
    words,
)

_TEST = r"[xf]?(?:it|test|specify)"
_GROUP = r"[xf]?(?:describe|context|suite)"
_HOOK = r"(?:before|after)(?:Each|All)?|setup|teardown|suiteSetup|suiteTeardown"
_GLOBALS = words("Buffer URL URLSearchParams TextDecoder TextEncoder performance process console setTimeout")
_TYPES = words("type_alias_declaration interface_declaration ambient_declaration")
_DECLARED = words("function_declaration generator_function_declaration class_declaration enum_declaration")


class JavaScript(Language):
    source = JavaScriptSource()
    blocks = words("statement_block")
    tables = words("array object")
    functions = words("function_expression arrow_function function_declaration method_definition generator_function")
    exits = words("return_statement break_statement continue_statement throw_statement")
    noise = words("comment , ; empty_statement hash_bang_line type_annotation type_arguments type_parameters") | _TYPES
    alike = {
        **dict.fromkeys(("let", "const"), "var"),
        "lexical_declaration": "variable_declaration",
        "arrow_function": "function_expression",
    }
    successors = {
        "==": "===",
        "equal": "strictEqual",
        "deepEqual": "deepStrictEqual",
        "toEqual": "toStrictEqual",
        "toBeCalled": "toHaveBeenCalled",
        "toBeCalledWith": "toHaveBeenCalledWith",
        "toBeCalledTimes": "toHaveBeenCalledTimes",
        "toThrowError": "toThrow",
    }
    respellings = {
        r"new Buffer(\(['\"\[].*)": r"Buffer.from\1",
        r"assert(\(.*\))": r"assert.ok\1",
        r"assert\.ok(\(.*\))": r"assert\1",
        r"(\w+): \1": r"\1",
        r"([\w.]+)\.indexOf(\([^(),]*\)) (?:!==? -1|>= 0|> -1)": r"\1.includes\2",
        r"Object\.assign\(\{\}, ([\w.]+)\)": r"{ ...\1 }",
        r"['\"]([^'\"`$]*)['\"]": r"`\1`",
        r"`([^'\"`$]*)`": r"'\1'",
    }
    strings = words("string")
    names = words("identifier shorthand_property_identifier shorthand_property_identifier_pattern type_identifier")
    declarations = {
        **dict.fromkeys(("variable_declarator", *_DECLARED), "name"),
        "formal_parameters": "",
        "for_in_statement": "left",
    }
    assignments = {
        **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), "left"),
        "update_expression": "argument",
    }
    assertion = r"(?:await +)?(?:(?:t\.)?(?:assert|should)[.(]|(?:assert|expect(?!ed)|check|should)\w*\(|.*\.should\.)"
    expecting_failure = r"\.(?:throws|rejects)$|^expect$|^(?:failing|fails)$|^try\b"
    focus = rf"\b(?:{_TEST}|{_GROUP})(?:\.\w+)?\.only\b|(?<![.\w])f(?:it|describe)\(['\"`]|\bonly: *true"
    runs_out_of_order = True
    manifest = "package.json"
    nothing = ";"
    importing = ";const {0} = require('{1}');"

    def __init__(self, grammar: Callable[[], object]) -> None:
        self._grammar = grammar

    def grammar(self) -> object:
        return self._grammar()

    def units(self, root: Node, *, inline: bool) -> Sequence[Unit]:
        return [unit for node in root.named_children if node.type not in self.noise for unit in self._read(node)]

    def zero_body(self, function: Node) -> str | None:
        return javascript_hollow.zero_body(function)

    def is_iterated(self, node: Node) -> bool:
        parent = node.parent
        if parent is None:
            return False
        if parent.type == "member_expression":
            return text(field(parent, "property")) == "forEach" and _asserts(parent.parent)
        if parent.type == "arguments":
            called = text(field(parent.parent, "function"))
            if called in ("Object.entries", "Object.keys", "Object.values"):
                return bool(parent.parent and self.is_iterated(parent.parent))
            return called.endswith((".each", ".for"))
        if parent.type == "assignment_expression":
            return text(field(parent, "left")) == "module.exports" and node.type == "object"
        return parent.type == "for_in_statement" and node == field(parent, "right") and _asserts(parent)

    def is_test_body(self, block: Node) -> bool:
        arguments = block.parent and block.parent.parent
        return bool(arguments and arguments.parent and re.fullmatch(_TEST, _callee(arguments.parent)[0]))

    def reaches_neighbours(self, path: str, unit: Unit, package: bytes) -> bool:
        # Mocha alone runs all files in one process, and a hook outside any group before every test.
        if unit.kind == "hook":
            return b'"mocha"' in package
        return bool(re.match(r"process\.exit\(", text(unit.last))) or (
            b'"mocha"' in package
            and bool(re.match(r"(?!process\.env|module\.|exports\.)\w+(?:\.\w+)+ *=", text(unit.last)))
        )

    def parts(self, node: Node) -> list[Node]:
        parts = super().parts(node)
        match node.type:
            case "arrow_function" | "function_expression":
                given = field(node, "parameters") or field(node, "parameter")
                parameters = (
                    [part for part in self.parts(given) if part.is_named] if given and given.children else [given]
                )
                waits = [part for part in parts[:1] if part.type == "async"]
                return [part for part in (*waits, *parameters, parts[-1]) if part]
            case "as_expression":
                return parts[:1]
            case "arguments" if node.parent and re.fullmatch(f"{_TEST}|{_GROUP}", _callee(node.parent)[0]):
                return [part for part in parts if not (part.type == "string" and part == parts[1])]
        return parts

    def string_value(self, node: Node) -> object:
        value = str(super().string_value(node))
        return _module(value) if text(field(node.parent and node.parent.parent, "function")) == "require" else value

    def plainer(self, node: Node, source: str) -> str | None:
        return javascript_plain.plainer(node)

    def asks_no_less(self, old: Node, new: Node) -> bool:
        called = text(field(old, "function"))
        if called and called == text(field(new, "function")) and ".not." not in re.sub(r"\s", "", called):
            # It may come to say which error it expects.
            before, after = arguments_of(old), arguments_of(new)
            count = {"throws": 1, "rejects": 1, "toThrow": 0, "toThrowError": 0}.get(called.rpartition(".")[2])
            if len(before) == count and [*map(text, before)] == [*map(text, after[:-1])]:
                return all(map(is_inert, after[-1:]))
        return super().asks_no_less(old, new)

    def without_added_assertion(self, node: Node) -> Node | None:
        called = field(node, "function")
        is_chained = node.type == "call_expression" and text(field(called, "property")) == "expect"
        # With a callback, it would end the test.
        if is_chained and not re.search(r"\bdone\b|function|=>", text(field(node, "arguments"))):
            return field(called, "object")
        return None

    def _read(self, node: Node) -> Iterator[Unit]:
        inner = field(node, "declaration") or node
        said = text(node)
        if inner.type == "import_statement":
            yield from _imports(inner)
        elif inner.type in _DECLARED:
            name = text(field(inner, "name"))
            yield Unit("binding", name, node, node, all_but(inner, "name"), binds=[name])
        elif inner.type in ("lexical_declaration", "variable_declaration"):
            for declarator in inner.named_children:
                yield from self._declared(node, declarator) if declarator.type == "variable_declarator" else ()
        elif exported := re.match(r"(?:module\.)?exports\.(\w+) *=(?!=)", said):
            yield Unit("binding", exported[1], node, node, [node], binds=[f".{exported[1]}"])
        elif inner.type not in _TYPES and not re.fullmatch(r".use strict.;?|export *\{ *\};?", said):
            yield self._statement(node)

    def _declared(self, node: Node, declarator: Node) -> Iterator[Unit]:
        target, value = field(declarator, "name"), field(declarator, "value")
        required = re.fullmatch(r"require\(.(?:node:)?([^'\"]+).\)((?:\.\w+)*)", text(value))
        if required and target:
            pieces = target.named_children if target.type == "object_pattern" else [target]
            for piece in (piece for piece in pieces if piece.type != "comment"):
                name = text(field(piece, "value") or piece)
                member = "" if piece == target else f".{text(field(piece, 'key') or piece)}"
                yield from _imported(node, name, f"{_module(required[1])}{required[2]}{member}")
            return
        names = self.bound_in(declarator, self.declarations) if target and target.children else [text(target)]
        acts = (
            value
            and value.type == "call_expression"
            and re.search(r"\b(?:spyOn|stub|mock|useFakeTimers)\b", text(field(value, "function")))
        )
        nodes = [value] if value and target and not target.children else [declarator]
        yield Unit("statement" if acts else "binding", ", ".join(names), declarator, declarator, nodes, binds=names)

    def _statement(self, node: Node) -> Unit:
        unit = Unit("statement", text(node).partition("\n")[0][:60], node, node, [node])
        call = node.named_children[0] if node.type == "expression_statement" else node
        call = call.named_children[0] if call.type == "await_expression" else call
        name, marks = _callee(call)
        given = field(call, "arguments")
        arguments = [part for part in self.parts(given) if part.is_named] if given else []
        if re.fullmatch(_HOOK, name):
            return unit._replace(kind="hook", name=name)
        if given and re.fullmatch(f"{_TEST}|{_GROUP}", name) and arguments:
            first = given.named_children[0]
            title = "" if first.type in self.functions else text(first)[1:-1] if "string" in first.type else text(first)
            arguments = [argument for argument in arguments if argument != first or not title]
            body = field(arguments[-1], "body") if arguments else None
            if re.fullmatch(_GROUP, name) and body and body.type == "statement_block":
                members = self.units(body, inline=False)
                return Unit("group", title, node, node, arguments[:-1], marks=marks, members=members)
            return Unit("test", title, node, node, arguments, marks=marks)
        calls = (part for part in descendants(node) if part.type == "call_expression")
        # A loop that makes tests, or a call of a function that does, is compared as one test.
        if re.match(r"(?:test|should|describe|it)[A-Z]", name) or any(self._declares_tests(part) for part in calls):
            return unit._replace(kind="test")
        return unit

    def _declares_tests(self, call: Node) -> bool:
        arguments = field(call, "arguments")
        has_body = bool(arguments and any(part.type in self.functions for part in arguments.named_children))
        return has_body and bool(re.fullmatch(f"{_TEST}|{_GROUP}", _callee(call)[0]))


def _module(specifier: str) -> str:
    """Returns a module's specifier in one spelling for all that Node resolves alike."""
    is_relative = specifier.startswith(".")
    return (
        re.sub(r"(?<=\.)/(?:index(?:\.js)?)?$|\.js$", "", specifier) if is_relative else specifier.removeprefix("node:")
    )


def _callee(call: Node) -> tuple[str, list[Node]]:
    """Returns the name that a call starts from, and the nodes of its modifiers.

    For `test.skip.each(rows)(...)`, the name is `test`.
    """
    marks: list[Node] = []
    called = field(call, "function") if call.type == "call_expression" else None
    while called and called.type in ("member_expression", "call_expression"):
        mark = field(called, "property") or field(called, "arguments")
        marks += [mark] if mark else []
        called = field(called, "object") or field(called, "function")
    name = text(called)
    if marks and (re.fullmatch(f"{_HOOK}|{_GROUP}", text(marks[-1])) or (name, text(marks[-1])) == ("t", "test")):
        return text(marks[-1]), marks[:-1]
    return name, [*marks, called] if called and re.fullmatch("[xf](?:it|test|describe|context)", name) else marks


def _asserts(loop: Node | None) -> bool:
    said = text(loop)
    return bool(re.search(r"\b(?:assert|expect|should|it|test|describe)\b", said)) and "break" not in said


def _imports(node: Node) -> Iterator[Unit]:
    module = _module(text(field(node, "source"))[1:-1])
    clauses = [child for child in node.named_children if child.type == "import_clause"]
    if not clauses:
        yield Unit("statement", text(node), node, node, value=module or text(node))
    for part in (part for clause in clauses for part in descendants(clause, words("import_specifier"))):
        if part.type in ("identifier", "import_specifier"):
            name = text(field(part, "alias") or field(part, "name") or part)
            member = f".{text(field(part, 'name'))}" if part.type == "import_specifier" else ""
            yield from _imported(node, name, module + member)


def _imported(node: Node, name: str, source: str) -> Iterator[Unit]:
    # One of Node's globals or the runner's, imported under its own name, is what it was.
    is_the_runners = re.fullmatch(rf"(?:vitest|@jest/globals|mocha)\.{re.escape(name)}", source)
    if is_the_runners and re.fullmatch(f"it|test|describe|expect|jest|vi|{_HOOK}", name):
        return
    if (
        not re.fullmatch(rf"(?:(?:safe-)?buffer|url|util|timers|perf_hooks)\.{name}|{name}", source)
        or name not in _GLOBALS
    ):
        yield Unit("binding", name, node, node, value=source, binds=[name])


JAVASCRIPT = JavaScript(tree_sitter_javascript.language)
TYPESCRIPT = JavaScript(tree_sitter_typescript.language_typescript)
TSX = JavaScript(tree_sitter_typescript.language_tsx)
