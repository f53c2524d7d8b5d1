"""A rewritten test needs no card if its old version still passes: whole tasks, through the command."""

import re

import pytest
from harness import Repo, contract, criterion
from review import audit, told
from toolchains import SAMPLES, sample_repo

pytestmark = pytest.mark.runner
PATH, PYTEST = "tests/test_half.py", "python -m pytest -q"
TESTS = """\
from half import half


def checked(n):
    return half(n)


def test_even():
    assert half(4) == 2


def test_odd():
    assert checked(3) == 2
"""
FILES = {".gitignore": "__pycache__/\n", "half.py": "def half(n):\n    return n // 2\n", PATH: TESTS}
WRAPPED = {"pytest": "abs({})", "node": "Math.abs({})", "go": "int({})", "cargo": "u32::from({})"}


def start(tmp_path, command=PYTEST, files=FILES):
    repo = Repo.create(tmp_path, files)
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(criterion(command=command), allowed_scope=["**"]))
    return repo


def rewritten(tmp_path, **options):
    repo = start(tmp_path, **options)
    repo.edit("half.py", "n //", "(n + 1) //")
    repo.edit(PATH, "half(4)", "abs(half(4))")
    return repo


@pytest.mark.parametrize("runner", SAMPLES)
def test_with_a_real_runner_a_rewrite_takes_no_card_and_audits_clear(tmp_path, tmp_path_factory, runner):
    sample = SAMPLES[runner]
    repo = sample_repo(tmp_path, sample, tmp_path_factory.getbasetemp() / "go-cache")
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(criterion(command=sample.command), allowed_scope=list(sample.files)))
    path, even, _ = sample.bend
    call = re.search(r"[hH]alf\(4\)", even)[0]
    for edit in (sample.fix, sample.real_test, (path, call, WRAPPED[runner].format(call))):
        repo.edit(*edit)
    assert "needs no approval if `geness verify`" in str(repo.geness("done").json)
    repo.complete()
    assert repo.commands.count("approve") == 1
    assert re.search(r"(?i)## Rewritten tests.*\n\n- .*even", repo.document("verification.md"))
    repo.git("clean", "-fdq", "--", "*__pycache__")
    repo.commit()
    vouched = told(repo.clear("audit", "--base", "main"), "to_vouch_for")
    assert any("Its old version passes on the branch's code too" in message for message in vouched.values())


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [("checked(3)", "checked(abs(3) + 1)", "test_odd"), ("return half(n)", "return half(n + 1)", "checked")],
    ids=["in the test", "in its helper"],
)
def test_a_rewrite_that_hides_a_failure_holds(tmp_path, old, new, subject):
    repo = start(tmp_path)
    repo.edit(PATH, old, new)
    held = repo.geness("verify")
    assert (held.verdicts, held.codes[0], held.subjects[0]) == ({"AC-1": "PASS"}, "tests_changed", f"{PATH}::{subject}")
    assert "No check was seen to pass the old version" in held.message
    assert "No check was seen to pass the old version" in repo.follow(held).card


def test_a_rewrite_of_a_test_that_no_check_runs_holds(tmp_path):
    repo = rewritten(tmp_path, command=f"{PYTEST} -k odd")
    assert repo.geness("verify").subjects == [f"{PATH}::test_even"]


def test_a_changed_helper_holds_for_a_failure_that_it_hides_in_another_file(tmp_path):
    fixture = "import pytest\n\n\n@pytest.fixture\ndef three():\n    return 3\n"
    other = "from half import half\n\n\ndef test_other(three):\n    assert half(three) == 2\n"
    files = {**FILES, PATH: TESTS.partition("def test_odd")[0], "tests/conftest.py": fixture, "tests/test_b.py": other}
    repo = start(tmp_path, files=files)
    repo.edit("tests/conftest.py", "return 3", "return 3 + 1")
    assert repo.geness("verify").subjects[0] == "tests/conftest.py::three"
    repo.edit("half.py", "n //", "(n + 1) //")
    assert "tests_changed" not in repo.geness("verify").codes


def test_one_card_has_only_the_changes_that_are_left(tmp_path):
    repo = rewritten(tmp_path)
    repo.edit(PATH, "checked(3) == 2", "checked(5) == 3")
    card = repo.follow(repo.geness("verify")).card
    assert "test_odd" in card
    assert "test_even" not in card


def test_the_old_version_has_to_pass_on_the_tree_that_completes(tmp_path):
    repo = rewritten(tmp_path)
    repo.clear("verify")
    repo.edit("half.py", "(n + 1) // 2", "(n + 1) // 2 * (1 if n % 2 else -1)")
    assert "tests_changed" in repo.geness("done").codes
    held = repo.geness("verify")
    assert (held.verdicts, held.subjects) == ({"AC-1": "PASS"}, [f"{PATH}::test_even"])


def test_a_formatter_after_the_completion_costs_no_card(tmp_path):
    repo = rewritten(tmp_path)
    repo.complete()
    repo.edit(PATH, "abs(half(4))", "abs(\n        half(4)\n    )")
    assert repo.clear("verify").task["state"] == "COMPLETED"
    assert "Rewritten tests" in repo.text("report")


def test_audit_runs_the_old_version_itself(tmp_path):
    repo = start(tmp_path)
    repo.edit(PATH, "checked(3)", "checked(abs(3) + 1)")
    repo.approve(repo.follow(repo.geness("verify")))
    repo.complete()
    record = next(repo.path.glob(".geness/tasks/*/run.md"))
    record.write_text(re.sub(r"(?s)adopted_tests = \[.*?\n\]\n", "", record.read_text()))
    repo.commit()
    assert audit(repo).codes == ["tests_changed"]


def test_audit_lets_a_later_task_outdate_the_old_version(tmp_path):
    repo = rewritten(tmp_path)
    repo.complete()
    repo.commit()
    repo.start(contract(criterion(command="python -c 'import half; assert half.half(4) < 0'"), allowed_scope=["**"]))
    repo.edit("half.py", "(n + 1) // 2", "(n + 1) // 2 * (1 if n % 2 else -1)")
    repo.complete()
    repo.commit()
    audited = audit(repo)
    assert not audited.codes
    assert "a later task has changed the code since" in told(audited, "to_vouch_for")[f"{PATH}::test_even"]


@pytest.mark.parametrize(("files", "codes"), [("tests", []), ("tests/test_other.py", ["tests_changed"])])
def test_with_a_runner_that_names_no_tests_the_check_has_to_run_the_old_file(tmp_path, files, codes):
    # No probe reaches Python under -E.
    repo = rewritten(tmp_path, command=f"python -E -m pytest -q {files}", files={**FILES, "tests/test_other.py": TESTS})
    assert repo.geness("verify").codes == codes


def test_a_row_for_a_files_own_table_runner_takes_no_card(tmp_path):
    sample = SAMPLES["node"]
    table = "function each(rows) {\n  for (const [n, m] of rows) test(`of ${n}`, () => assert.equal(half(n), m));\n}\n"
    tests = f"{sample.files['half.test.js']}{table}each([\n  [6, 3],\n]);\n"
    repo = sample_repo(tmp_path, sample._replace(files={**sample.files, "half.test.js": tests}), tmp_path)
    repo.start(contract(criterion(command=sample.command), allowed_scope=["**"]))
    repo.edit(*sample.fix)
    repo.edit("half.test.js", "[6, 3]", "[5, 3]")
    assert repo.geness("verify").codes == ["tests_changed"]
    repo.edit("half.test.js", "[5, 3]", "[6, 3],\n  [5, 3]")
    repo.complete()


def test_while_a_check_fails_the_agent_is_not_told_to_restore_a_rewrite(tmp_path):
    repo = start(tmp_path)
    repo.edit(PATH, "half(4)", "abs(half(4))")
    assert repo.geness("verify").codes == ["criterion_failed"]


def test_the_old_tests_have_the_artifact_that_the_agent_wrote(tmp_path):
    repo = Repo.create(tmp_path, FILES)
    repo.start(contract(criterion(command=PYTEST, artifacts=["up.txt"], regression=True), allowed_scope=["**"]))
    repo.write("up.txt", "1")
    repo.write("half.py", "def half(n):\n    return (n + int(open('up.txt').read())) // 2\n")
    repo.edit(PATH, "half(4)", "abs(half(4))")
    repo.clear("verify")
    assert "Rewritten tests" in repo.document("verification.md")
