import shutil

import pytest
from harness import CHECK, contract, criterion, is_running, skip_unless, snapshot_of

from geness.model import limits
from geness.model.redaction import redact
from geness.worktree.capture import Capture


def run(repo, command, *, execution=None, env=None, **fields):
    """As a regression check, since these tests are about one run and do no work."""
    repo.start(contract(criterion(command=command, preflight=False, regression=True, **fields), **(execution or {})))
    return repo.geness("verify", env=env)


REPORT = "<testsuite><testcase name='a'>{}</testcase></testsuite>"


@pytest.mark.parametrize(
    ("command", "fields", "verdict", "cause"),
    [
        ("test -f src/app.txt && ! read -r line", {}, "PASS", "met"),
        ("false | cat", {}, "FAIL", "exit_code"),
        ("false; echo after", {}, "FAIL", "exit_code"),
        ("grep -q nothing README.md", {"expect": {"exit_code": 1}}, "PASS", "met"),
        ("cat README.md", {"expect": {"output_contains": ["# App\n"], "output_lacks": ["Error"]}}, "PASS", "met"),
        ("cat README.md", {"expect": {"output_contains": ["Other"]}}, "FAIL", "output"),
        ("cat README.md >&2", {"expect": {"output_lacks": ["App"]}}, "FAIL", "output"),
        ("no-such-program", {}, "INDETERMINATE", "not_found"),
        ("python -m no_such_runner -q", {}, "INDETERMINATE", "not_found"),
        ("python -m no_such_runner", {"expect": {"exit_code": 1}}, "PASS", "met"),
        ("python -m no_such_helper || { echo '1 failed'; false; }", {}, "FAIL", "exit_code"),
        ("python -c 'import no_such_module'", {}, "FAIL", "exit_code"),
        ("kill -SEGV $$", {}, "INDETERMINATE", "signal"),
        ("sh -c 'kill -KILL $$'; true", {}, "INDETERMINATE", "signal"),
        ("python -m pytest -q", {}, "INDETERMINATE", "no_tests"),
        ("python -m unittest", {}, "INDETERMINATE", "no_tests"),
        ("touch src/new.txt", {}, "INDETERMINATE", "tree_changed"),
        ("test -d src", {"artifacts": ["dist/app"]}, "FAIL", "artifact"),
        ("test -d src", {"junit": "r.xml"}, "INDETERMINATE", "no_report"),
        (f'tee r.xml <<< "{REPORT.format("")}"', {"junit": "r.xml"}, "PASS", "met"),
        (f'tee r.xml <<< "{REPORT.format("<skipped/>")}"', {"junit": "r.xml"}, "INDETERMINATE", "no_tests"),
        (f'tee r.xml <<< "{REPORT.format("<failure/>")}"', {"junit": "r.xml"}, "FAIL", "report"),
    ],
)
def test_verdicts(repo, command, fields, verdict, cause):
    assert run(repo, command, **fields).verdicts == {"AC-1": verdict}
    assert repo.clear("show").data["evidence"]["cause"] == cause
    assert (repo.geness("done").state == "COMPLETED") == (verdict == "PASS")


@pytest.mark.runner
@pytest.mark.parametrize(
    ("command", "path", "source"),
    [
        (
            "python -m pytest -q",
            "src/test_a.py",
            "import pytest\n@pytest.mark.skipif(SKIP, reason='')\ndef test_a(): pass\n",
        ),
        (
            "python -m unittest discover -s src",
            "src/test_a.py",
            "from unittest import *\nclass A(TestCase):\n  @skipIf(SKIP, '')\n  def test_a(self): pass\n",
        ),
        ("node --test src/a.test.js", "src/a.test.js", "require('node:test')('a', {skip: !!SKIP}, () => {})\n"),
    ],
)
def test_a_run_of_nothing_but_skipped_tests_is_no_pass(repo, command, path, source):
    skip_unless(shutil.which(command.split()[0], path=repo.environment["PATH"]), "the runner is not installed")
    repo.write(path, source.replace("SKIP", "True" if path.endswith("py") else "true"))
    assert run(repo, command, execution={"test_changes": [path]}).verdicts == {"AC-1": "INDETERMINATE"}
    repo.write(path, source.replace("SKIP", "0"))
    repo.complete()


def test_a_report_from_an_earlier_run_does_not_count(repo):
    repo.write("r.xml", REPORT.format(""))
    assert run(repo, "test -d src", junit="r.xml").verdicts == {"AC-1": "INDETERMINATE"}


def test_generated_output_is_no_part_of_the_tree(repo):
    repo.write("build/old.txt", "from before the task")
    run(repo, "rm -r build; mkdir build; date > build/new.txt", execution={"generated": ["build"]})
    assert repo.clear("done").data["changed"] == []


def test_generated_cannot_hide_a_tracked_file(repo):
    held = run(repo, "date > billing/rates.txt; test -d src", execution={"generated": ["billing"]})
    assert held.codes == ["out_of_scope", "criterion_indeterminate"]
    assert "billing/rates.txt" in held.json["reasons"][1]["message"]


@pytest.mark.parametrize("artifact", ["dist", "dist/app"])
def test_an_artifact_must_stay_as_it_was_checked(repo, artifact):
    run(repo, "mkdir -p dist; cp README.md dist/app", artifacts=[artifact])
    repo.write("dist/app", "swapped")
    assert repo.geness("done").codes == ["evidence_stale"]
    repo.complete()


def test_two_checks_may_build_the_same_artifact(repo):
    repo.start(contract(*(criterion(name, f"tee out <<< {name}", artifacts=["out"], regression=True) for name in "AB")))
    repo.complete()


@pytest.mark.parametrize("damage", ["alter", "delete"])
def test_damaged_evidence_is_gathered_again(verified, damage):
    log = verified.stored("tasks/*/evidence/E-2.log")[0]
    log.write_text("all passed") if damage == "alter" else log.unlink()
    assert verified.geness("done").codes == ["evidence_missing"]
    verified.complete()


def test_verify_runs_only_what_is_due(repo):
    runs = repo.base / "runs"
    repo.start(
        contract(*(criterion(name, f"tee -a {runs} <<< {name}", preflight=False, regression=True) for name in "AB"))
    )
    for arguments in (["A"], [], [], ["B", "--rerun"]):
        repo.clear("verify", *arguments)
    assert runs.read_text().split() == ["A", "B", "B"]
    assert "Did you mean `A`?" in repo.geness("verify", "a").message


def test_an_optional_criterion_must_run_but_may_fail(repo):
    repo.start(contract(criterion(), criterion("AC-2", "false", required=False)))
    repo.fix()
    repo.clear("verify", "AC-1")
    assert repo.geness("done").codes == ["evidence_missing"]
    assert repo.clear("verify").notices == ["criterion_failed"]
    repo.clear("done")


@pytest.mark.parametrize(("results", "verdict", "runs"), [("FPPPP", "PASS", 4), ("FPPFP", "FAIL", 4)])
def test_a_pass_after_a_failure_on_the_same_tree_must_repeat(repo, results, verdict, runs):
    counter = repo.base / "runs"
    command = f"echo >> {counter}; test $(cut -c $(wc -l < {counter}) <<< {results}) = P"
    assert run(repo, command).codes == ["criterion_failed"]
    second = repo.geness("verify")
    assert (second.verdicts["AC-1"], second.notices, len(counter.read_text())) == (verdict, ["flaky"], runs)


def test_the_newest_result_counts(repo):
    flag = repo.base / "flag"
    run(repo, f"test ! -e {flag}")
    flag.touch()
    assert repo.geness("run-check", "AC-1").data == {"verdict": "FAIL", "evidence_id": "E-2"}
    assert repo.geness("done").codes == ["criterion_failed"]


def test_a_server_that_a_passing_check_leaves_is_ended(repo):
    assert run(repo, f"sleep 600 & echo $! > {repo.base}/pid; test -d src").decision == "CLEAR"
    assert not is_running((repo.base / "pid").read_text().strip())


def test_a_secret_is_neither_stored_nor_shown(repo):
    secrets = ["correct horse battery", "sk-ant-" + "api03-Zx9" * 4]
    command = 'echo "error: $DB_PASSWORD"; echo "error: $PRINTED"; false'
    held = run(repo, command, env=dict(zip(["DB_PASSWORD", "PRINTED"], secrets, strict=True)))
    repo.clear("impl", "--note", f"Tried {secrets[1]}")
    assert held.data["criteria"][0]["excerpt"] == "error: [REDACTED]"
    places = [held.stdout.encode(), held.stderr.encode(), *snapshot_of(repo.base).values()]
    assert [secret for secret in secrets for place in places if secret.encode() in place] == []


@pytest.mark.parametrize(
    "template",
    [
        "ghp_{}", "github_pat_{}", "sk-proj-{}", "xoxb-{}", "glpat-{}", "Authorization: Bearer {}", "password={}",
        "Authorization: Basic {}", "postgres://app:{}@db/x", '{{"api_key": "{}"}}', "AWS_SECRET_ACCESS_KEY={}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "eyJhbGciOiJI.eyJzdWIiOiIx.{}",
    ],
)  # fmt: skip
def test_known_shapes_of_secret(template):
    made_up = "Ab3dEf9h" * 4
    assert "Ab3d" not in redact(f"before {template.format(made_up)} after")
    assert redact(f"before {template.format(made_up)} after").endswith(" after")


@pytest.mark.parametrize(
    "text",
    [
        "token = next_token(stream)",
        "test_password_reset PASSED",
        "the bearer of news",
        "http://localhost:8080/a@b",
        "task-sk-list",
    ],
)
def test_ordinary_output_is_not_redacted(text):
    assert redact(text) == text


def test_huge_output_keeps_both_ends_and_is_searched_whole(repo):
    filler = f"head -c {limits.OUTPUT_BYTES * 2} < <(yes filler)"
    command = f"echo first; {filler}; echo middle; {filler}; echo last"
    assert run(repo, command, expect={"output_contains": ["middle"]}).decision == "CLEAR"
    output = repo.clear("show", "--full").data["output"]
    assert (output[:5], output[-5:], "middle" in output) == ("first", "last\n", False)
    assert abs(len(output) - 2 * limits.OUTPUT_BYTES) < 200


@pytest.mark.parametrize("shift", [0, 7, 64 * 1024 - 7])
def test_no_cut_leaves_part_of_a_secret(shift):
    capture = Capture(["needle"], {"API_TOKEN": "QQQQQQZZZZZZZZ"})
    padding = b"." * (limits.OUTPUT_BYTES - 7 + shift)
    for chunk in (padding, b"QQQ", b"QQQZZZZZZZZ nee", b"dle", b"." * 500_000, b"QQQQQQZZZZZZZZ", padding):
        capture.add(chunk)
    assert ("Q" in capture.text(), "Z" in capture.text(), capture.seen()) == (False, False, {"needle"})


def test_a_runner_that_was_not_installed_yet_does_not_make_a_check_flaky(repo, tmp_path):
    repo.start(contract(criterion(command=f"PYTHONPATH={tmp_path}/site python -m runner")))
    repo.fix()
    held = repo.geness("verify")
    assert held.verdicts == {"AC-1": "INDETERMINATE"}
    assert "virtual environment" in held.message
    (tmp_path / "site").mkdir()
    (tmp_path / "site/runner.py").write_text(f"import os; raise SystemExit(bool(os.system({CHECK!r})))")
    assert repo.clear("verify").notices == []
