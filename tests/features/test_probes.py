"""Results test by test, from the real runners."""

import json
import re
import subprocess
from typing import NamedTuple

import pytest
from suites import CRATE, GO_MOD, SUITES, runner_environment

from geness.model.checks.verdict import Run, judge
from geness.model.runners.results import Results
from geness.model.spec.contract import Mechanical
from geness.worktree.probing import Probes, probes_for

pytestmark = pytest.mark.runner
PYTEST, NODE, GO, CARGO = (SUITES[name] for name in ("pytest", "node", "go", "cargo"))


class Ran(NamedTuple):
    status: int
    output: str
    results: Results

    @property
    def outcomes(self):
        return {test.id: test.outcome for test in self.results.tests}

    @property
    def cause(self):
        run = Run(self.status, False, 0, self.output, frozenset(), self.results)
        return judge(Mechanical("x"), run, written=(), missing_artifacts=(), report=None).cause


@pytest.fixture
def run(tmp_path, tmp_path_factory):
    root = tmp_path / "a project"

    def run(command, files, *, probed=True, carry_on=False, choice=None):
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(content)
        cache = tmp_path_factory.getbasetemp().parent / "go-cache"
        environment = runner_environment(command, cache) | {"HOME": str(tmp_path), "NO_COLOR": "1"}
        with probes_for(root, environment, carry_on=carry_on, choice=choice) as probes:
            probes = probes if probed else Probes()
            ended = subprocess.run(
                ["bash", "-ec", probes.kept_in(command)],
                cwd=root,
                env={**environment, **probes.variables},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            return Ran(ended.returncode, ended.stdout, probes.results(root))

    return run


def steady(output):
    """Without times, thread numbers, and what only a first run prints."""
    output = re.sub(r"(?m)^ *(?:Compiling|Time:) .*\n| \(\d+ ?ms\)| \d+ms$", "", output)
    return re.sub(r"[\d.]+m?s\b|\d\d:\d\d:\d\d|duration_ms:? [\d.]+|\(\d+\) panicked", "", output)


@pytest.mark.parametrize("name", SUITES)
def test_each_test_is_known_and_the_run_is_as_it_was(run, name):
    suite = SUITES[name]
    plain, probed = run(suite.command, suite.files, probed=False), run(suite.command, {})
    assert probed.outcomes == suite.outcomes
    assert (probed.status, steady(probed.output)) == (plain.status, steady(plain.output))
    assert [session.status for session in probed.results.sessions] == [plain.status]
    carried_on = run(f"{suite.command} && echo the rest ran", {}, carry_on=True)
    assert (carried_on.status, carried_on.outcomes) == (0, suite.outcomes)
    assert carried_on.output.endswith("the rest ran\n")


@pytest.mark.parametrize(
    ("suite", "command"),
    [
        (GO, "go test -vet=off -v ./add"),
        (GO, "go -h 2>&1 || cd add; go test"),
        (CARGO, CARGO.command.replace("--lib", "-q")),
    ],
)
def test_other_forms_of_output_are_kept_too(run, suite, command):
    plain, probed = run(command, suite.files, probed=False), run(command, {})
    assert probed.outcomes == suite.outcomes
    assert (probed.status, steady(probed.output)) == (plain.status, steady(plain.output))


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("PYTHONPATH=src pytest; node --test", {}),
        ("make -k", {"Makefile": "all: a b\na:\n\tPYTHONPATH=src python -m pytest\nb:\n\tnode --test\n"}),
        (
            "npm test",
            {"package.json": json.dumps({"scripts": {"test": "pytest; NODE_OPTIONS=--no-warnings node --test"}})},
        ),
    ],
)
def test_several_runners_are_heard_through_whatever_starts_them(run, command, files):
    ran = run(command, {**PYTEST.files, **NODE.files, **files}, carry_on=True)
    assert (ran.status, ran.outcomes) == (0, PYTEST.outcomes | NODE.outcomes)


@pytest.mark.parametrize("command", ["go help test", "cargo test --help"])
def test_other_work_goes_straight_to_the_real_program(run, command):
    assert run(command, GO_MOD) == run(command, {}, probed=False)._replace(status=0)


def test_the_workers_of_xdist_count_once(run):
    ran = run("pytest -p xdist.plugin -n 2", PYTEST.files)
    assert (len(ran.results.tests), ran.outcomes) == (3, PYTEST.outcomes)


def test_a_runner_that_a_test_starts_is_not_the_projects(run):
    files = {
        "test_outer.py": """
import os, subprocess, unittest

def test_outer(pytester):
    assert "geness-probes" not in str(os.environ)
    pytester.makepyfile(test_inner="def test_inner(): assert False")
    pytester.runpytest().assert_outcomes(failed=1)
    pytester.runpytest_subprocess().assert_outcomes(failed=1)
    assert not unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0)).wasSuccessful()
""",
        "inner.js": "require('node:test')('inner', () => { throw new Error(); });",
        "outer.test.js": """
require('node:test')('outer', () => {
  const { NODE_TEST_CONTEXT, ...env } = process.env;
  require('assert').equal(require('child_process').spawnSync('node', ['inner.js'], { env }).status, 1);
});
""",
    }
    ran = run("pytest -p pytester; node --test", files, carry_on=True)
    assert ran.outcomes == {"test_outer.py::test_outer": "passed", "outer.test.js::outer": "passed"}, ran.output


def test_the_projects_own_sitecustomize_still_runs(run):
    ran = run("PYTHONPATH=site python -c 'import sys; print(sys.path[1])'", {"site/sitecustomize.py": "print('own')"})
    assert re.fullmatch(r"own\n.*/a project/site\n", ran.output)
    assert not ran.results.are_known


@pytest.mark.parametrize(
    ("name", "path", "source", "broken"),
    [
        ("pytest", "test_a.py", "import absent", "test_a.py"),
        ("unittest", "test_a.py", "import absent", "test_a.py"),
        ("node", "a.test.mjs", "import './absent.js';", "a.test.mjs"),
        ("jest", "a.test.js", "require('./absent');", "a.test.js"),
        ("vitest", "a.test.js", "import './absent';", "a.test.js"),
        ("go", "idle/a_test.go", "package idle\n\nvar _ = absent\n", "idle"),
        ("cargo", "src/lib.rs", "mod absent;", ""),
    ],
)
def test_what_never_got_to_run_is_broken_and_not_failed(run, name, path, source, broken):
    ran = run(SUITES[name].command, {**SUITES[name].files, path: source})
    assert [test.id for test in ran.results.tests if test.outcome == "broken"] == [broken]
    assert ran.cause == "exit_code"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("pytest -x", PYTEST.files),
        ("mocha --bail", SUITES["mocha"].files),
        ('jest --coverage --coverageThreshold=\'{"./absent.js": {"lines": 100}}\'', SUITES["jest"].files),
        ("go test -vet=off ./...", {path: text.replace("t.Error", "panic") for path, text in GO.files.items()}),
    ],
)
def test_a_run_with_more_wrong_than_its_tests_keeps_its_status(run, command, files):
    ran = run(command, files, carry_on=True)
    assert ran.status
    assert ran.results.trouble


_IDLE_JS = {"package.json": "{}", "a.test.js": "it.skip('a', () => {});\nit.todo('b');\n"}
_GO_TEST = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { %s }\n'


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("pytest -qq -k later", PYTEST.files),
        ("pytest --collect-only", PYTEST.files),
        ("go test -vet=off -v ./...", {**GO_MOD, "a_test.go": _GO_TEST % "t.Skip()"}),
        ("go test -vet=off -json -run Nope ./...", GO.files),
        ("jest", _IDLE_JS),
        ("vitest run --globals", _IDLE_JS),
        ("mocha --dry-run", SUITES["mocha"].files),
        ("node --test", {"a.test.js": "require('node:test');\n"}),
        ("cargo test --offline --no-run", {**CRATE, "src/lib.rs": "#[test]\nfn a() {}\n"}),
    ],
)
def test_a_green_run_of_no_test_is_no_pass(run, command, files):
    ran = run(command, files)
    assert (ran.status, ran.cause) == (0, "no_tests")


def test_coverage_of_a_package_without_tests_is_a_pass(run):
    files = {
        **GO_MOD,
        "a/a_test.go": _GO_TEST % "",
        "a/a.go": "package a\n\nfunc A() { A() }\n",
        "b/b.go": "package b\n",
    }
    command = "go test -vet=off -coverpkg=./... ./..."
    assert run(command, files).cause == "met"
    assert run(command, {}, probed=False).cause == "met"


def with_a_second_file(suite):
    """Returns the suite's files with a copy of its tests, and the path of the copy."""
    path = suite.id("good").partition("::")[0]
    other = path.replace("sums", "more").replace("add", "more")
    files = {**suite.files, other: suite.files[path].replace("package add", "package more")}
    return files | ({"src/lib.rs": "mod add;\nmod more;\n"} if "src/lib.rs" in files else {}), other


@pytest.mark.parametrize("name", sorted(SUITES.keys() - {"cargo"}))
def test_a_runner_keeps_to_the_chosen_file(run, name):
    files, other = with_a_second_file(SUITES[name])
    ran = run(SUITES[name].command, files, choice={other: ()})
    assert {test.file for test in ran.results.tests} == {other}
    assert sorted(ran.outcomes.values()) == ["failed", "passed", "skipped"]


@pytest.mark.parametrize(("name", "test"), [("pytest", "test_good"), ("unittest", "test_good"), ("cargo", "good")])
def test_a_runner_keeps_to_the_chosen_test(run, name, test):
    suite = SUITES[name]
    ran = run(suite.command, suite.files, choice={suite.id("good").partition("::")[0]: (test,)})
    assert (ran.status, ran.outcomes) == (0, {suite.id("good"): "passed"})


@pytest.mark.parametrize("name", ["jest", "vitest", "mocha", "node"])
def test_a_runner_keeps_to_the_chosen_title(run, name):
    suite = SUITES[name]
    ran = run(suite.command, suite.files, choice={suite.id("good").partition("::")[0]: ("good", "ol.")})
    assert ran.status == 0
    assert [test for test, outcome in ran.outcomes.items() if outcome != "skipped"] == [suite.id("good")]


def test_a_choice_never_adds_to_what_the_command_runs(run):
    files = {
        **GO_MOD,
        "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {}',
    }
    assert list(run("go test -run TestA ./...", files, choice={"a_test.go": ("TestB",)}).outcomes) == [
        "a_test.go::TestA"
    ]
    assert list(run("go test ./... -count 1", files, choice={"a_test.go": ("TestB",)}).outcomes) == ["a_test.go::TestB"]
    ran = run("cargo test --offline good", CARGO.files, choice={"src/add.rs": ("old",)})
    assert list(ran.outcomes) == [CARGO.id("good")]


def test_a_runner_with_no_chosen_test_lets_the_next_one_start_and_xdist_is_left_out(run):
    files, other = with_a_second_file(PYTEST)
    command = "python -m pytest tests/test_sums.py && python -m pytest -p xdist.plugin -n2"
    ran = run(command, files, choice={other: ("test_good",)})
    assert (ran.status, list(ran.outcomes)) == (0, [f"{other}::test_good"])
