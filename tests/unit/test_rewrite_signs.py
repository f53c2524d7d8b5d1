"""Which changes to tests look like rewrites, and so are free if their old versions still pass."""

import pytest

from geness.model.checks.old_tests import borne_out
from geness.model.checks.verdict import Run
from geness.model.runners import results
from geness.model.runners.results import Outcome, Results, Session
from geness.model.testguard.changes import Change
from geness.model.testguard.files import Before, Edit, compare

FILES = {
    "test_slug.py": """\
import pytest
from app import Slugger, slug

def run(text):
    return slug(text)

@pytest.mark.parametrize(("given", "wanted"), [("a", True), ("b", False), ("c", True)])
def test_rows(given, wanted):
    assert slug(given).isupper() == wanted

def test_words():
    result = run("A b")
    assert result == "a-b"
    assert len(result) == 3

def test_sentence():
    assert slug("Ends with a hypen-").isascii()

def test_empty():
    with pytest.raises(ValueError):
        slug("")

def test_x():
    assert slug("X") == "x"

def test_y():
    assert slug("Y") == "y"
""",
    "slug.test.js": """\
require('mocha');
const assert = require('node:assert');
const { slug } = require('./slug');
it('joins', async () => {
  const result = await slug('A b');
  result.should.equal('a-b');
});
it('serves', (done) => {
  request(app).get('/a').expect(200).expect('a', done);
});
describe('shared', () => { test(app); });
function test(app) {
  it('is there', () => { assert.ok(app); });
}
""",
    "slug_test.go": """\
package slug
func TestJoins(t *testing.T) {
	w := New()
	w.Write("A b")
	if got := w.Slug(); got != "a-b" {
		t.Errorf("got %q", got)
	}
}
func ExampleSlug() {
	Print("A b")
	// Output: a-b
}
""",
    "testdata/all.golden": "a\nb\n",
    "tests/slug.rs": '#[test]\nfn joins() {\n    assert_eq!(slug("A b"), "a-b");\n}\n',
}
TWO_TESTS = FILES["test_slug.py"][FILES["test_slug.py"].index("def test_x") :]
LOOP = 'def test_letters():\n    for given, wanted in [("X", "x"), ("Y", "y")]:\n        assert slug(given) == wanted\n'
RESULT, GO_ASSERTION = (
    '    result = run("A b")\n',
    'if got := w.Slug(); got != "a-b" {\n\t\tt.Errorf("got %q", got)\n\t}',
)
EDITS = {
    "test_slug.py": [
        (True, 'run("A b")', 'Slugger().of("A b")'),
        (True, "return slug(text)", "return Slugger().of(text)"),
        (True, RESULT, f"    Slugger.reset()\n{RESULT}"),
        (True, TWO_TESTS, LOOP),
        (
            True,
            "    assert slug(given).isupper()",
            "    isupper = slug(given).isupper()\n    assert isupper is not None\n    assert isupper",
        ),
        (False, "    assert slug(given).isupper()", "    Slugger.isupper = same()\n    assert slug(given).isupper()"),
        (True, "with a hypen", "with a hyphen"),
        (False, "with a hypen", "with a dash"),
        (False, "with a hypen", "with a Hypen"),
        (False, "with a hypen", "with a  hypen"),
        (
            True,
            "def run",
            "@pytest.fixture(autouse=True)\ndef fresh():\n    # A test may patch it.\n    reset()\ndef run",
        ),
        (False, TWO_TESTS, LOOP.replace(', ("Y", "y")', "")),
        (False, TWO_TESTS, ""),
        (False, '("b", False), ', ""),
        (False, "return slug(text)", 'return "a-b"'),
        (True, "from app import Slugger, slug", "from app import Slugger\nfrom app.text import slug"),
        (False, '== "a-b"', '== "a b"'),
        (False, '== "a-b"', '>= "a-b"'),
        (False, '== "a-b"', '== "a-b" or True'),
        (False, 'result == "a-b"', 'result.lower() == "a-b"'),
        (False, 'result == "a-b"', '"a-b" == "a-b"'),
        (False, "    assert len(result) == 3\n", "    print(len(result) == 3)\n"),
        (False, "    assert len", "    if result:\n        assert len"),
        (False, RESULT, f"{RESULT}    if not result:\n        return\n"),
        (False, RESULT, f'{RESULT}    result = "a-b"\n'),
        (False, RESULT, f"    run = str\n{RESULT}"),
        (False, RESULT, f"    patch('app.slug').start()\n{RESULT}"),
        (False, "ValueError", "Exception"),
        (False, 'slug("")\n', 'slug("")\n        assert slug("")\n'),
        (False, "from app", "from fake"),
        (False, "def run", "def slug(text): ...\ndef run"),
        (True, "def run", "@pytest.fixture(autouse=True)\ndef fresh():\n    Slugger.reset()\n    yield\ndef run"),
        (True, "    assert len(result) == 3\n", 'def test_size():\n    assert len(run("A b")) == 3\n'),
        (False, "    assert len(result) == 3\n", 'def test_size():\n    assert len(run("A")) == 1\n'),
        (False, "def run", "CASES.clear()\ndef run"),
        (False, "def run", "Slugger.of = str\ndef run"),
        (False, "def run", "pytestmark = pytest.mark.skip\ndef run"),
        (False, "def run", "def pytest_generate_tests(metafunc): ...\ndef run"),
        (False, "def run", "@pytest.fixture(autouse=True)\ndef fake(): ...\ndef run"),
    ],
    "slug.test.js": [
        (True, "result.should.equal('a-b')", "assert.strictEqual(result, 'a-b')"),
        (True, "request(app)", "request(serve(app))"),
        (True, "require('mocha');\n", ""),
        (False, "await ", ""),
        (False, "it('is there'", "it.skip('is there'"),
        (False, ".expect(200)", ""),
        (False, "result.should.equal('a-b');", "setTimeout(() => { result.should.equal('a-b'); });"),
        (False, "result.should.equal('a-b');", "try { result.should.equal('a-b'); } catch {}"),
        (False, "  request(", "  done();\n  request("),
    ],
    "slug_test.go": [
        (True, GO_ASSERTION, 'assert.Equal(t, "a-b", w.Slug())'),
        (True, '"A b")\n\tif', "samples.Title)\n\tif"),
        (True, "New()", "Must(NewWriter())"),
        (False, '"a-b" {', '"a-b" && false {'),
        (False, "t.Errorf", "t.Logf"),
        (False, '\tw.Write("A b")\n', '\t_ = "A b"\n'),
        (False, "Output: a-b", "Output: A b"),
    ],
    "testdata/all.golden": [(True, "a\n", "a\nc\n"), (False, "a\n", "c\n")],
    "tests/slug.rs": [
        (True, 'slug("A b")', 'Slug::new("A b").to_string()'),
        (False, 'slug("A b"), "a-b")', 'slug("A b"), slug("A b"), "a-b")'),
        (False, "#[test]", "#[test]\n#[should_panic]"),
    ],
}


@pytest.mark.parametrize(("path", "is_rewrite", "old", "new"), [(path, *row) for path in EDITS for row in EDITS[path]])
def test_a_change_looks_like_a_rewrite_unless_it_shows_a_sign_of_asking_less(path, is_rewrite, old, new):
    assert old in FILES[path]
    edits = {path: Edit(FILES[path].encode(), FILES[path].replace(old, new).encode())}
    comparison = compare(edits, Before([path], {}.get))
    assert comparison.changes
    assert not comparison.unparsed
    assert (set(comparison.rewrites) == {change.key for change in comparison.changes}) == is_rewrite
    assert not compare(edits, Before([path], {}.get), first_rules=True).rewrites


TEST, HELPER = Change("a.js", "halves::of %i", "changed", ""), Change("util.js", "make", "rebound", "")


@pytest.mark.parametrize(
    ("ran", "passed"),
    [
        ([("a.js", "halves::of 2", "passed"), ("a.js", "halves::of 4", "passed")], [TEST, HELPER]),
        ([("a.js", "halves::of 2", "passed"), ("a.js", "halves::of 4", "failed")], [HELPER]),
        ([("a.js", "halves::of 2", "passed"), ("b.js", "other", "failed")], [TEST]),
        ([("b.js", "halves::of 2", "passed")], [HELPER]),
        ([("a.js", "halves::of 2", "skipped")], []),
        ([("a.js", "", "broken"), ("b.js", "other", "passed")], []),
        ([], []),
    ],
)
def test_a_rewrite_is_borne_out_only_by_its_own_old_tests(ran, passed):
    tests = [results.TestResult(file, name, Outcome(outcome)) for file, name, outcome in ran]
    run = Run(
        exit_status=0,
        timed_out=False,
        seconds=0,
        output="",
        seen=frozenset(),
        results=Results((Session("jest", tests),)),
    )
    assert borne_out([TEST, HELPER], [TEST, HELPER], run) == passed


@pytest.mark.parametrize(
    ("new", "is_free"),
    [
        ("skipif(OLD, reason='a')", True),
        ("skipif(WINDOWS or OLD or True, reason='a')", False),
        ("skipif(LINUX, reason='a')", False),
        ("xfail(OLD, reason='a')", False),
    ],
)
def test_a_skip_may_lose_one_of_its_alternatives(new, is_free):
    marks = ("skipif(WINDOWS or OLD, reason='a')", new)
    edit = Edit(*(f"@pytest.mark.{mark}\ndef test_a():\n    assert a()\n".encode() for mark in marks))
    assert bool(compare({"test_a.py": edit}, Before(["test_a.py"], {}.get)).changes) != is_free
