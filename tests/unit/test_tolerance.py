"""The rules for known failures, and the reading of reports."""

import pytest

from geness.model.checks.tolerance import OnBaseline, amendment, is_listed, tolerance_of
from geness.model.checks.unchanged import is_as_it_was
from geness.model.runners import results
from geness.model.runners.commands import is_one_runner, may_start_tests
from geness.model.runners.reports import JUnitCase, placed, read_session
from geness.model.runners.results import Outcome, Results, Session
from geness.model.spec.bash import with_prefixes
from geness.model.spec.contract import Mechanical
from geness.worktree.junit import read_cases, stamps


def failed(name):
    file, _, test = name.partition("::")
    return results.TestResult(file, test, Outcome.FAILED)


@pytest.mark.parametrize(
    ("pattern", "test", "is_named"),
    [
        ("tests", "tests/a.py::test_a", True),
        ("tests/*.py::test_a", "tests/a.py::Group::test_a[1]", True),
        ("a.py::Group", "a.py::Group::test_a", True),
        ("a.py::test_a", "a.py::test_ab", False),
        ("a.py::test_a[1]", "a.py::test_a[2]", False),
        ("a.py::test_a", "b.py::test_a", False),
        ("a.py::test_a", "a.py", False),
        ("a.js::sums > adds two", "a.js::sums::adds two", True),
        ("a.js::adds", "a.js::adds two", False),
        ("a_test.go::TestA", "a_test.go::TestA/empty", True),
        ("org.ATest", "::org.ATest::adds", True),
        ("**", "", False),
    ],
)
def test_what_an_entry_names(pattern, test, is_named):
    assert is_listed([pattern], failed(test)) is is_named


@pytest.mark.parametrize(
    ("command", "status", "now", "objection"),
    [
        ("pytest", 1, Results((Session("pytest", [failed("a.py::x")], 1),)), ""),
        ("pytest", 3, Results((Session("pytest", [failed("a.py::x")], 1),)), "something else"),
        ("make test", 1, Results((Session("pytest", [failed("a.py::x")], 1),)), "something else"),
        ("pytest", 1, Results((Session("pytest", [failed("a.py::x")] * 2, 1),)), "did not see that"),
        ("pytest", 1, Results((Session("pytest", [], 1),)), "No failed test explains"),
        ("./run", 0, Results((Session("pytest", [failed("b.py::x")], 1),)), "does not cover"),
        ("cd api && mvn test", 1, Results(reported=(failed("a.py::x"),)), ""),
        ("mvn test && lint", 1, Results(reported=(failed("a.py::x"),)), "more was to run"),
        ("./run", 0, Results((Session("pytest", [failed("a.py::x")], 1, "stopped"),)), "but pytest stopped"),
        ("./run", 1, Results(), "could not tell"),
    ],
)
def test_what_known_failures_explain(command, status, now, objection):
    tolerance = tolerance_of(
        Mechanical(command, known_failures=("a.py",)),
        status,
        now,
        id_of=lambda test: test.id,
        is_unchanged=lambda _: True,
        on_baseline=lambda: OnBaseline(["a.py::x"]),
    )
    assert objection in tolerance.objection if objection else tolerance == (("a.py::x",), "", True)


def test_an_amendment_keeps_the_list_and_names_files_where_tests_are_many():
    failures = [failed("old.py::x"), *(failed(f"a.py::x[{number}]") for number in range(30))]
    line = amendment(Mechanical("pytest", known_failures=("old.py",)), failures, lambda test: test.id)
    assert line == 'known_failures = ["old.py", "a.py"]'


@pytest.mark.parametrize(
    ("path", "name", "source"),
    [
        ("test_a.py", "A::test_a[1]", "class TestA:\n    def test_a(self):\n        assert 1 == 2\nMORE"),
        ("a.test.js", "sums::adds", "describe('sums', () => { it('adds', () => { eq(1 == 2); }); });\nMORE"),
        ("a.test.js", "adds 1", "it.each([1])('adds %i', () => { eq(1 == 2); });\nMORE"),
        ("a_test.go", "TestA/one", "package a\nfunc TestA(t *testing.T) { eq(1 == 2) }\nMORE"),
        ("src/a.rs", "a::tests::adds", "#[cfg(test)]\nmod tests { #[test]\nfn adds() { assert!(1 == 2); } }\nMORE"),
        ("ATest.java", "adds", "class ATest {\n  void adds() { eq(1 == 2); }\nMORE}\n"),
    ],
)
def test_a_file_may_grow_around_a_test_that_stays_as_it_was(path, name, source):
    more = {"py": "def test_b(): pass\n", "js": "it('b', () => {});\n", "go": "func TestB(t *testing.T) {}\n"}
    old, grown = source.replace("MORE", ""), source.replace("MORE", more.get(path.rpartition(".")[2], "fn b() {}\n"))
    assert is_as_it_was(path, name, old.encode(), grown.encode(), ())
    assert not is_as_it_was(path, name, old.encode(), grown.replace("1 == 2", "1 != 2").encode(), ())
    assert not is_as_it_was(path, name, None, grown.encode(), ())


@pytest.mark.parametrize(
    ("command", "is_alone", "is_a_test_run"),
    [
        ("cd api && CI=1 uv run --frozen pytest -q", True, True),
        (".venv/bin/python -m pytest", True, True),
        ("npx vitest run", True, True),
        ("cargo test --no-fail-fast", True, True),
        ("cargo test", False, True),
        ("pytest | tail", False, True),
        ("for d in a b; do pytest $d; done", False, True),
        ("pytest; [[ -f out ]]", False, True),
        ("./gradlew :app:test", False, True),
        ("ruff check tests && test -f README.md", False, False),
        ("grep pytest pyproject.toml", False, False),
        ("npm run lint", False, False),
    ],
)
def test_what_a_command_starts(command, is_alone, is_a_test_run):
    assert (is_one_runner(command), may_start_tests(command)) == (is_alone, is_a_test_run)


def test_only_an_assignment_gets_a_prefix():
    command = "export P=a; P= x; P='b c' grep P=d"
    assert with_prefixes(command, {"P": "/p:"}) == "export P=/p:a; P= x; P=/p:'b c' grep P=d"


@pytest.mark.parametrize("end", ["", "{", "[]", '{"tests": [["a", "b", "great"]], "status": 0}'])
def test_a_report_without_a_sound_end_says_nothing_of_its_tests(end):
    assert not Results((read_session('{"runner": "Jest"}\n' + end, ["/app"]),)).are_known


@pytest.mark.parametrize(
    ("classname", "test"),
    [
        ("org.app.SumTest", "core/src/test/java/org/app/SumTest.java::adds"),
        ("org.app.SumTest$Inner", "core/src/test/java/org/app/SumTest.java::Inner::adds"),
        ("tests.test_a.TestA", "tests/test_a.py::TestA::adds"),
        ("web/a.test.ts", "web/a.test.ts::adds"),
        ("org.Elsewhere", "org.Elsewhere::adds"),
    ],
)
def test_a_junit_case_is_placed_in_its_file(classname, test):
    paths = ["core/src/test/java/org/app/SumTest.java", "other/SumTest.java", "tests/test_a.py", "web/a.test.ts"]
    assert placed([JUnitCase("", classname, "adds", Outcome.PASSED)], paths, [])[0].id == test


def test_a_test_that_both_a_probe_and_junit_report_counts_once():
    heard = Results((Session("Jest", [failed("a.js::sums::adds two")], 1),))
    merged = heard.with_report([failed("::sums adds two"), failed("B.java::other")])
    assert [test.id for test in merged.failures] == ["a.js::sums::adds two", "B.java::other"]


def test_a_folder_of_reports_may_hold_other_files_but_no_torn_report(tmp_path):
    (tmp_path / "out").mkdir()
    files = {"a.xml": "<testsuite><testcase name='a'/></testsuite>", "coverage.xml": "<coverage/>", "a.txt": "<"}
    for name, content in files.items():
        (tmp_path / "out" / name).write_text(content)
    assert [case.name for case in read_cases(stamps(tmp_path, "out"))] == ["a"]
    (tmp_path / "out/b.xml").write_text("<testsuite><testcase name='b'><failure")
    assert read_cases(stamps(tmp_path, "out")) is None
