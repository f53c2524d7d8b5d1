"""After a pass, `verify` tries wrong versions of the changed lines, and tells of those that the tests miss."""

import pytest
from harness import Repo, contract, criterion
from suites import CRATE, GO_MOD, runner_environment

pytestmark = pytest.mark.runner

PYTEST = "python -m pytest -q -p no:cacheprovider"
FEE = "def fee(total):\n    if total >= 50:\n        return 0\n    return total // 10 + 1\n"
# For each runner: its command, the project, the work, and how a test of one total is written and where.
STACKS = {
    "pytest": (
        PYTEST,
        {"fee.py": ""},
        ("fee.py", FEE),
        ("test_fee.py", "from fee import fee\n\n{}", "def test_{0}():\n    assert fee({0}) == {1}\n"),
    ),
    "node": (
        "node --test",
        {"fee.js": ""},
        ("fee.js", "exports.fee = (total) => {\n  if (total >= 50) return 0;\n  return total / 10 + 1;\n};\n"),
        (
            "fee.test.js",
            "const assert = require('node:assert');\nconst test = require('node:test');\n"
            "const {{ fee }} = require('./fee');\n{}",
            "test('fee of {0}', () => assert.equal(fee({0}), {1}));\n",
        ),
    ),
    "go": (
        "go test ./...",
        {**GO_MOD, "fee.go": "package sums\n"},
        ("fee.go", "package sums\nfunc Fee(total int) int { if total >= 50 { return 0 }; return total/10 + 1 }\n"),
        (
            "fee_test.go",
            'package sums\n\nimport "testing"\n\n{}',
            "func Test{0}(t *testing.T) {{\n\tif Fee({0}) != {1} {{\n\t\tt.Fail()\n\t}}\n}}\n",
        ),
    ),
    "cargo": (
        "cargo test --offline --test fee",
        {**CRATE, ".gitignore": "/target\n/Cargo.lock\n", "src/lib.rs": ""},
        ("src/lib.rs", "pub fn fee(total: u32) -> u32 {\n    if total >= 50 { return 0; }\n    total / 10 + 1\n}\n"),
        ("tests/fee.rs", "{}", "#[test]\nfn fee_of_{0}() {{\n    assert_eq!(sums::fee({0}), {1});\n}}\n"),
    ),
}


def at_work(tmp_path, stack="pytest", *criteria, settings="wrong_versions = 3\n"):
    command, files, work, _ = STACKS[stack]
    repo = Repo.create(tmp_path, files)
    repo.environment |= runner_environment(command, tmp_path.parent / "go-cache")
    repo.configure(settings)
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(*criteria or [criterion(command=command, preflight=False)], allowed_scope=["**"]))
    repo.write(*work)
    return repo


def write_tests(repo, fees, stack="pytest"):
    path, frame, test = STACKS[stack][3]
    repo.write(path, frame.format("".join(test.format(*pair) for pair in fees.items())))


def survivors(outcome):
    return {item["subject"]: item["message"] for item in outcome.json["notices"] if item["code"] == "untested_change"}


@pytest.mark.parametrize("stack", STACKS)
def test_a_bound_that_no_test_touches_is_a_notice(tmp_path, stack):
    repo = at_work(tmp_path, stack, settings="wrong_versions = 1\n")
    write_tests(repo, {20: 3, 80: 0}, stack)
    ((subject, message),) = survivors(repo.clear("verify")).items()
    assert subject == f"{STACKS[stack][2][0]}:2"
    assert "`total > 50` in place of `total >= 50`" in message
    assert repo.read(STACKS[stack][2][0]) == STACKS[stack][2][1]

    write_tests(repo, {20: 3, 80: 0, 50: 0}, stack)
    assert survivors(repo.clear("verify")) == {}
    assert "caught 1 of 1 wrong version " in repo.document("verification.md")


def test_the_report_and_the_audit_show_the_survivors_and_the_count(tmp_path):
    repo = at_work(tmp_path)
    write_tests(repo, {20: 3, 80: 0})
    repo.complete()
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "--message", "Charge a fee")
    summary = tmp_path / "summary.md"
    audit = repo.clear("audit", "--base", "main", "--summary", str(summary))
    (task,) = audit.data["audited"]
    assert (list(survivors(audit)), task["wrong_versions"], task["caught"]) == (["fee.py:2"], 3, 2)
    in_a_terminal = " ".join(repo.text("audit", "--base", "main").split())
    for shown in (repo.document("verification.md"), repo.text("report"), summary.read_text(), in_a_terminal):
        assert "caught 2 of 3 wrong versions" in shown
        assert "`total > 50` in place of `total >= 50`" in shown


def test_the_proof_and_the_wrong_versions_share_one_run_on_todays_code(tmp_path):
    repo = at_work(tmp_path, settings="wrong_versions = 1\n")
    write_tests(repo, {20: 3})
    runs = repo.clear("verify").stderr
    assert (runs.count("on a copy of today's code): PASS"), "hollow" in runs, "wrong version" in runs) == (
        1,
        True,
        True,
    )


def test_each_tree_is_tried_once_and_a_notice_goes_with_its_tree(tmp_path):
    repo = at_work(tmp_path, settings="wrong_versions = 1\n")
    write_tests(repo, {20: 3})
    assert "wrong version" in repo.clear("verify").stderr
    again = repo.clear("verify")
    assert ("wrong version" in again.stderr, list(survivors(again))) == (False, ["fee.py:2"])
    repo.edit("fee.py", "+ 1", "+ 2")
    failed = repo.geness("verify")
    assert (failed.codes, survivors(failed), "wrong version" in failed.stderr) == (["criterion_failed"], {}, False)


def test_the_setting_turns_it_off(tmp_path):
    repo = at_work(tmp_path, settings="wrong_versions = 0\n")
    write_tests(repo, {20: 3})
    assert "wrong version" not in repo.clear("verify").stderr + repo.document("verification.md")


def test_an_example_of_another_criterion_catches_what_the_tests_miss(tmp_path):
    example = {"run": "python -c 'from fee import fee; print(fee(50))'", "prints": "0"}
    shown = {"id": "AC-2", "outcome": "Large orders are free.", "examples": [example]}
    repo = at_work(tmp_path, "pytest", criterion(command=PYTEST), shown, settings="wrong_versions = 1\n")
    write_tests(repo, {20: 3})
    assert survivors(repo.clear("verify")) == {}
    assert "caught 1 of 1" in repo.document("verification.md")


def test_a_linter_in_the_same_command_catches_nothing(tmp_path):
    check = criterion(command=f"{PYTEST} && grep -q '>= 50' fee.py")
    repo = at_work(tmp_path, "pytest", check, settings="wrong_versions = 1\n")
    write_tests(repo, {20: 3})
    assert list(survivors(repo.clear("verify"))) == ["fee.py:2"]


def test_a_wrong_version_that_never_ends_is_caught(tmp_path):
    repo = at_work(tmp_path, settings="wrong_versions = 1\n")
    repo.write("fee.py", "def fee(total):\n    while total % 7:\n        total += 1\n    return total\n")
    write_tests(repo, {20: 21})
    assert survivors(repo.clear("verify")) == {}
    assert "caught 1 of 1" in repo.document("verification.md")
