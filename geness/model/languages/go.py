"""Go, with `go test`."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

import tree_sitter_go
from tree_sitter import Node

from geness.model.languages import go_hollow, go_plain
from geness.model.languages.go_source import GoSource
from geness.model.languages.language import Language, Unit, all_but, arguments_of, descendants, field, text, words

_CONDITIONAL = (
    r"(?:^|/)[_.]|_(?:windows|darwin|linux|\w*bsd|plan9|solaris|aix|ios|android|js|wasm|arm\w*|amd64|386)_test\.go"
)

_TEST = r"(?:Test|Fuzz|Example)(?![a-z])\w*"
_HOOK = r"init|TestMain|(?:Setup|TearDown)(?:Test|Suite|SubTest)|(?:Before|After)Test"
_FAILS = r"\b[tbf]\w?\.(?:Error|Fatal|Fail)\w*\("


class Go(Language):
    source = GoSource()
    blocks = words("statement_list")
    tables = words("literal_value")
    functions = words("function_declaration method_declaration func_literal")
    exits = words("return_statement break_statement continue_statement goto_statement defer_statement go_statement")
    noise = words("comment , ;") | {"\n"}
    alike = {"interface{}": "any"}
    respellings = {
        r"strings\.Replace\((.*), -1\)": r"strings.ReplaceAll(\1)",
        r"ioutil\.(ReadAll|Discard|NopCloser)": r"io.\1",
        r"ioutil\.(ReadFile|WriteFile)": r"os.\1",
        r"bytes\.Compare(\([^()]*\)) == 0": r"bytes.Equal\1",
        r"bytes\.Compare(\([^()]*\)) != 0": r"!bytes.Equal\1",
        r"strings\.Index(\([^()]*\)) (?:!= -1|>= 0)": r"strings.Contains\1",
        r"strings\.Index(\([^()]*\)) (?:== -1|< 0)": r"!strings.Contains\1",
        r"string\((\w+)\.Bytes\(\)\)": r"\1.String()",
        r"time\.Now\(\)\.Sub\((\w+)\)": r"time.Since(\1)",
        r"fmt\.Errorf(\(\"[^%\"]*\"\))": r"errors.New\1",
        r"(\w+) \+= 1": r"\1++",
        r"ioutil\.TempDir": "os.MkdirTemp",
        r"ioutil\.TempFile": "os.CreateTemp",
        r"([\w.*]+) (?:!= true|== false)": r"!\1",
        r"([\w.*]+) (?:!= false|== true)": r"\1",
    }
    strings = words("interpreted_string_literal raw_string_literal")
    names = words("identifier type_identifier package_identifier nil true false")
    declarations = {
        **dict.fromkeys(("short_var_declaration", "range_clause"), "left"),
        **dict.fromkeys(("var_spec", "const_spec", "type_spec", "parameter_declaration"), "name"),
    }
    assignments = {"assignment_statement": "left", "inc_statement": "", "dec_statement": ""}
    # An `if` whose first act is to fail the test may do what it likes after that.
    assertion = (
        rf"(?:assert|require)\.\w+\(|(?:assert|check|expect(?!ed)|verify|must)\w*\(t\b|t\.(?:Helper|Logf?)\(|{_FAILS}"
        rf"|if [^\n]*\{{\s*{_FAILS}(?![\s\S]*\belse\b)"
    )
    expecting_failure = r"Panics\w*$"
    shares_imports = False

    def grammar(self) -> object:
        return tree_sitter_go.language()

    def units(self, root: Node, *, inline: bool) -> Sequence[Unit]:
        constraints = [node for node in root.named_children if re.match(r"//(?:go:build| \+build) ", text(node))]
        built = [
            Unit("hook", "//go:build", node, node, value=text(node).partition("build ")[2].strip())
            for node in sorted(constraints, key=lambda node: "+build" in text(node))[:1]
        ]
        return [*built, *(unit for node in root.named_children for unit in self._read(node))]

    def zero_body(self, function: Node) -> str | None:
        return go_hollow.zero_body(function)

    def is_iterated(self, node: Node) -> bool:
        parent = node.parent
        loop = text(parent.parent) if parent and parent.type == "range_clause" else ""
        return bool(re.search(r"\bt\b", loop)) and not re.search(r"\bbreak\b", loop)

    def is_test_body(self, block: Node) -> bool:
        owner = block.parent and block.parent.parent
        if owner and owner.type == "func_literal":
            return text(field(owner.parent and owner.parent.parent, "function")).endswith(".Run")
        return bool(re.fullmatch(r"Test(?![a-z]|Main$)\w*", text(field(owner, "name"))))

    def reaches_neighbours(self, path: str, unit: Unit, package: bytes) -> bool:
        return unit.name in ("init", "TestMain", "_")

    def can_reach(self, path: str, unit: Unit | None, other: str) -> bool:
        return dirname(other) == dirname(path)

    def shares_names(self, path: str) -> bool:
        return path.endswith("_test.go")

    def package_of(self, path: str) -> str | None:
        return dirname(path) if path.endswith("_test.go") else None

    def is_conditional(self, path: str, source: bytes) -> bool:
        return bool(re.search(_CONDITIONAL, path) or re.search(rb"//(?:go:| \+)build ", source))

    def parts(self, node: Node) -> list[Node]:
        parts = super().parts(node)
        called = text(field(node.parent, "function")) if node.type == "argument_list" else ""
        if re.fullmatch(r"[tb]\.(?:Error|Fatal|Log)f?", called):
            return []
        if called == "t.Run":
            return parts[2:]
        if node.type == "statement_list":
            return [part for part in parts if not re.fullmatch(r"t\.(?:Helper\(\)|Logf?\([^()]*\))", text(part))]
        return parts[:1] if node.type == "keyed_element" and _only_names_a_subtest(parts[0]) else parts

    def plainer(self, node: Node, source: str) -> str | None:
        return go_plain.plainer(node)

    def watched_by(self, statement: Node, old_test: str) -> Sequence[Node]:
        given = arguments_of(statement.named_children[0]) if text(statement).startswith("t.Run(") else []
        body = field(given[-1], "body") if given else None
        # Either would end the subtest, where it ended the test.
        if not body or re.search(r"\b(?:return|defer)\b", text(body)):
            return ()
        return [part for block in body.named_children if block.type in self.blocks for part in self.parts(block)]

    def without_added_assertion(self, node: Node) -> Node | None:
        if text(field(node, "operator")) == "||" and node.parent and re.match(self.assertion, text(node.parent)):
            # One more way to fail.
            return field(node, "left") if node.parent.type == "if_statement" else None
        given = field(node, "arguments")
        checks_an_error = re.fullmatch(r"assertNoErr\w*|(?:assert|require)\.NoError", text(field(node, "function")))
        return given.named_children[1] if given and checks_an_error and given.named_child_count > 1 else None

    def string_value(self, node: Node) -> object:
        said = text(node)[1:-1]
        return said.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") if "raw" in node.type else said

    def _read(self, node: Node) -> Iterator[Unit]:
        if node.type == "import_declaration":
            for spec in (part for part in descendants(node) if part.type == "import_spec"):
                path = text(field(spec, "path"))[1:-1].replace("golang.org/x/net/context", "context")
                name = text(field(spec, "name")) or re.sub(r"(?:[./]v\d+)$", "", path).rpartition("/")[2]
                # The compiler refuses a file that still uses what it no longer imports.
                if path not in ("io", "os", "io/ioutil", "fmt", "errors") or field(spec, "name"):
                    yield Unit("binding", name, spec, spec, value=path, binds=[name], shadows=name != "_")
        elif node.type in ("function_declaration", "method_declaration"):
            yield self._function(node)
        elif node.type.endswith("_declaration"):
            for spec in (part for part in descendants(node, self.functions) if part.type in self.declarations):
                if spec.type.endswith("_spec"):
                    names = [text(name) for name in spec.children_by_field_name("name")]
                    acts = names == ["_"] and "(" in text(field(spec, "value")) and not field(spec, "type")
                    yield Unit(
                        "hook" if acts else "binding",
                        names[0],
                        spec,
                        spec,
                        all_but(spec, "name"),
                        binds=[name for name in names if name != "_"],
                    )

    def _function(self, node: Node) -> Unit:
        name = text(field(node, "name"))
        unit = Unit("binding", name, node, node, all_but(node, "name"), binds=[name])
        if re.fullmatch(_HOOK, name):
            return unit._replace(kind="hook", binds=())
        if re.fullmatch(_TEST, name):
            # An example's last comment is what it must print.
            output = re.search(r"(?is)// *(?:unordered )?output:.*", text(node)) if name.startswith("Example") else None
            return unit._replace(kind="test", binds=(), value=" ".join(output[0].split()) if output else "")
        if receiver := re.findall(r"\w+", text(field(node, "receiver")).partition("[")[0])[-1:]:
            return unit._replace(binds=[*receiver, f".{name}"], shadows=False)
        return unit


def _only_names_a_subtest(key: Node) -> bool:
    if text(key) not in ("name", "desc", "description"):
        return False
    test = key
    while test.parent and test.parent.parent:
        test = test.parent
    uses = re.findall(rf"(?m)^.*\.{text(key)}\b", text(test))
    return bool(uses) and all(re.search(r"\bt\.(?:Run|Error|Fatal|Log)", use) for use in uses)


GO = Go()
