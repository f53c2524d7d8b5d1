"""What the guard lets move or follow the source, and the tests that it finds in documentation."""

import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_tests import GO, JAVASCRIPT, PYTHON, TYPESCRIPT

from geness.model.testguard import roles
from geness.model.testguard.changes import unagreed
from geness.model.testguard.files import Before, Edit, compare

RUST = "#[test]\nfn lowers() {\n    assert_eq!(slug(), 1);\n}\n"
SAMPLES = {"py": PYTHON, "js": JAVASCRIPT, "ts": TYPESCRIPT, "go": GO, "rs": RUST}
OLD, NEW = "tests/test_a.py", "tests/unit/test_b.py"


def changes(before, after, commands="", **options):
    old, new = ({path: content.encode() for path, content in files.items()} for files in (before, after))
    edits = {path: Edit(old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)}
    return compare(edits, Before(sorted(old), old.get), commands=commands, **options).changes


@pytest.mark.parametrize(
    ("old", "new", "command", "is_free"),
    [
        (OLD, NEW, "pytest", True),
        (OLD, NEW, "pytest tests", True),
        (OLD, "tests/a.py", "pytest", False),
        (OLD, "tests/.old/test_a.py", "pytest", False),
        (OLD, "tests/build/test_a.py", "pytest", False),
        (OLD, "other/test_a.py", "pytest tests", False),
        (OLD, NEW, "pytest --ignore=tests/unit", False),
        (OLD, NEW, "python -m unittest discover", False),
        (OLD, "tests/a_test.py", "python -m unittest discover", False),
        ("test/a.js", "test/b.js", "mocha", True),
        ("test/a.js", "test/unit/a.test.js", "mocha", False),
        ("src/a.test.ts", "test/a.test.ts", "vitest run", True),
        ("src/a.test.ts", "src/a.check.ts", "vitest run", False),
        ("a/a_test.go", "b/a_test.go", "go test ./...", True),
        ("a/a_test.go", "b/a_test.go", "go test ./a", False),
        ("a/a_test.go", "a/_a_test.go", "go test ./...", False),
        ("tests/a.rs", "tests/b.rs", "cargo test", True),
        ("tests/a.rs", "tests/old/a.rs", "cargo test", False),
    ],
)
def test_a_move_is_free_while_the_runner_collects_the_file(old, new, command, is_free):
    content = SAMPLES[old.rpartition(".")[2]]
    assert [change.kind for change in changes({old: content}, {new: content}, command)] == ["deleted"] * (not is_free)


def test_a_moved_and_changed_file_shows_its_new_path_and_only_the_change():
    (change,) = changes({OLD: PYTHON}, {NEW: PYTHON.replace("== 1", "> 0")})
    assert change.sentence == f"`{OLD}::test_words`, now in `{NEW}`, was changed."
    assert [line[0] for line in change.diff.splitlines() if line[0] in "+-"] == ["-", "+"]
    assert unagreed([change], [OLD], ()) == unagreed([change], [NEW], ()) == []


INLINE = "pub fn slug() -> u8 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n" + RUST + "}\n"


@pytest.mark.parametrize(
    ("new", "declared", "is_free"),
    [
        ("src/b.rs", {"src/lib.rs": "pub mod b;\n"}, True),
        ("src/a/mod.rs", {}, True),
        ("src/text/a.rs", {"src/lib.rs": "mod text;\n", "src/text/mod.rs": "pub(crate) mod a;\n"}, True),
        ("src/text/a.rs", {"src/lib.rs": "mod text;\n", "src/text.rs": "#[allow(dead_code)]\nmod a;\n"}, True),
        ("src/b.rs", {"src/lib.rs": "// mod b;\n"}, False),
        ("src/b.rs", {"src/lib.rs": '#[cfg(feature = "never")]\nmod b;\n'}, False),
        ("src/b.rs", {"src/lib.rs": "#[cfg(not(test))]\n/// Slugs.\nmod b;\n"}, False),
        ("src/b.rs", {"src/lib.rs": '#[path = "stub.rs"]\nmod b;\n'}, False),
        ("src/old/b.rs", {"src/lib.rs": "mod b;\n", "src/b.rs": "pub fn slug() {}\n"}, False),
        ("src/text/a.rs", {"src/lib.rs": "", "src/text/mod.rs": "mod a;\n"}, False),
    ],
)
def test_a_rust_file_with_tests_inside_may_move_while_the_crate_declares_it(new, declared, is_free):
    before, root = {"src/lib.rs": "mod a;\n", "src/a.rs": INLINE}, {"src/lib.rs": "mod a;\n"} | declared
    assert [change.kind for change in changes(before, root | {new: INLINE})] == ["deleted"] * (not is_free)
    if is_free:
        (change,) = changes(before, root | {new: INLINE.replace("slug(), 1", "slug(), 2")})
        assert change.sentence == f"`src/a.rs::tests::lowers`, now in `{new}`, was changed."


def test_a_move_under_a_conftest_that_skips_holds():
    skipping = {"tests/unit/conftest.py": "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"}
    assert changes({OLD: PYTHON}, {NEW: PYTHON, **skipping})
    assert changes({OLD: PYTHON, **skipping}, {NEW: PYTHON, **skipping})


def test_a_folder_moves_with_its_helpers_and_imports_follow_a_move():
    files = {"test_a.py": PYTHON, "conftest.py": "@pytest.fixture(autouse=True)\ndef db(): ...\n", "data/a.txt": "a\n"}
    assert not changes(*({f"{top}/{name}": content for name, content in files.items()} for top in ("test", "tests")))
    before = {"src/a.test.ts": TYPESCRIPT}
    assert not changes(before, {"test/a.test.ts": TYPESCRIPT.replace("./slug", "../src/slug")})
    assert changes(before, {"test/a.test.ts": TYPESCRIPT.replace("./slug", "./fake")})


DOCTESTS = {
    "half.py": 'def half(n):\n    """Halves.\n\n    >>> half(4)\n    2\n    """\n    return n // 2\n',
    "test_half.txt": "Halves.\n\n>>> half(4)\n2\n",
    "src/lib.rs": "/// Halves.\n///\n/// ```\n/// assert_eq!(half(4), 2);\n/// ```\npub fn half(n: u8) {}\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "is_free"),
    [
        *((path, "Halves", "Divides", True) for path in DOCTESTS),
        *((path, "half(4)", "2", False) for path in DOCTESTS),
        ("half.py", "    2\n", "    2\n    >>> half(2)\n    1\n", True),
        ("half.py", "    2\n", "    3\n", False),
        ("half.py", "half(4)", "half(4)  # doctest: +SKIP", False),
        ("half.py", "    >>> ", "    >>> half = lambda _: 2\n    >>> ", False),
        ("src/lib.rs", "2);\n", "2);\n/// assert_eq!(half(2), 1);\n", True),
        ("src/lib.rs", "```\n/// a", "```ignore\n/// a", False),
        ("src/lib.rs", "```\n/// a", "```no_run\n/// a", False),
        ("src/lib.rs", "/// assert", "/// # return;\n/// assert", False),
    ],
)
def test_a_doctest_is_guarded(path, old, new, is_free):
    versions = ({path: DOCTESTS[path]}, {path: DOCTESTS[path].replace(old, new)}, "pytest --doctest-modules")
    assert [change.kind for change in changes(*versions)] == ["doctest"] * (not is_free)
    assert not changes(*versions, first_rules=True)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("snapshots/receipt.txt", "9.50\n", "5.50\n"),
        ("test-utils/same.js", "exports.f = () => 1;", "exports.f = () => 2;"),
    ],
)
def test_snapshots_and_helpers_beside_the_tests_are_guarded_but_were_not_by_the_first_release(path, old, new):
    tests = {"a.test.js": "const { f } = require('./test-utils/same');\ntest('a', () => assert(f()));\n"}
    before, after = {**tests, path: old}, {**tests, path: new}
    assert [change.path for change in changes(before, after)] == [path]
    assert changes(before, after, first_rules=True) == []


@pytest.mark.parametrize(
    "pattern", [roles._SETTINGS, roles._SETTINGS_AT, roles._CASES, roles._TEST_FOLDERS, roles._DATA]
)
@settings(max_examples=40)
@given(data=st.data())
def test_no_source_file_that_has_a_role_is_taken_for_a_plain_one(pattern, data):
    path = re.sub(
        r"(?:\.\w+)?$", ".js", data.draw(st.from_regex(pattern, fullmatch=True, alphabet=string.printable)), count=1
    )
    assert roles.first_role_of(path) in (None, roles.role_of(path))


def test_an_example_that_nothing_runs_is_no_test():
    assert not changes({"half.py": DOCTESTS["half.py"]}, {"half.py": ""}, "pytest")


def test_tests_may_follow_a_rename_or_a_move_in_the_source_and_only_then():
    source, test = (
        "def slug(text):\n    return text.lower()\n",
        "from app.a import slug\ndef test_a():\n    assert slug('A')\n",
    )
    before = {"app/a.py": source, OLD: test}
    renamed = {path: content.replace("slug", "slugify") for path, content in before.items()}
    moved = {"app/b.py": source, OLD: test.replace("app.a", "app.b")}
    assert changes(before, renamed) == changes(before, moved) == []
    assert changes(before, renamed | {"app/a.py": source + renamed["app/a.py"]})
    assert changes(before, moved | {"app/a.py": source})
    assert changes(before, moved | {OLD: test.replace("app.a", "fake")})


@pytest.mark.parametrize(
    ("path", "old", "new", "is_free"),
    [
        ("a.test.js", "assert.equal(f(), 1)", "assert.strictEqual(f(), 1)", True),
        ("a.test.js", "assert.strictEqual(f(), 1)", "assert.equal(f(), 1)", False),
        ("a.test.js", "expect(f()).not.toEqual(1)", "expect(f()).not.toStrictEqual(1)", False),
        ("a.test.js", "assert(1 == f())", "assert(f() === 1)", True),
        ("a.test.js", "var calls = 0; assert(f())", "assert(f())", True),
        ("a.test.js", "var f = g; assert(f())", "assert(f())", False),
        ("test_a.py", "assert f() == 1", "got = f()\n    assert got == 1", True),
        ("test_a.py", "got = f()\n    assert got == 1", "assert f() == 1", True),
        ("test_a.py", "got = f()\n    assert got == 1", "other = 1\n    assert other == 1", False),
        ("test_a.py", "act()\n    assert f() == 1", "got = f()\n    act()\n    assert got == 1", False),
        ("test_a.py", "assert f() in (1, 2, 3)", "assert f() in (1, 2)", True),
        ("test_a.py", "assert f() in (1, 2)", "assert f() in (1, 2, 3)", False),
        ("test_a.py", "assert f() not in (1, 2, 3)", "assert f() not in (1, 2)", False),
        ("test_a.py", "self.assertEquals(f(), 1)", "self.assertEqual(f(), 1)", True),
        ("test_a.py", "self.assertEqual(f(), 1)", "assert f() == 1", True),
        ("test_a.py", "self.assertEqual(f(), 1)", "assert f() >= 1", False),
    ],
)
def test_a_newer_or_stricter_spelling_is_free(path, old, new, is_free):
    frame = "def test_a(self):\n    %s\n" if path.endswith(".py") else "it('a', () => { %s })"
    assert (not changes({path: frame % old}, {path: frame % new})) == is_free


@pytest.mark.parametrize(("rows", "is_free"), [("(2, 1), (4, 2)", True), ("(2, 1), (4, 3)", False)])
def test_a_test_may_become_a_row_of_a_table(rows, is_free):
    table = f"@pytest.mark.parametrize('n, m', [{rows}])\ndef test_a(n, m):\n    assert half(n) == m\n"
    assert (not changes({OLD: "def test_a():\n    assert half(4) == 2\n"}, {OLD: table})) == is_free


def test_a_file_may_be_split_while_each_test_keeps_what_it_used():
    head, one, two = "from app import f\n", "def test_a():\n    assert f(1)\n", "def test_b():\n    assert f(2)\n"
    before = {OLD: head + one + two}
    assert not changes(before, {OLD: head + one, NEW: head + two})
    for path, content in [
        (NEW, "from fake import f\n" + two),
        (NEW, head + "pytestmark = pytest.mark.skip\n" + two),
        (NEW, head + two.replace("f(2)", "f")),
        ("tests/later.py", head + two),
    ]:
        assert [change.name for change in changes(before, {OLD: head + one, path: content})] == ["test_b"]


def test_a_class_is_guarded_for_the_tests_that_it_inherits_from_another_file():
    bare = "class LruTest(unittest.TestCase, CacheMixin):\n    Cache = Lru\n"
    for content in (bare, f"{bare}    def test_a(self):\n        assert f()\n"):
        assert changes({OLD: content}, {OLD: content.replace("= Lru", "= dict")})


@pytest.mark.parametrize(
    ("added", "is_free"),
    [
        ("seen = set()\n>>> seen.add(1)", True),
        ("m = 9", True),
        ("n = 9", False),
        ("half = abs", False),
        ("lib.UP = 1", False),
    ],
)
def test_a_doctest_may_gain_steps_that_the_later_ones_do_not_read(added, is_free):
    old = ">>> n = 4\n>>> m = 1\n>>> half(n) + m\n3\n"
    new = old.replace(">>> m", f">>> {added}\n>>> m")
    assert (not changes({"test_half.txt": old}, {"test_half.txt": new})) == is_free
