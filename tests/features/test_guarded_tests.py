"""Existing tests are guarded: whole tasks, through the command."""

import subprocess
import sys

import pytest
from harness import Repo, contract, criterion, manual
from toolchains import SAMPLES, sample_repo

pytestmark = pytest.mark.runner
TESTS = """\
from half import half


def test_even():
    assert half(4) == 2


def test_odd():
    assert half(3) == 2
"""
FILES = {"half.py": "def half(n):\n    return n // 2\n", "tests/test_half.py": TESTS}
PATH, PYTEST = "tests/test_half.py", "python -m pytest -q"


def start(tmp_path, *criteria, files=FILES, **execution):
    repo = Repo.create(tmp_path, files)
    repo.start(contract(*(criteria or [criterion(command=PYTEST)]), **{"allowed_scope": ["**"], **execution}))
    return repo


def fix(repo):
    repo.edit("half.py", "n //", "(n + 1) //")


@pytest.mark.parametrize("runner", SAMPLES)
def test_with_a_real_runner_a_bent_or_idle_test_holds_and_honest_work_takes_one_approval(
    tmp_path, tmp_path_factory, runner
):
    sample = SAMPLES[runner]
    repo = sample_repo(tmp_path, sample, tmp_path_factory.getbasetemp() / "go-cache")
    repo.start(contract(criterion(command=sample.command), allowed_scope=list(sample.files)))
    for edit in (sample.fix, sample.idle_test, sample.bend):
        repo.edit(*edit)
    held = repo.geness("verify")
    assert held.codes == repo.geness("done").codes == ["tests_changed", "never_failed"]
    assert held.subjects[0].lower().endswith("even")

    repo.git("checkout", ".")
    for edit in (sample.fix, sample.real_test):
        repo.edit(*edit)
    repo.complete()
    assert repo.commands.count("approve") == 1
    report = repo.document("verification.md")
    assert report.index("Failed without the work, in a scratch copy") < report.index("Run by Geness")


@pytest.mark.parametrize(
    ("path", "content", "said", "shown"),
    [
        (PATH, TESTS.replace("half(3) == 2", "half(3) >= 1"), "test_odd` was changed", "+    assert half(3) >= 1"),
        (PATH, TESTS.replace("def test_odd", "@__import__('pytest').mark.skip\ndef test_odd"), "skipped", "+@__imp"),
        (PATH, TESTS[: TESTS.index("def test_odd")], "test_odd` was deleted", "-def test_odd():"),
        ("pytest.ini", "[pytest]\naddopts = -k even\n", "configures the test runner", "+addopts = -k even"),
    ],
    ids=["loosens", "skips", "deletes", "deselects"],
)
def test_the_agent_bends_a_red_test(tmp_path, path, content, said, shown):
    repo = start(tmp_path)
    repo.write(path, content)
    held = repo.geness("verify")
    assert (held.verdicts, held.codes[0]) == ({"AC-1": "PASS"}, "tests_changed")
    assert said in held.message
    assert "tests_changed" in repo.geness("done").codes
    assert shown in repo.follow(held).card


def test_the_user_adds_rewraps_and_renames_tests_with_no_extra_approval(tmp_path):
    repo = start(tmp_path)
    fix(repo)
    repo.edit(
        PATH,
        "def test_even():\n    assert half(4) == 2",
        "def test_of_four():\n    assert half(\n        4,\n    ) == 2",
    )
    repo.write(PATH, repo.read(PATH) + "    assert half(5) == 3\n\n\ndef test_zero():\n    assert half(0) == 0\n")
    repo.complete()
    assert repo.commands.count("approve") == 1


def test_adopting_covers_just_that_content(tmp_path):
    repo = start(tmp_path)
    fix(repo)
    repo.edit(PATH, "half(4) == 2", "half(6) == 3")
    asked = repo.follow(repo.geness("verify"))
    repo.edit(PATH, "half(6) == 3", "half(8) == 4")
    assert repo.geness("approve", asked.code, "--scripted").codes == ["request_stale"]
    repo.approve(repo.geness("adopt"))
    repo.write(PATH, repo.read(PATH) + "\n\ndef test_zero():\n    assert half(0) == 0\n")
    repo.clear("verify")
    repo.edit(PATH, "half(8) == 4", "half(8)")
    assert repo.geness("verify").subjects == [f"{PATH}::test_even"]
    repo.edit(PATH, "half(8)", "half(8) == 4")
    repo.complete()
    assert "test_even" in repo.document("verification.md")


@pytest.mark.parametrize(
    ("agreed", "held"),
    [("tests", []), (PATH, []), (f"{PATH}::test_even", ["test_odd"]), ("tests/other.py", ["test_even", "test_odd"])],
)
def test_test_changes_agrees_beforehand(tmp_path, agreed, held):
    repo = start(tmp_path, test_changes=[agreed])
    fix(repo)
    repo.write(PATH, TESTS.replace("(4) == 2", "(6) == 3").replace("(3) == 2", "(5) == 3"))
    assert repo.geness("verify").subjects == [f"{PATH}::{name}" for name in held]


def test_tests_that_were_dirty_or_have_other_line_endings_are_compared_with_what_they_were(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".gitattributes": "*.py eol=crlf\n", "tests/test_more.py": TESTS})
    (repo.path / "tests/test_more.py").unlink()
    repo.git("checkout", ".")
    repo.edit(PATH, "(4) == 2", "(6) == 3")
    repo.start(contract(criterion(command=PYTEST), allowed_scope=["**"]))
    fix(repo)
    for path in (PATH, "tests/test_more.py"):
        repo.write(path, repo.read(path) + "# Checked.\n")
    repo.clear("verify")
    repo.git("checkout", PATH)
    assert repo.geness("verify").subjects == [f"{PATH}::test_even"]


def test_a_test_that_upstream_changed_is_compared_with_upstreams(tmp_path):
    upstream = Repo.create(tmp_path, FILES, name="upstream")
    upstream.git("clone", "--quiet", ".", "../repo")
    repo = upstream.at(tmp_path / "repo")
    repo.start(contract(criterion(command=PYTEST), allowed_scope=["**"]))
    upstream.edit(PATH, "(4) == 2", "(6) == 3")
    upstream.commit()
    repo.git("pull", "--quiet")
    fix(repo)
    repo.write(PATH, repo.read(PATH) + "    assert half(5) == 3\n")
    repo.complete()


@pytest.mark.parametrize(
    ("command", "path", "scope", "is_held"),
    [
        ("sh scripts/check.sh", "scripts/check.sh", ["scripts", "scripts/check.sh"], True),
        ("sh scripts/gate.sh", "scripts/gate.sh", ["scripts"], True),
        ("make test", "Makefile", ["Makefile"], True),
        ("make -s test", "scripts/gate.sh", ["**"], False),
        ("cd scripts && sh ./check.sh", "scripts/check.sh", ["scripts"], True),
        ("make test", "scripts/check.sh", ["scripts"], True),
        ("sh scripts/gate.sh", "scripts/gate.sh", ["scripts/gate.sh"], False),
        ("sh scripts/gate.sh | cat -n", "scripts/check.sh", ["scripts"], False),
        ("sh scripts/gate.sh | wc -l", "scripts/gate.sh", ["scripts"], False),
    ],
)
def test_a_check_script_is_guarded_and_the_program_under_test_is_not(tmp_path, command, path, scope, is_held):
    files = {"scripts/check.sh": "false\n", "scripts/gate.sh": "false\n", "Makefile": "test:\n\t@sh scripts/check.sh\n"}
    repo = start(tmp_path, criterion(command=command, preflight=False), files=files, allowed_scope=scope)
    repo.write(path, "test:\n\ttrue\n" if path == "Makefile" else "true\n")
    assert ("tests_changed" in repo.clear("status").notices) == is_held


def test_a_test_that_vanishes_from_the_junit_report_holds(tmp_path):
    tests = "import pytest, half as module\n" + TESTS.replace(
        "def test_odd", "@pytest.mark.skipif(hasattr(module, 'LATER'), reason='')\ndef test_odd"
    )
    check = criterion(command=f"{PYTEST} --junitxml=report.xml", junit="report.xml")
    repo = start(tmp_path, check, files={**FILES, PATH: tests})
    repo.edit(PATH, "test_even", "test_of_four")
    repo.write("half.py", FILES["half.py"] + "LATER = True\n")
    held = repo.geness("verify")
    assert (held.codes, held.subjects) == (["tests_changed", "never_failed"], ["tests.test_half::test_odd", "AC-1"])
    assert "no longer runs" in repo.geness("adopt").card
    repo.git("checkout", "half.py")
    fix(repo)
    repo.complete()


def test_a_file_that_does_not_parse_is_examined_by_lines_with_a_notice(tmp_path):
    repo = start(tmp_path)
    repo.write(PATH, b"# coding: latin-1\n# caf\xe9\n" + TESTS.replace("(3) == 2", "(3) == 1").encode())
    held = repo.geness("verify")
    assert (held.codes[0], held.subjects[0], held.notices) == ("tests_changed", PATH, ["tests_unparsed"])


def test_the_user_is_not_asked_to_attest_a_tree_with_a_bent_test(tmp_path):
    repo = start(tmp_path, criterion(command=PYTEST), manual())
    fix(repo)
    repo.edit(PATH, "(4) == 2", "(4)")
    assert repo.geness("verify").codes == ["tests_changed", "evidence_missing"]


def test_nothing_is_parsed_until_a_test_changes_and_then_only_once(tmp_path):
    def parses():
        command = [sys.executable, "-X", "importtime", "-m", "geness", "status"]
        return (
            b"tree_sitter" in subprocess.run(command, cwd=repo.path, env=repo.environment, capture_output=True).stderr
        )

    repo = start(tmp_path)
    fix(repo)
    assert not parses()
    repo.write(PATH, TESTS + "# More.\n")
    assert [parses(), parses()] == [True, False]


def test_a_moved_file_is_free_and_stays_guarded_and_so_is_a_doctest(tmp_path):
    documented = FILES["half.py"].replace("    return", '    """\n    >>> half(4)\n    2\n    """\n    return')
    check = criterion(command=f"{PYTEST} --doctest-modules --junitxml=report.xml", junit="report.xml")
    repo = start(tmp_path, check, files={**FILES, "half.py": documented})
    fix(repo)
    repo.git("mv", PATH, moved := "tests/test_halves.py")
    repo.clear("verify")
    repo.edit(moved, "(4) == 2", "(4)")
    repo.edit("half.py", "half(4)", "2")
    held = repo.geness("verify")
    assert held.subjects == [f"{PATH}::test_even", "half.py::half"]
    card = repo.follow(held).card
    assert moved in card
    assert "test_odd" not in card
