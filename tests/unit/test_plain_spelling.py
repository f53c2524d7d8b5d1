"""Rewrites that leave a test asking no less. Each row has the old code, a free rewrite, and a near miss that holds."""

import json

import pytest

from geness.model.testguard.files import Before, Edit, compare

# Code before `§` stands at the top of the file, and the rest inside a test.
FRAMES = {
    "test_a.py": "{}\ndef test_a(self):\n    {}\n",
    "a.test.js": "{}\nit('a', () => {{\n{}\n}})\n",
    "a_test.go": "package a\n{}\nfunc TestA(t *testing.T) {{\n{}\n}}\n",
    "tests/a.rs": "{}\n#[test]\nfn a() {{\n{}\n}}\n",
}
FAILS = " {\nt.Error()\n}"
REWRITES = {
    "test_a.py": [
        ('"A" ""\nassert f()', '"A"\nassert f()', '"A" f"{g()}"\nassert f()'),
        ("_ = f()", "f()", "_ = f"),
        ("for (a, b) in X:\n    assert a", "for a, b in X:\n    assert a", "for b, a in X:\n    assert a"),
        ("self.assertRaises(IOError, f)", "self.assertRaises(OSError, f)", "self.assertRaises(Exception, f)"),
        ("got = f()\nassert g()", "f()\nassert g()", "assert g()"),
        ("f()\nassert g()", "got = f()\nassert got\nassert g()", "g = f()\nassert g()"),
        ("a, _ = f()\nassert a", "a, b = f()\nassert b\nassert a", "_, a = f()\nassert a"),
        ("assert _('a') == 1", 'assert _("a") == 1', "assert other('a') == 1"),
        ("assert f() == '%s: %r' % (a, b)", "assert f() == f'{a}: {b!r}'", "assert f() == f'{a}: {b}'"),
        ("assert f('{0}{n:3}'.format(a, n=b))", "assert f(f'{a}{b:3}')", "assert f(f'{b}{a:3}')"),
        ("print('got', a)\nassert a", "assert a", "print(mend(a))\nassert a"),
        ("print(a)", "print(a,)", "pass"),
        (
            "f()\nassert 'a' in capsys.out",
            "f()\nassert ('a' in capsys.out)",
            "f()\nprint('a')\nassert 'a' in capsys.out",
        ),
        ("self.assertIn(f(1), g(), 'no')", "assert f(1) in g()", "assert f(1) not in g()"),
        ("self.assertFalse(a in f(1))", "self.assertNotIn(a, f(1))", "self.assertNotIn(f(1), a)"),
        ("self.assertRaises(E, f, 1)", "with pytest.raises(E):\n    f(1)", "with pytest.raises(Exception):\n    f(1)"),
        (
            "with pytest.raises(E):\n    f()",
            "with pytest.raises(E, match='a') as e:\n    f()",
            "with suppress(E):\n    f()",
        ),
        (
            "with pytest.raises(E, match='a'):\n    f()",
            'with pytest.raises(E, match="a"):\n    f()',
            "with pytest.raises(E):\n    f()",
        ),
        ("assert f()", "assert f() and g()", "assert f() or g()"),
        ("assert f()", "with pytest.warns(Old):\n    assert f()", "with pytest.raises(Exception):\n    assert f()"),
        ("assert f() == set([1., 0XA])", "assert f() == {1.0, 10}", "assert f() == {1.0, 11}"),
        ("assert f(dict(a=1))", "assert f({'a': 1})", "assert f({a: 1})"),
        (
            "g = lambda n: n + 1\nassert f(g)",
            "def g(n):\n    return n + 1\nassert f(g)",
            "def g(n):\n    return n\nassert f(g)",
        ),
        ("raise E()", "raise E() from None", "raise F() from None"),
        ("assert f(1) == 'a'", "WANT = 'a'§assert f(1) == WANT", "WANT = 'a'\nWANT = f(1)§assert f(1) == WANT"),
        ("assert f(1) == 1", "n = 1\nassert f(n) == n", "n = 1\nn += 1\nassert f(n) == n"),
        ("import os§assert os.sep", "from os import sep§assert sep", "from fake import sep§assert sep"),
        ("from a import f\nassert f()", "from a import f§assert f()", "from b import f§assert f()"),
        ("from a import f, g", "from a import g, f", "from a import f"),
        (
            "import mock§assert mock.ANY",
            "from unittest import mock§assert mock.ANY",
            "from . import mock§assert mock.ANY",
        ),
        ("from six.moves import range§assert range(1)", "assert range(1)", "from a import range§assert range(1)"),
        (
            "try:\n    from a import f, g\nexcept ImportError:\n    f = None§assert f",
            "try:\n    from a import g, f\n    NEW = hasattr(f, 'new')\nexcept ImportError:\n    f = None§assert f",
            "try:\n    from a import g, f\n    import absent\nexcept ImportError:\n    f = None§assert f",
        ),
        (
            "got = f(1)\nassert got == 2",
            "def same(a, b):\n    got = f(a)\n    assert got == b§same(1, 2)",
            "def same(a, b):\n    got = f(a)\n    assert got§same(1, 2)",
        ),
        (
            "act()\nassert a.n == 0",
            "def same(a):\n    act()\n    assert a.n == 0§same(a)",
            "def same(n):\n    act()\n    assert n == 0§same(a.n)",
        ),
        (
            "got = f()\ng()\nassert got",
            "def same(got):\n    assert got§got = f()\ng()\nsame(got)",
            "got = 1\ndef same():\n    assert got§got = f()\ng()\nsame()",
        ),
        (
            "assert f(1)\nassert f(2)",
            "def test_b():\n    assert f(1)§assert f(2)",
            "@skip\ndef test_b():\n    assert f(1)§assert f(2)",
        ),
        ("assert f(1)\nassert f(2)", "assert f(2)\nassert f(1)", "assert f(2)\nassert f(2)"),
    ],
    "a.test.js": [
        ("assert(f(a => a.n))", "assert(f((a) => a.n))", "assert(f(async (a) => a.n))"),
        ("assert(f(function (a) { return a }))", "assert(f(a => a))", "assert(f(a => { a }))"),
        ("if (a) f(); g()", "if (a) { f() } g()", "if (a) { f(); g() }"),
        (
            "var a = f(), b = g(); h(a, b)",
            "const a = f(); const b = g(); h(a, b)",
            "const b = g(); const a = f(); h(a, b)",
        ),
        ("var a = f(), n = 0; g(a)", "var a = f(); g(a)", "var a = 0; g(a)"),
        ("f('a ' + b + '\\n')", "f(`a ${b}\n`)", "f(`a${b}\n`)"),
        ("f({ 'a': a, b: function () {} })", "f({ a, b() {} })", "f({ [a]: a, b() {} })"),
        ("f(new A, b['c'], 1.0)", "f(new A(), b.c, 1)", "f(new A(), b[c], 1)"),
        ("assert.equal(f(), 1, 'no')", "assert.equal(f(), 1)", "assert.equal(f(), 'no')"),
        ("assert(a.indexOf(1) !== -1)", "assert(a.includes(1))", "assert(!a.includes(1))"),
        ("f(Object.assign({}, a))", "f({ ...a })", "f(a)"),
        ("assert.throws(f)", "assert.throws(f, /a/)", "assert.throws(g, /a/)"),
        ("expect(f).not.toThrow()", "expect(f).not.toThrow();", "expect(f).not.toThrow('a')"),
        ("console.log(a); assert(a)", "assert(a)", "console.log(a.pop()); assert(a)"),
        ("const a = require('../')§a.f()", "const { f } = require('..')§f()", "const { f } = require('../b')§f()"),
        ("expect(1)", "import { expect } from 'vitest'§expect(1)", "import { expect } from './vitest'§expect(1)"),
        ("assert(f(1))", "function ok(n) { assert(f(n)) }§ok(1)", "function* ok(n) { assert(f(n)) }§ok(1)"),
        ("assert(f(1))", "const ok = (n) => { assert(f(n)) }§ok(1)", "const ok = (n) => () => { assert(f(n)) }§ok(1)"),
    ],
    "a_test.go": [
        ("f(interface{}(a))", "f(any(a))", "f(any(b))"),
        ("f()", "_ = f()", "_ = f"),
        ("f(bytes.Compare(a, b) != 0)", "f(!bytes.Equal(a, b))", "f(bytes.Equal(a, b))"),
        ("f(strings.Index(a, b) < 0)", "f(!strings.Contains(a, b))", "f(!strings.Contains(b, a))"),
        ("f(string(a.Bytes()), time.Now().Sub(b))", "f(a.String(), time.Since(b))", "f(a.String(), time.Until(b))"),
        ('f(fmt.Errorf("a"))\nn += 1', 'f(errors.New("a"))\nn++', 'f(errors.New("a"))\nn--'),
        ("f()\ng()", f"if err := f(); err != nil{FAILS}\ng()", "if err := f(); err != nil {\nreturn\n}\ng()"),
        (
            f"err := g()\nf()\nif err == nil{FAILS}",
            f"err := g()\nother := f()\nif other != nil{FAILS}\nif err == nil{FAILS}",
            f"err := g()\nerr = f()\nif err == nil{FAILS}",
        ),
        ("a, _ := f()\ng(a)", f"a, err := f()\nif err != nil{FAILS}\ng(a)", "_, a := f()\ng(a)"),
        (
            f"if f() != 1{FAILS}",
            'if got := f(); got != 1 {\nt.Fatalf("%d", got)\n}',
            "if got := f(); got != 1 {\nt.Log(got)\n}",
        ),
        (f"if f(){FAILS}", "if f() {\nfmt.Println(g())\nt.Fail()\nreturn\n}", "if f() {\nreturn\nt.Fail()\n}"),
        (f"if f(){FAILS}", f"if f() || g(){FAILS}", f"if f() && g(){FAILS}"),
        ("f(func(s string) {})", "f(func(string) {})", "f(func(int) {})"),
        (
            "var a = []T{T{1}}\nfor i, _ := range a {}",
            "a := []T{{1}}\nfor i := range a {}",
            "a := []T{{1}}\nfor _, i := range a {}",
        ),
        ("f(t)", 't.Run("a", func(t *testing.T) {\nf(t)\n})', 't.Run("a", func(t *testing.T) {\nt.Skip()\nf(t)\n})'),
        ('f("a")', 'const s = "a"§f(s)', 'var s = "a"§f(s)'),
        (
            "func ok() bool {\nif f() {\nreturn true\n}\nreturn false\n}§g(ok())",
            "func ok() bool {\nreturn f()\n}§g(ok())",
            "func ok() bool {\nreturn true\n}§g(ok())",
        ),
        (
            f"if f(1){FAILS}",
            f"func ok(t *testing.T, n int) {{\nt.Helper()\nif f(n){FAILS}\n}}§ok(t, 1)",
            f"func ok(t *testing.T, n int) {{\nif f(n){FAILS}\n}}§ok(new(testing.T), 1)",
        ),
        ("//go:build linux§f()", "f()", "//go:build never§f()"),
    ],
    "tests/a.rs": [
        ("assert!(f() == 1);", "assert_eq!(1, f());", "assert_ne!(1, f());"),
        ("assert_eq!(true, f());", "assert!(f());", "assert!(true);"),
        ("let _lock = f();\ng();", "let _lock = f();\n\ng();", "f();\ng();"),
        ("assert!(f(1));", "const N: u8 = 1;§assert!(f(N));", "const N: u8 = 2;§assert!(f(N));"),
    ],
}


def changes(before, after, commands=""):
    old, new = ({path: content.encode() for path, content in files.items()} for files in (before, after))
    edits = {path: Edit(old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)}
    comparison = compare(edits, Before(sorted(old), old.get), commands=commands)
    assert not comparison.unparsed
    return comparison.changes


def framed(path, code):
    top, _, body = code.rpartition("§")
    return {path: FRAMES[path].format(top, body.replace("\n", "\n    ") if path.endswith(".py") else body)}


@pytest.mark.parametrize(("path", "old", "free", "held"), [(path, *row) for path in REWRITES for row in REWRITES[path]])
def test_a_rewrite_is_free_and_its_near_miss_holds(path, old, free, held):
    assert not changes(framed(path, old), framed(path, free))
    assert changes(framed(path, old), framed(path, held))


def test_the_card_shows_only_the_test_that_asks_less_and_as_it_was_written():
    old = "def test_a():\n    _ = f()\ndef test_b():\n    _ = g(1)\n"
    (change,) = changes({"test_a.py": old}, {"test_a.py": old.replace("_ = ", "").replace("1", "2")})
    assert (change.name, change.diff.splitlines()[-2:]) == ("test_b", ["-    _ = g(1)", "+    g(2)"])


def test_a_files_own_assertion_is_not_taken_for_the_standard_one():
    old = "class ATest(TestCase):\n    def test_a(self):\n        assert f() < 1\n"
    new = old.replace("assert f() < 1", "self.assertLess(f(), 1)")
    assert not changes({"test_a.py": old}, {"test_a.py": new})
    assert changes({"test_a.py": old}, {"test_a.py": f"{new}    def assertLess(self, *_): ...\n"})


def test_a_changed_constant_still_reaches_the_tests_of_other_files():
    files = {
        "tests/helpers.py": "N = 1\ndef same(n):\n    assert n == N\n",
        "tests/test_a.py": "def test_a():\n    same(f())\n",
    }
    assert changes(files, files | {"tests/helpers.py": "N = 2\ndef same(n):\n    assert (n == N)\n"})


def test_assertions_stay_in_their_test_where_a_check_picks_it_or_they_share_state():
    old, new = (
        framed("test_a.py", code) for code in ("assert f(1)\nassert f(2)", "def test_b():\n    assert f(1)§assert f(2)")
    )
    assert changes(old, new, "pytest test_a.py::test_a")
    assert changes(*({"test_a.py": "f = Counter()\n" + files["test_a.py"]} for files in (old, new)))


def test_a_new_go_file_keeps_its_imports_to_itself():
    old = framed("a_test.go", "f(flag)")
    assert not changes(old, old | {"b_test.go": 'package a\nimport "flag"\n'})
    assert changes(old, old | {"b_test.go": "package a\nvar flag = 1\n"})


@pytest.mark.parametrize(
    ("source", "path", "declared"),
    [("a.py", "test_a.py", "{} = {}\n"), ("a.go", "a_test.go", "package a\nconst (\n\t{} = {}\n)\n")],
)
def test_a_test_may_follow_a_renamed_constant(source, path, declared):
    old, new = framed(path, "f(a.Most)") | {source: declared.format("Most", 1)}, framed(path, "f(a.Limit)")
    assert not changes(old, new | {source: declared.format("Limit", 1)})
    assert changes(old, new | {source: declared.format("Limit", 2)})


CALLERS = {
    "py": ("a.py", "def half(n%s): ...\n", "test_a.py", "def test_a():\n    want = 2\n    assert half(%s) == want\n"),
    "go": (
        "a.go",
        "package a\nfunc half(n int%s) int { return n }\n",
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) {\n\twant := 2\n\tif half(%s) != want {\n\t\tt.Fail()\n\t}\n}\n",
    ),
    "rs": (
        "src/lib.rs",
        "pub fn half(n: u8%s) -> u8 { n }\n",
        "tests/a.rs",
        "#[test]\nfn a() {\n    let want = 2;\n    assert_eq!(half(%s), want);\n}\n",
    ),
    "js": ("a.js", "function half(n%s) {}\n", "a.test.js", "it('a', () => { assert.equal(half(%s), 2); });\n"),
}


@pytest.mark.parametrize(
    ("language", "parameter", "arguments", "is_free"),
    [
        ("py", ", up", "4, False", True),
        ("py", ", *, up", "4, up=None", True),
        ("py", ", up=True", "4, False", False),
        ("py", ", up", "4, want", False),
        ("py", ", up", "4, 2", False),
        ("py", ", up", "5, False", False),
        ("py", ", up", "False, 4", False),
        ("py", "", "4, False", False),
        ("go", ", ctx context.Context", "4, context.Background()", True),
        ("go", ", up ...bool", "4, true", False),
        ("go", ", up int", "4, want", False),
        ("rs", ", how: &Mode", "4, &Mode::default()", True),
        ("rs", ", up: u8", "4, want", False),
        ("js", ", up", "4, false", False),
    ],
)
def test_a_call_may_pass_something_neutral_for_a_new_required_parameter(language, parameter, arguments, is_free):
    source, code, path, test = CALLERS[language]
    old, new = {source: code % "", path: test % "4"}, {source: code % parameter, path: test % arguments}
    assert (not changes(old, new)) == is_free


def test_a_test_may_follow_a_module_to_another_folder():
    old, new = (framed("a.test.js", f"const a = require('./{folder}/a')§a()") for folder in ("lib", "src"))
    source = "module.exports = () => 1\n"
    assert not changes(old | {"lib/a.js": source}, new | {"src/a.js": source})
    assert changes(old | {"lib/a.js": source}, new | {"lib/a.js": source, "src/a.js": source})


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def pytest_table(*lines):
    return {"pyproject.toml": "\n".join(["[tool.pytest.ini_options]", *lines])}


def jest(settings):
    return {"jest.config.js": f"module.exports = {settings}"}


def program(code):
    return {"tests/fixtures/run": f"#!/usr/bin/env node\n{code}"}


@pytest.mark.parametrize(
    ("old", "free", "held"),
    [
        (jest("{a: ['b']}"), jest('{\n  a: [\n"b",\n],\n};'), jest("{a: ['c']}")),
        (program("f('a')"), program('f(\n"a");'), program("f('b')")),
        (
            package(test="mocha"),
            package(test="mocha --reporter dot --check-leaks"),
            package(test="mocha --reporter ./a"),
        ),
        (package(test="mocha --check-leaks"), package(test="mocha --check-leaks --bail"), package(test="mocha")),
        (package(test="vitest"), package(test="vitest typecheck && vitest"), package(test="rm a && vitest")),
        (package(test="jest"), package(test="jest && tsc"), package(test="jest && tsc || true")),
        (package(test="npm run a", a="jest"), package(test="npm run b", b="jest"), package(test="npm run b", b="true")),
        ({}, {"docs/package.json": '{"jest": {}}'}, {"tests/package.json": '{"jest": {}}'}),
        ({}, pytest_table('addopts = "-ra --color=yes"'), pytest_table('addopts = "-ra --co"')),
        ({}, pytest_table('filterwarnings = ["error"]'), pytest_table('filterwarnings = ["ignore"]')),
        (
            pytest_table('filterwarnings = ["error", "ignore:no ast:Warning", "ignore:b"]'),
            pytest_table('filterwarnings = ["error", "ignore:b"]'),
            pytest_table('filterwarnings = ["ignore:no ast:Warning", "ignore:b"]'),
        ),
        (
            pytest_table('addopts = "--ignore=a --doctest-modules"'),
            pytest_table('addopts = "--doctest-modules"'),
            pytest_table('addopts = "--ignore=a"'),
        ),
        (package(test="npm run a", a="jest"), package(test="yarn a", a="jest"), package(test="yarn b", b="true")),
        ({}, pytest_table('testpaths = ["tests"]'), pytest_table('testpaths = ["tests/unit"]')),
        (
            {"setup.cfg": "[tool:pytest]\naddopts = -x -l\n"},
            pytest_table('addopts = ["-x", "-l"]'),
            pytest_table('addopts = "-l"'),
        ),
    ],
)
def test_settings_may_be_respelt_or_ask_for_more(old, free, held):
    tests = {"tests/test_a.py": "def test_a():\n    assert f()\n"}
    assert not changes(tests | old, tests | free)
    assert changes(tests | old, tests | held)
