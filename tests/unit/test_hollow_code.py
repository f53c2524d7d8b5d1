"""What hollow code is made of."""

import pytest

from geness.model.hollow.code import HollowCode


def hollow(versions, **options):
    code = HollowCode({path: tuple(one and one.encode() for one in both) for path, both in versions.items()})
    return {path: content and content.decode() for path, content in code.version(**options).files.items()}


def run(old, new, **options):
    names = {}
    exec(hollow({"a.py": (old, new)}, **options)["a.py"], names)
    return names


def lines(source):
    return [" ".join(line.split()) for line in source.splitlines() if line.strip()]


def test_python_keeps_the_baselines_code_and_gains_todays_names():
    old = (
        '"""Old."""\nimport os\nN = 1\nlog = []\nclass A: pass\ndef f(x=1):\n\treturn gone(x)\ndef gone(x): return x\n'
    )
    new = (
        '"""New."""\nfrom __future__ import annotations\nN = 2\nlog = []\nlog.append(1)\n__all__ = ["g"]\n'
        "class A:\n    @property\n    def size(self) -> int:\n        return 5\n"
        "def f(x=2):\n    return -x\ndef mark(f): return f\n@mark\ndef g():\n    yield 1\n"
    )
    names = run(old, new)
    assert (names["__doc__"], names["N"], names["log"], names["f"](), names["os"].sep) == ("Old.", 1, [], 1, "/")
    assert (names["A"]().size, list(names["g"]()), names["__all__"]) == (0, [], ["g"])


@pytest.mark.parametrize(("before", "after"), [("  ", "    "), ("    ", "  "), ("\t", "    ")])
def test_old_methods_follow_a_class_that_was_indented_anew(before, after):
    kept = "class A:\n>@property\n>def size(self):\n>>return %d\n"
    old = (kept % 1 + ">@staticmethod\n>def gone():\n>>return 3\n").replace(">", before)
    new = (kept % 2 + ">def more(self):\n>>return 4\n").replace(">", after)
    made = run(old, new)["A"]()
    assert (made.size, made.gone(), made.more()) == (1, 3, None)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({}, (1, False, 80)),
        ({"emptied": True}, (None, False, 80)),
        ({"returns_other": True}, (1, True, 80)),
        ({"blanks_values": True}, (1, False, 0)),
    ],
)
def test_the_other_versions(options, wanted):
    new = "WIDTH = 80\ndef f(): return 2\ndef fits(text) -> bool: return len(text) < WIDTH\n"
    names = run("def f(): return 1\n", new, **options)
    assert (names["f"](), names["fits"](""), names["WIDTH"]) == wanted


def test_a_change_to_bodies_and_imports_adds_no_names():
    code = HollowCode({"a.py": (b"def f(): return 1\n", b"import os\ndef f(): return os\n"), "b.json": (None, b"1")})
    assert not code.changes.has_new_names


def test_javascript_gains_exports_and_methods_but_no_entries_of_a_table():
    old = "const {a} = require('./x')\nclass K { m() { return a } }\nmodule.exports = {K, sizes: {s: 1}}\n"
    new = (
        "const {b} = require('./x')\nclass K { m() { return b } n() { return 3 } }\nconst g = x => x + 1\n"
        "module.exports = {K, g, sizes: {s: 2, m: 3}}\n"
    )
    assert " ".join(lines(hollow({"a.js": (old, new)})["a.js"])) == (
        "const { a } = require('./x'); const { b } = require('./x'); class K { m() { return a }; n() {}; }; "
        "const g = x => {}; module.exports = { K, g, sizes: { s: 1, }, };"
    )


def test_go_has_no_unused_import_and_no_function_twice():
    moved = "func Say() { fmt.Println() }\n"
    old = f'package p\nimport "fmt"\nfunc gone() {{}}\n{moved}'
    new = 'package p\nimport (\n"os"\n"gopkg.in/yaml.v3"\n)\nfunc Load() (int, error) { return yaml.Do(os.Args) }\n'
    files = hollow({"p/a.go": (old, new), "p/b.go": (None, f'package p\nimport "fmt"\n{moved}')})
    assert lines(files["p/a.go"]) == [
        "package p",
        'import _ "os"',
        'import _ "gopkg.in/yaml.v3"',
        'import _ "fmt"',
        "func gone() {}",
        "func Load() (int, error) { return 0, nil }",
    ]
    assert moved in files["p/b.go"]


def test_rust_keeps_todays_tests_and_allows_warnings():
    tests = "#[cfg(test)]\nmod tests { #[test] fn t() { f() } }\n"
    old = "use a::b;\nconst N: u8 = 1;\nfn f() { b() }\n#[cfg(test)]\nmod old {}\n"
    new = (
        f"#![deny(warnings)]\nuse a::{{c as d}};\nconst N: u8 = 2;\nfn f() {{ d() }}\nfn g() -> bool {{ d() }}\n{tests}"
    )
    assert lines(hollow({"src/lib.rs": (old, new)})["src/lib.rs"]) == [
        "#![allow(warnings)]",
        "use a::b;",
        "use a::c as d;",
        "const N: u8 = 1;",
        "fn f() { b() }",
        "fn g() -> bool { false }",
        *lines(tests),
    ]
