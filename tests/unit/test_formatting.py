"""What a formatter may change in a completed task's files, and what it may not."""

import pytest

from geness.model.boundary.edits import Edit, with_edit
from geness.model.languages.layout import why_not_layout

LAYOUT = [
    ("a.py", "x = {'a':1,\n 'b':(2)}  #why\n", 'x = {\n    "a": 1,\n    "b": 2,\n}  # why\n'),
    (
        "a.py",
        "def f():\n  ''' Says.  \n\n  More.\n  '''\n  return 0XFF\n",
        'def f():\n    """Says.\n\n    More.\n    """\n    return 0xFF\n',
    ),
    ("a.py", "x = 1\r\n", "x = 1\n"),
    ("a.js", "const f = x => {return {'a':(x+1)}}", "const f = (x) => {\n  return { a: x + 1 };\n};\n"),
    ("a.js", "f(1,2) //why", "f(\n  1,\n  2,\n); // why\n"),
    ("a.ts", "interface A {a:1,b:2}\nconst g = y => y", "interface A {\n  a: 1;\n  b: 2;\n}\nconst g = (y) => y;\n"),
    ("a.tsx", "const a = <p>Hi there</p>", "const a = (\n  <p>\n    Hi there\n  </p>\n);\n"),
    (
        "a.go",
        "package a\nfunc F( a int )int{if (a>1) {return 1};return 2}\n",
        "package a\n\nfunc F(a int) int {\n\tif a > 1 {\n\t\treturn 1\n\t}\n\treturn 2\n}\n",
    ),
    ("a.rs", "fn f(a:u8,b:u8)->u8{a+b}", "fn f(\n    a: u8,\n    b: u8,\n) -> u8 {\n    a + b\n}\n"),
]
MORE = [
    ("a.py", "x = (1 + 2) * 3\n", "x = 1 + 2 * 3\n"),
    ("a.py", "x = (1,)\n", "x = (1)\n"),
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
    ("a.py", "x = 1\n", "x = 1  # type: ignore\n"),
    ("a.py", '"""One."""\n', '"""Two."""\n'),
    ("a.py", "import a\nimport b\n", "import b\nimport a\n"),
    ("a.py", "x = 1\n", "x = (\n"),
    ("a.js", "a = (1 + 2) * 3", "a = 1 + 2 * 3"),
    ("a.js", "a = [1,,]", "a = [1,]"),
    ("a.js", "a = `x y`", "a = `x  y`"),
    ("a.js", "function f() { return 1 }", "function f() { return\n1 }"),
    ("a.js", "(a?.b).c", "a?.b.c"),
    ("a.js", "a = {[b]: 1}", "a = {b: 1}"),
    ("a.go", "//go:build linux\npackage a\n", "// go:build linux\npackage a\n"),
    ("a.go", "package a\nfunc F(){for a();;{}}\n", "package a\nfunc F(){for ;;a(){}}\n"),
    ("a.rs", "fn f() -> u8 { g() }", "fn f() -> u8 { g(); }"),
    ("a.rs", "fn f() { let a = (1,); }", "fn f() { let a = (1); }"),
    ("a.rs", 'fn f() { g("a b") }', 'fn f() { g("a  b") }'),
    ("a.md", "text\n", "text \n"),
]


@pytest.mark.parametrize(("path", "old", "new"), LAYOUT)
def test_layout(path, old, new):
    assert why_not_layout(path, old.encode(), new.encode()) is None


@pytest.mark.parametrize(("path", "old", "new"), MORE)
def test_more_than_layout(path, old, new):
    assert why_not_layout(path, old.encode(), new.encode())


@pytest.mark.parametrize(
    ("text", "before", "after", "result"),
    [
        ("az", "abz", "abcz", "acz"),
        ("az", "abz", "aBz", "az"),
        ("az", "abz", "abZ", "aZ"),
        ("az", "abcz", "abXcz", "az"),
    ],
)
def test_an_edit_is_made_without_the_lines_that_it_built_on(text, before, after, result):
    text, before, after, result = ("".join(f"{c}\n" for c in word).encode() for word in (text, before, after, result))
    assert with_edit(text, Edit(before, after)) == result
