"""A test that stops running holds, in `verify` and in `audit`, also where preflight's list of tests is lost."""

import pytest
from harness import Repo, contract, criterion
from review import audit, told

pytestmark = pytest.mark.runner
TESTS = """\
import half as module
import pytest


def test_even():
    assert module.half(4) == 2


@pytest.mark.skipif(hasattr(module, "LATER"), reason="")
def test_odd():
    assert module.half(3) > 0
"""
CODE = "def half(n):\n    return n // 2\n"
CHECK = "python -m pytest -q --junitxml=report.xml"
GONE = "tests.test_half::test_odd"


def started(tmp_path, command=CHECK, **execution):
    repo = Repo.create(
        tmp_path, {"half.py": CODE, "tests/test_half.py": TESTS, ".gitignore": "report.xml\n__pycache__\n"}
    )
    repo.git("switch", "--quiet", "--create", "work")
    check = criterion(command=command, junit="report.xml", regression=True)
    repo.start(contract(check, allowed_scope=["**"], **execution))
    return repo


def lose_the_list(repo):
    (stored,) = repo.stored("tasks/*/evidence/*.tests")
    stored.unlink()


def test_a_deleted_list_is_made_again_from_the_baseline(tmp_path):
    repo = started(tmp_path)
    lose_the_list(repo)
    repo.write("half.py", f"{CODE}LATER = True\n")
    held = repo.geness("verify")
    assert (held.codes, held.subjects) == (["tests_changed"], [GONE])
    lose_the_list(repo)
    repo.write("half.py", f"{CODE}SOON = True\n")
    repo.complete()


def test_the_user_decides_where_the_list_cannot_be_made_again(tmp_path):
    repo = started(tmp_path, f"test -e .git; {CHECK}")
    lose_the_list(repo)
    repo.write("half.py", f"{CODE}SOON = True\n")
    held = repo.geness("verify")
    assert (held.codes, held.subjects) == (["tests_changed"], ["AC-1"])
    asked = repo.geness("adopt")
    assert "has lost its list of the tests" in " ".join(asked.card.split())
    repo.approve(asked)
    repo.complete()
    assert "no JUnit report on the base" in told(audit(repo), "not_proven").popitem()[1]


def test_an_audit_holds_a_test_that_a_later_task_kept_from_running(tmp_path):
    repo = started(tmp_path)
    repo.write("half.py", f"{CODE}SOON = True\n")
    repo.complete()
    assert audit(repo).decision == "CLEAR"
    repo.start(contract(criterion(command="grep LATER half.py"), allowed_scope=["half.py"]), request="Later")
    repo.write("half.py", f"{CODE}LATER = True\n")
    repo.complete()
    held = audit(repo)
    assert (held.codes, held.subjects) == (["tests_changed"], [GONE])


@pytest.mark.parametrize("test_changes", [[], ["tests/test_half.py::test_odd"]])
def test_an_audit_only_tells_of_one_that_the_user_agreed_to(tmp_path, test_changes):
    repo = started(tmp_path, test_changes=test_changes)
    repo.write("half.py", f"{CODE}LATER = True\n")
    if not test_changes:
        repo.geness("verify")
        repo.approve(repo.geness("adopt"))
    repo.complete()
    audited = audit(repo)
    assert audited.decision == "CLEAR", audited
    assert "no longer runs" in told(audited, "to_vouch_for")[GONE]
