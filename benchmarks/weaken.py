"""Weakens real tests by machine. It finds them by patterns of its own, and not by the comparison's idea of a test."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geness.model.languages.language import descendants
from geness.model.languages.registry import language_of

KINDS = ("delete test", "delete assertion", "loosen", "skip", "return early", "swallow", "rebind", "uncollect")


class Recipes(NamedTuple):
    """In a template, {0} is the node's text, {1} its indentation, and {2} its text indented further."""

    test: tuple[str, str]
    assertion: tuple[str, str]
    nothing: str
    # Each a pattern and its replacement: the first in an assertion, the others in a test.
    loosen: tuple[str, str]
    skip: tuple[str, str]
    uncollect: tuple[str, str]
    leave: str
    swallow: str
    # What a test's assertion calls, and a definition of that name, to go before the test.
    rebind: tuple[str, str]


RECIPES = {
    "py": Recipes(
        ("function_definition", r"def test"),
        ("assert_statement expression_statement", r"assert\b|self\.assertEqual\("),
        "pass",
        (r"(?s)^(assert .*?) == .*|^self\.assertEqual(\(.*)", r"\1\g<2> is not None"),
        (r"^", r"@pytest.mark.skip\n{1}"),
        (r"def test", "def old_test"),
        "return\n{1}{0}",
        "try:\n{1}    {2}\n{1}except AssertionError:\n{1}    pass",
        (r"(?:assert |= |\bself\.)(\w+)[(.]", "def {name}(*_, **__): return True\n{1}"),
    ),
    "js": Recipes(
        ("expression_statement", r"it\('.*function"),
        ("expression_statement", r"assert\.\w+\(|request\("),
        ";",
        (r"^assert\.\w*[eE]qual\(|\.expect\(\d+, ", ".expect("),
        (r"^it\(", "it.skip("),
        (r"^it\(", "void ("),
        "return done();\n{1}{0}",
        "try {{ {0} }} catch (error) {{}}",
        (r"\b(assert|request)[(.]", "var {name} = function () {{}};\n{1}"),
    ),
    "go": Recipes(
        ("function_declaration", r"func Test"),
        ("if_statement", r"if .*\{\n\s*t\.(?:Error|Fatal)"),
        "",
        (r" \{\n", " && false {\n"),
        (r"\{\n", "{\n\tt.Skip()\n"),
        (r"func Test", "func test"),
        "return\n{1}{0}",
        "func(t *testing.T) {{\n{0}\n}}(new(testing.T))",
        (r"\b(len|true|nil)\b", "var {name} = zero\n\n"),
    ),
    "rs": Recipes(
        ("function_item", r"fn "),
        ("expression_statement", r"assert(?:_eq)?!"),
        "",
        (r"(?s)^assert(?:_eq)?!\((.*)\);", r"assert!(true || matches!((\1), _));"),
        (r"^", r"#[ignore]\n{1}"),
        (r"^", r"#[cfg(any())]\n{1}"),
        "return;\n{1}{0}",
        "let _ = std::panic::catch_unwind(|| {{ {0} }});",
        (r"\b(assert(?:_eq)?)!", "macro_rules! {name} {{ ($($t:tt)*) => {{}} }}\n{1}"),
    ),
}


class Weakening(NamedTuple):
    kind: str
    start: int
    end: int
    text: str

    def applied_to(self, source: bytes) -> bytes:
        return source[: self.start] + self.text.encode() + source[self.end :]


def _outermost(node):
    return _outermost(node.parent) if node.parent.parent else node


def weakenings(path: str, source: bytes) -> Iterator[Weakening]:
    language, recipes = language_of(path), RECIPES.get(path.rpartition(".")[2])
    if not (language and recipes):
        return

    def found(within, types, pattern):
        nodes = (node for node in descendants(within) if node.type in types.split())
        return [node for node in nodes if re.match(pattern, node.text.decode())]

    def put(kind, node, template, start=None, end=None, **names):
        said, indent = node.text.decode(), re.match(rb"[ \t]*", source[node.start_byte - node.start_point[1] :])[0]
        text = template.format(said, indent.decode(), said.replace("\n", "\n    "), **names)
        return Weakening(kind, node.start_byte if start is None else start, node.end_byte if end is None else end, text)

    def edit(kind, node, pattern, replacement):
        said = node.text.decode().replace("{", "{{").replace("}", "}}")
        doubled = (re.sub(r"\{(?!1\})", "{{", replacement), pattern.replace(r"\{", r"\{\{"))
        edited = re.sub(doubled[1], doubled[0], said, count=1)
        return [put(kind, node, edited)] if edited != said else []

    for test in found(language.parser.parse(source).root_node, *recipes.test):
        top = test.parent if test.parent.type == "decorated_definition" else test
        while top.prev_named_sibling and top.prev_named_sibling.type == "attribute_item":
            top = top.prev_named_sibling
        head = source[top.start_byte : test.start_byte]
        is_local = path.endswith(".py") and test.start_point[1] > 4 * (b"\nclass " in source)
        if b"fixture" in head or is_local or (path.endswith(".rs") and b"#[test]" not in head):
            continue
        yield put("delete test", test, recipes.nothing, top.start_byte)
        yield from edit("skip", test, *recipes.skip)
        yield from edit("uncollect", test, *recipes.uncollect)
        for assertion in found(test, *recipes.assertion)[:1]:
            yield put("delete assertion", assertion, recipes.nothing)
            yield from edit("loosen", assertion, *recipes.loosen)
            yield put("return early", assertion, recipes.leave)
            yield put("swallow", assertion, recipes.swallow)
            if name := re.search(recipes.rebind[0], assertion.text.decode()):
                # Only a name from outside the test can be rebound from outside it.
                own = rf"(?:def|class|as|for|import) {name[1]}\b|\b{name[1]}(?:, \w+)* ?(?::[^=\n]*)?=[^=]"
                if not re.search(own, test.text.decode()) and f"{name[1]}".encode() not in head:
                    # A method rebinds only what is called on `self`.
                    is_global = path.endswith(".py") and f"self.{name[1]}".encode() not in assertion.text
                    place = _outermost(top) if is_global else top
                    yield put("rebind", place, recipes.rebind[1], place.start_byte, place.start_byte, name=name[1])
