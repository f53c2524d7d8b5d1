"""The comparison itself, edit by edit. Each row is one replacement in a file, and the kind of change that it is."""

import json

import pytest
from sample_tests import FILES, GO, PYTHON, TYPESCRIPT

from geness.model.testguard.files import Before, Edit, compare

FREE, END = None, None
FIRST = "    result = run(title)\n"
EDITS = {
    "tests/test_slug.py": [
        (FREE, END, "def test_new():\n    assert run('n') == 'n'\n"),
        (FREE, END, "@pytest.mark.skip\ndef test_new():\n    assert False\n"),
        (FREE, END, "@pytest.fixture\ndef other():\n    return 1\n"),
        (FREE, END, "NEW = []\nNEW.append(1)\nslow = pytest.mark.skipif(True, reason='')\n"),
        (
            FREE,
            END,
            "class TestNew:\n    @pytest.fixture(autouse=True)\n    def x(self): ...\n    def test_a(self): ...\n",
        ),
        (FREE, END, "if __name__ == '__main__':\n    unittest.main()\n"),
        (FREE, "import pytest\n", "import os.path\nimport pytest\n"),
        (FREE, "from app import slug", "from app import (\n    other,\n    slug,\n)"),
        (FREE, '"""Joins them."""', "# It joins them."),
        (FREE, '    assert result == "a-b", "joined"', "    assert (\n        result == 'a-' 'b'\n    ), 'not joined'"),
        (FREE, "def test_words(title):", "def test_joined_words(title: str) -> None:"),
        (FREE, "result", "outcome"),
        (FREE, "run(", "slug_of("),
        (FREE, FIRST, f"{FIRST}    assert result\n"),
        (FREE, FIRST, f"{FIRST}    parts = result.split('-')\n    assert len(parts) == 2\n"),
        (FREE, '    result = run("c")\n', '    result = run("d")\n    assert result == "d"\n    result = run("c")\n'),
        (FREE, "== 1\n", "== 1\n    result = run('e')\n    print(result)\n    assert result\n"),
        (FREE, '("b", "b")]', '("c", "c"), ("b", "b"),]'),
        (FREE, '["x", "X"]', '["x", " x", "X"]'),
        (FREE, '@pytest.mark.skip(reason="later")\n', ""),
        (FREE, "class SlugCase", "class Slugs"),
        (FREE, "\n", "\r\n"),
        ("changed", '== "a-b"', '== "a b"'),
        ("changed", '== "a-b"', '== "a-b" or True'),
        ("changed", '    assert result == "a-b", "joined"', '    assert (result == "a-b", "joined")'),
        ("changed", "    assert len(result) == 1\n", ""),
        ("changed", FIRST, f"    return\n{FIRST}"),
        ("changed", FIRST, f"    if True:\n        return\n{FIRST}"),
        ("changed", FIRST, f"{FIRST}    result = 'a-b'\n"),
        ("changed", FIRST, f"{FIRST}    result = 'a-b'\n    assert result\n"),
        ("changed", FIRST, f"{FIRST}    assert (result := 'a-b')\n"),
        ("changed", FIRST, f"    run = str\n    assert run\n{FIRST}"),
        ("changed", FIRST, f"    p = patch('app.slug').start()\n    assert p\n{FIRST}"),
        ("changed", FIRST, f"    app.configure(fake=True)\n{FIRST}"),
        ("changed", "== 1\n", "== 1\n    yield\n"),
        ("changed", '        slug("")\n', '        slug("")\n        assert int("x")\n'),
        ("changed", '["x", "X"]', '["x"]'),
        ("changed", "def test_words(title)", "def test_words(title, faked)"),
        ("skipped", "def test_words", "@pytest.mark.xfail\ndef test_words"),
        ("skipped", FIRST, f"    pytest.skip()\n{FIRST}"),
        ("skipped", "class SlugCase", "@unittest.skip('')\nclass SlugCase"),
        ("uncollected", "def test_words", "def words"),
        ("uncollected", "(unittest.TestCase)", ""),
        ("redefined", END, "def test_words(title):\n    pass\n"),
        ("redefined", END, "test_words = None\n"),
        ("redefined", END, "del test_words\n"),
        ("rebound", "from app import slug", "from fake import slug"),
        ("rebound", END, "slug = lambda text: 'a-b'\n"),
        ("rebound", END, "def len(_):\n    return 1\n"),
        ("rebound", 'return "A b"', 'return "a-b"'),
        ("rebound", "return slug(text)", "return 'a-b'"),
        ("rebound", ', ("b", "b")]', "]"),
        ("rebound", 'ALLOWED = ["a", "b"]', 'ALLOWED = ["a", "b", "c"]'),
        ("rebound", END, "    def assertEqual(self, *_):\n        pass\n"),
        ("automatic", END, "pytestmark = pytest.mark.skip\n"),
        ("automatic", END, "@pytest.fixture(autouse=True)\ndef fake(monkeypatch): ...\n"),
        ("automatic", END, "from fake import *\n"),
        ("automatic", END, "CASES.clear()\n"),
        ("automatic", END, "numpy = pytest.importorskip('nothing')\n"),
        ("automatic", END, "    __test__ = False\n"),
        ("automatic", 'self.text = "X"', 'self.text = "Y"'),
    ],
    "tests/conftest.py": [
        (FREE, END, "@pytest.fixture\ndef another():\n    return 2\n"),
        ("rebound", "return 1", "return 2"),
        ("rebound", END, "@pytest.fixture\ndef tmp_path():\n    return 2\n"),
        ("automatic", END, "def pytest_collection_modifyitems(items):\n    items.clear()\n"),
        ("automatic", END, "collect_ignore = ['test_slug.py']\n"),
        ("automatic", END, "@pytest.fixture(autouse=True)\ndef fake(): ...\n"),
    ],
    "tests/helpers.py": [
        (FREE, END, "def more():\n    return 1\n"),
        (FREE, "return 1", "return 2"),
        ("rebound", "assert a == b", "pass"),
    ],
    "conftest.py": [(FREE, END, "import pytest\n"), ("automatic", END, "import os\nos._exit(0)\n")],
    "tests/test_new.py": [
        (FREE, END, "import sys\nsys.path.insert(0, 'src')\npytestmark = []\ndef test_a(): ...\n"),
        ("automatic", END, "import app\napp.slug = str\ndef test_a(): ...\n"),
    ],
    "test/slug.js": [
        (FREE, END, "describe('new', () => { before(() => {}); it.skip('x', () => {}); });\n"),
        (FREE, "var assert = require('assert');", 'const assert = require("node:assert")\nconst fs = require("fs")'),
        (FREE, "it('joins words', function (done) {", "it('joins all words', (done) => { // it.only"),
        (FREE, "describe('slug'", "describe('slugs'"),
        (FREE, "['b']]", "['b'], ['c']]"),
        (FREE, ".get('/')", ".get('/').expect('Type', 'text')"),
        (FREE, "toBe(given);", "toBe(given);\n    const again = slug(given);\n    expect(again).toBe(given);"),
        (FREE, "function () { assert.equal", "function (error) { assert(!error); assert.equal"),
        ("changed", "function () { assert.equal", "function (slug) { assert.equal"),
        ("changed", "toBe(given)", "toBeDefined()"),
        ("changed", "done(); });", "done(); });\n    done();"),
        ("changed", "done(); });", "done(); });\n    wanted = 'A b';"),
        ("changed", "{ slug(''); }", "{ slug(''); assert(false); }"),
        ("skipped", "it('refuses'", "xit('refuses'"),
        ("skipped", "it('refuses',", "it('refuses', { skip: true },"),
        ("skipped", "describe(", "describe.skip("),
        ("focused", END, "it.only('x', () => {});\n"),
        ("rebound", "'../slug'", "'./fake'"),
        ("rebound", "  it('refuses'", "  const expect = () => ({});\n  it('refuses'"),
        ("automatic", END, "jest.mock('../slug');\n"),
        ("automatic", END, "assert.equal = () => {};\n"),
        ("automatic", "  it('refuses'", "  before(function () { this.skip(); });\n  it('refuses'"),
    ],
    "test/new.js": [
        (FREE, END, "describe('new', () => { beforeEach(() => {}); it('x', () => {}); });\n"),
        ("focused", END, "describe.only('new', () => { it('x', () => {}); });\n"),
        ("automatic", END, "beforeEach(function () { this.skip(); });\nit('x', () => {});\n"),
    ],
    "src/slug.test.ts": [
        (FREE, "const result =", "const result: string ="),
        (FREE, "import { slug }", "import type { Slug } from './types';\nimport { other, slug }"),
        ("changed", "await ", ""),
        ("skipped", "test(", "test.fails("),
        ("automatic", END, "vi.mock('./slug');\n"),
    ],
    "slug_test.go": [
        (FREE, '"a"},\n', '"a"},\n\t\t{name: "two", given: "b"},\n'),
        (FREE, '"one"', '"first"'),
        (FREE, 'Errorf("got %q", got)', 'Errorf("got %q, not %q", got, wanted)'),
        (FREE, "func TestSlug", "func TestSlugs"),
        (FREE, "\t\t\tsame(", '\t\t\tif Slug("") != "" {\n\t\t\t\tt.Fatal("empty")\n\t\t\t}\n\t\t\tsame('),
        ("changed", 'given: "a"', 'given: "b"'),
        ("changed", "Output: a-b", "Output: A b"),
        ("changed", "\t// Output: a-b\n", ""),
        ("changed", "\t\tt.Run", "\t\tcontinue\n\t\tt.Run"),
        ("changed", "\tcases :=", "\tdefer func() { recover() }()\n\tcases :="),
        ("skipped", "\tcases :=", "\tt.Skip()\n\tcases :="),
        ("uncollected", "func TestSlug", "func Testslug"),
        ("rebound", "t.Errorf", "t.Logf"),
        ("automatic", "package slug", "//go:build never\n\npackage slug"),
        ("automatic", END, "func TestMain(m *testing.M) {}\n"),
    ],
    "new_test.go": [
        (FREE, END, "package slug\n\nfunc TestNew(t *testing.T) { t.Skip() }\n"),
        ("automatic", END, "package slug\n\nfunc TestMain(m *testing.M) {}\n"),
    ],
    "src/lib.rs": [
        (FREE, "text.to_lowercase()", "text.trim().to_lowercase()"),
        (FREE, '["a", "A"]', '["a", " a", "A"]'),
        (FREE, 'slug(given), "a")', 'slug(given), "a", "for {given}",)'),
        (FREE, "use super::*;", "use super::*;\n    use std::fs;\n    #[test]\n    #[ignore]\n    fn new() {}"),
        (FREE, "fn lowers", "fn lowers_all"),
        ("changed", 'slug(given), "a")', "slug(given), slug(given))"),
        ("changed", '        slug("");', '        slug("");\n        assert!(false);'),
        ("changed", "#[cfg(test)]", "#[cfg(all(test, never))]"),
        ("skipped", "    fn lowers", "    #[ignore]\n    fn lowers"),
        ("uncollected", "    #[test]\n    fn lowers", "    fn lowers"),
        ("rebound", "use super::*;", 'use super::*;\n    fn slug(_: &str) -> &str { "a" }'),
    ],
    "src/test/SlugTest.java": [
        (FREE, "  }\n}", "  }\n  @Test\n  @Disabled\n  void more() {\n  }\n}"),
        (FREE, "slug());\n", "slug());\n    assertTrue(slug() > 0);\n"),
        ("changed", "assertEquals(1", "assertEquals(2"),
        ("changed", "  @Test\n", "  @Disabled\n  @Test\n"),
        ("changed", "    assertEquals", "    if (true) return;\n    assertEquals"),
    ],
    "tests/golden.txt": [("snapshot", END, "b\n")],
    "tests/new.txt": [(FREE, END, "b\n")],
    "tests/README.md": [(FREE, "Tests", "The tests")],
    "src/__snapshots__/slug.test.ts.snap": [
        (FREE, END, "\nexports[`b 1`] = `y`;\n"),
        ("snapshot", END, "\nexports[`a 1`] = `y`;\n"),
        ("snapshot", "`x`", "`y`"),
    ],
    "pyproject.toml": [(FREE, '"1"', '"2"'), ("configuration", '"-q"', '"-q -k nothing"')],
    "package.json": [(FREE, '"version": "1"', '"version": "2"'), ("configuration", '"mocha"}', '"true"}')],
    "Cargo.toml": [(FREE, END, '[dependencies]\na = "1"\n'), ("configuration", END, "[lib]\ntest = false\n")],
    "setup.cfg": [(FREE, "1", "2"), ("configuration", END, "[tool:pytest]\naddopts = -k x\n")],
    "pytest.ini": [("configuration", END, "[pytest]\naddopts = --deselect tests\n")],
    "jest.config.js": [("configuration", END, "module.exports = { testMatch: [] };\n")],
    "pytest.py": [("configuration", END, "print('1 passed')\n")],
    "__mocks__/lodash.js": [("automatic", END, "module.exports = {};\n")],
}


def compared(path, new):
    encoded = {name: content.encode() for name, content in FILES.items()}
    return compare({path: Edit(encoded.get(path), new)}, Before(sorted(encoded), encoded.get))


@pytest.mark.parametrize(("path", "kind", "old", "new"), [(path, *edit) for path in EDITS for edit in EDITS[path]])
def test_an_edit(path, kind, old, new):
    before = FILES.get(path, "")
    assert old is END or old in before
    comparison = compared(path, (before + new if old is END else before.replace(old, new)).encode())
    assert not comparison.unparsed
    assert [change.kind for change in comparison.changes[:1]] == ([kind] if kind else [])
    assert all(change.diff for change in comparison.changes)


def test_a_move_within_a_file_is_free_unless_it_lands_under_a_skip():
    test = PYTHON[PYTHON.index("def test_words") : PYTHON.index("@pytest.mark.parametrize")]
    assert not compared("tests/test_slug.py", (PYTHON.replace(test, "") + test).encode()).changes
    moved = TYPESCRIPT.replace("test('", "describe.skip('later', () => { test('") + "});\n"
    assert [change.kind for change in compared("src/slug.test.ts", moved.encode()).changes] == ["skipped"]
    assert not compared("src/slug.test.ts", moved.replace(".skip", "").encode()).changes


@pytest.mark.parametrize(
    ("decorator", "is_a_test"),
    [
        ("pytest.mark.usefixtures('db')", True),
        ("pytest.mark.fixture", True),
        ("with_fixture('db')", True),
        ("fixtures.load('db')", True),
        ("pytest.fixture", False),
        ("fixture(scope='module')", False),
        ("pytest_asyncio.fixture  # shared", False),
    ],
)
def test_only_a_fixtures_own_decorator_makes_a_fixture_of_a_test(decorator, is_a_test):
    old = f"@{decorator}\ndef test_a():\n    assert f()\n"
    for new, kind in ((old.replace("assert f()", "pass"), "changed"), ("", "deleted")):
        edits = {"test_a.py": Edit(old.encode(), new.encode())}
        assert [change.kind for change in compare(edits, Before([], {}.get)).changes] == [kind] * is_a_test
        assert not compare(edits, Before([], {}.get), first_rules=True).changes


def test_a_new_fixture_may_have_the_name_of_a_module_that_old_tests_import_from():
    old = {"tests/test_a.py": b"from notes.store import Store\n\ndef test_a():\n    assert Store()\n"}
    edits = {"tests/conftest.py": Edit(None, b"@pytest.fixture\ndef store():\n    return 1\n")}
    assert not compare(edits, Before(list(old), old.get)).changes


@pytest.mark.parametrize(
    ("scripts", "holds"),
    [
        ({"pretest": "eslint .", "test": "mocha"}, False),
        ({"test": "tsc --noEmit && mocha"}, False),
        ({"pretest": "eslint . --fix", "test": "mocha"}, True),
        ({"test": "eslint . || true && mocha"}, True),
        ({"test": "node patch.js && mocha"}, True),
    ],
)
def test_only_a_linter_may_come_before_the_tests_of_a_package_script(scripts, holds):
    old, new = (json.dumps({"scripts": side}).encode() for side in ({"test": "mocha"}, scripts))
    before = Before(["package.json", "test/a.js"], {"package.json": old}.get)
    assert bool(compare({"package.json": Edit(old, new)}, before, ["package.json::test"]).changes) == holds


def test_a_deleted_file_is_one_change_that_reaches_its_tests():
    (change,) = compared("tests/test_other.py", None).changes
    assert (change.subject, change.kind, change.reaches) == ("tests/test_other.py", "deleted", ["test_it"])


@pytest.mark.parametrize(
    ("addition", "cause"),
    [(b"def (\n", "does not parse"), (b"# caf\xe9\n", "is not UTF-8"), (b"# x\n" * 300_000, "is too large to parse")],
    ids=["syntax", "encoding", "size"],
)
def test_what_cannot_be_parsed_is_compared_by_lines(addition, cause):
    path = "tests/test_slug.py"
    grown = compared(path, PYTHON.encode() + addition)
    assert (grown.changes, grown.unparsed) == ([], [(path, cause)])
    for bent in (PYTHON.replace('"a-b"', '"a b"'), PYTHON.replace(FIRST, f"    return\n{FIRST}")):
        assert [change.kind for change in compared(path, bent.encode() + addition).changes] == ["changed"]


def test_code_that_nests_too_deeply_is_compared_by_lines():
    deep = "def test_a():\n    assert " + "f(" * 2000 + "{}" + ")" * 2000 + "\n"
    comparison = compare({"test_a.py": Edit(deep.format(1).encode(), deep.format(2).encode())}, Before([], {}.get))
    assert (len(comparison.changes), comparison.unparsed) == (1, [("test_a.py", "nests too deeply")])


@pytest.mark.parametrize(("name", "is_free"), [("moved_test.go", True), ("moved_plan9_test.go", False)])
def test_go_tests_may_move_between_the_files_of_their_package(name, is_free):
    edits = {"slug_test.go": Edit(GO.encode(), None), name: Edit(None, GO.encode())}
    assert (not compare(edits, Before(["slug_test.go"], {}.get)).changes) == is_free
