"""A suite that is red on main, through the commands and the real runners."""

import re
import tomllib

import pytest
from harness import Repo, contract, criterion
from suites import SUITES, runner_environment

PYTEST = "python -m pytest -q -p no:cacheprovider"
OLD = "tests/test_old.py::test_old"
FILES = {
    "app.py": "def half(n):\n    return n // 2\n\ndef double(n):\n    return n * 2\n",
    "tests/test_old.py": "from app import *\n\ndef test_old():\n    assert half(1) == 7\n\n"
    "def test_double():\n    assert double(2) == 4\n",
}
NEW_TEST = "\ndef test_odd():\n    assert half(3) == 2\n"


def terms(command=PYTEST, **mechanical):
    return contract(criterion(command=command, **mechanical), allowed_scope=["app.py", "tests", "notes.txt"])


def notice(outcome, code):
    return next(item["message"] for item in outcome.json["notices"] if item["code"] == code)


def suggested(started):
    return tomllib.loads(re.search(r"`(known_failures = .*\])`", notice(started, "fails_before_work"))[1])


def amend(repo, amended):
    repo.approve(repo.propose(amended))
    repo.clear("impl")


def work(repo):
    repo.edit("app.py", "n //", "(n + 1) //")
    repo.write("tests/test_old.py", repo.read("tests/test_old.py") + NEW_TEST)


@pytest.fixture
def red(tmp_path):
    return Repo.create(tmp_path, FILES)


@pytest.mark.runner
def test_a_task_completes_beside_a_test_that_is_red_on_main(red):
    red.git("switch", "--quiet", "--create", "work")
    red.clear("brief", "start", "--quick", "Round up")
    asked = red.propose(terms(known_failures=[OLD]))
    assert f"may still fail, if it fails without the work too: {OLD}" in asked.card
    red.approve(asked)
    red.clear("impl")
    work(red)
    assert OLD in notice(red.clear("verify"), "failure_tolerated")
    evidence = red.clear("show").data["evidence"]
    assert (evidence["exit_status"], evidence["test_counts"]) == (1, {"passed": 2, "failed": 1})
    assert red.clear("done").state == "COMPLETED"
    assert f"- `{OLD}`" in red.document("verification.md")
    red.clear("report", "--output", red.base / "report.html")
    assert re.search(rf"(?s)Known failures.*{OLD}", (red.base / "report.html").read_text())

    red.commit()
    audited = red.clear("audit", "--base", "main")
    (row,) = audited.data["audited"][0]["criteria"]
    assert (row["tolerated"], row["fails_on_base"]) == ([OLD], True)
    assert OLD in notice(audited, "failure_tolerated")


@pytest.mark.runner
def test_audit_holds_a_known_failure_that_passes_on_the_base(red):
    red.edit("tests/test_old.py", "half(1) == 7", "half(1) == 0")
    red.commit()
    red.git("switch", "--quiet", "--create", "work")
    red.edit("app.py", "n //", "(n + 1) //")
    red.start(terms(known_failures=[OLD], regression=True))
    red.complete()
    red.commit()
    # The break came before the task, and so is the branch's, although no task answers for it.
    held = red.geness("audit", "--base", "main")
    assert held.codes == ["criterion_failed"]
    assert f"`{OLD}` failed, and Geness did not see that" in held.message


@pytest.mark.runner
@pytest.mark.parametrize("name", SUITES)
def test_the_amendment_that_preflight_gives_lets_the_task_complete(tmp_path, tmp_path_factory, name):
    suite = SUITES[name]
    repo = Repo.create(tmp_path, {**suite.files, ".gitignore": "/target\n/Cargo.lock\n/node_modules\n"})
    repo.environment |= runner_environment(suite.command, tmp_path_factory.getbasetemp().parent / "go-cache")
    amendment = suggested(repo.start(terms(suite.command, regression=True)))
    assert amendment == {"known_failures": [suite.id("old")]}
    repo.write("notes.txt", "work\n")
    amend(repo, terms(suite.command, regression=True, **amendment))
    assert (
        repo.clear("done" if repo.clear("verify").notices == ["failure_tolerated"] else "status").state == "COMPLETED"
    )


@pytest.mark.runner
def test_an_amendment_in_mid_work_is_confirmed_in_a_copy_of_the_baseline(red):
    red.start(terms(preflight=False))
    work(red)
    assert red.geness("verify").codes == ["criterion_failed"]
    amend(red, terms(preflight=False, known_failures=["tests"]))
    assert red.clear("verify").notices == ["failure_tolerated"]
    red.edit("app.py", "n * 2", "n * 30")
    assert "`tests/test_old.py::test_double` failed, and Geness did not see that" in red.geness("verify").message
    assert red.document("run.md").count("which tests fail without the work") == 1


@pytest.mark.runner
@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        ("app.py", "n * 2", "n * 30", "`known_failures` does not cover that"),
        ("tests/test_old.py", "== 7\n", "== 7\n    assert half(5) == 3\n", "new or was changed"),
    ],
)
def test_any_other_failure_fails_the_criterion(red, path, old, new, said):
    red.start(terms(known_failures=[OLD], regression=True))
    red.edit(path, old, new)
    held = red.geness("verify")
    assert held.codes == ["criterion_failed"]
    assert said in held.message


@pytest.mark.runner
def test_a_tolerated_failure_is_no_proof_even_when_the_work_mends_it(red):
    red.start(terms(known_failures=[OLD]))
    red.edit("app.py", "n // 2", "n + 6")
    assert red.geness("verify").codes == ["never_failed"]


@pytest.mark.runner
def test_what_comes_after_the_runner_still_has_to_pass(red):
    command = f"{PYTEST} && grep -q ready notes.txt"
    red.start(terms(command, known_failures=[OLD]))
    red.write("notes.txt", "not yet\n")
    assert "something else in the command failed" in red.geness("verify").message
    red.write("notes.txt", "ready\n")
    red.complete()


@pytest.mark.runner
def test_a_runner_that_stops_at_the_known_failure_does_not_pass(red):
    started = red.start(terms(f"{PYTEST} -x", known_failures=[OLD], regression=True))
    assert "cannot help, since pytest stopped before it had run every test" in notice(started, "fails_before_work")
    assert red.geness("verify").codes == ["criterion_failed"]


@pytest.mark.runner
@pytest.mark.parametrize("junit", ["out/*.xml", "out", "**/reports/TEST-*.xml"])
def test_junit_may_be_a_pattern_or_a_folder(red, junit):
    """`-E` keeps the probes out, so that the reports are all that Geness has."""
    folder = "out/deep/reports" if "TEST" in junit else "out"
    command = f"python -E -m pytest -q -p no:cacheprovider --junitxml={folder}/TEST-a.xml"
    amendment = suggested(red.start(terms(command, junit=junit, regression=True)))
    assert amendment == {"known_failures": [OLD]}
    red.write(f"{folder}/TEST-stale.xml", "<testsuite><testcase name='gone'><failure/></testcase></testsuite>")
    amend(red, terms(command, junit=junit, regression=True, **amendment))
    work(red)
    red.complete()


@pytest.mark.runner
def test_a_runner_that_geness_cannot_hear_is_judged_by_its_exit_status(red):
    deaf = "python -E -m pytest -q -p no:cacheprovider"
    checks = criterion("A", f"{deaf} -k double", regression=True), criterion("B", "grep half app.py", regression=True)
    red.start(contract(*checks, criterion("C", deaf, required=False, known_failures=[OLD])))
    notices = {(item["code"], item["subject"]): item["message"] for item in red.clear("verify").json["notices"]}
    assert list(notices) == [("tests_unknown", "A"), ("criterion_failed", "C")]
    assert "could not tell which tests failed" in notices["criterion_failed", "C"]


def test_a_regression_check_that_is_no_test_run_gets_no_amendment(repo):
    said = notice(repo.start(contract(criterion(regression=True))), "fails_before_work")
    assert "It exited with 1, not 0." in said
    assert "known_failures" not in said


@pytest.mark.parametrize(
    "fields",
    [
        {"known_failures": ["../a.py::test"]},
        {"known_failures": [""]},
        {"known_failures": ["a"], "expect": {"exit_code": 1}},
    ],
)
def test_the_gate_holds_known_failures_that_could_never_apply(repo, fields):
    repo.clear("brief", "start", "--quick", "Fix the app")
    assert repo.propose(terms(**fields)).codes == ["contract_incomplete"]
