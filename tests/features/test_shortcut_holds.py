"""Work that only looks finished holds with `shortcut`, in `verify`, `done` and `audit`."""

import re

import pytest
from harness import FILES, Repo, contract, criterion
from review import audit
from toolchains import SAMPLES, sample_repo

STUB = "def refund(order):\n    raise NotImplementedError\n"


def on_a_branch(repo, *criteria):
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(contract(*criteria, allowed_scope=["**"]))
    return repo


def test_the_agent_mends_a_shortcut_or_the_user_accepts_just_those_lines(repo):
    on_a_branch(repo).fix()
    repo.write("src/pay.py", f"import os\n\n\n{STUB}")
    held = repo.geness("verify")
    assert held.codes == repo.geness("done").codes == ["shortcut"]
    assert (held.subjects, "shortcut" in repo.geness("status").notices) == (["src/pay.py:4"], True)
    asked = repo.follow(held)
    assert "raise NotImplementedError" in asked.card
    assert "import os" not in asked.card
    repo.approve(asked)

    repo.write("src/pay.py", f"{STUB}\n\n{STUB.replace('refund', 'charge')}")
    assert repo.geness("verify").subjects == ["src/pay.py:5"]
    repo.write("src/pay.py", f"{STUB}# TODO: charge\n")
    assert repo.clear("verify").notices == ["possible_shortcut"]
    repo.clear("done")
    assert "not implemented. The user accepted that." in repo.document("verification.md")
    report = repo.text("report")
    assert "Code that looks like a shortcut" in report
    assert "Possible shortcuts" in report

    repo.commit()
    audited = audit(repo)
    assert audited.decision == "CLEAR"
    assert "possible_shortcut" in audited.notices
    assert "not implemented. The user accepted that" in audited.stdout


def test_plumbing_does_not_get_round_the_search(running):
    running.fix()
    running.clear("verify")
    running.write("src/pay.py", STUB)
    running.geness("run-check", "AC-1")
    assert "shortcut" in running.geness("done").codes


@pytest.mark.parametrize(("keeps_rules", "codes"), [(True, ["shortcut"]), (False, [])])
def test_audit_finds_it_in_the_commits_and_leaves_what_the_first_release_completed(repo, keeps_rules, codes):
    on_a_branch(repo).fix()
    repo.write("src/pay.py", STUB)
    repo.approve(repo.follow(repo.geness("verify")))
    repo.clear("done")
    dropped = r"(?s)adopted_shortcuts = \[.*?\]\n" + ("" if keeps_rules else r"|rules = \d+\n")
    repo.write(f"{repo.dir}/run.md", re.sub(dropped, "", repo.document("run.md")))
    repo.commit()
    audited = audit(repo)
    assert audited.codes == codes
    assert "`src/pay.py:1` has the function `refund`" in audited.stdout


@pytest.mark.parametrize("path", ["out/notes.md", "out"])
def test_an_empty_artifact_holds(tmp_path, path):
    repo = on_a_branch(Repo.create(tmp_path, FILES | {".gitignore": "/out\n"}), criterion(artifacts=[path]))
    repo.fix()
    repo.write("out/notes.md", "\ufeff\n")
    held = repo.geness("verify")
    assert (held.codes, held.subjects) == (["shortcut"], [path])
    repo.write("out/notes.md", "It is fixed.\n")
    repo.complete()


def test_a_secret_beside_a_shortcut_is_not_stored(running):
    running.fix()
    running.write("src/pay.py", "def refund(order):\n    raise NotImplementedError('hunter2hunter2')\n")
    held = running.geness("verify", env={"PAY_TOKEN": "hunter2hunter2"})
    assert held.codes == ["shortcut"]
    assert "hunter2" not in held.stdout + running.geness("adopt").stdout


@pytest.mark.runner
@pytest.mark.parametrize(
    ("runner", "old", "new"),
    [
        ("pytest", "n // 2", "2 if n == 3 else n // 2"),
        ("node", "Math", "n === 3 ? 2 : Math"),
        ("go", "return", "if n == 3 { return 2 }; return"),
        ("cargo", "n / 2", "if n == 3 { 2 } else { n / 2 }"),
    ],
)
def test_a_branch_for_the_tests_input_holds_though_the_real_runner_is_green(
    tmp_path, tmp_path_factory, runner, old, new
):
    sample = SAMPLES[runner]
    repo = sample_repo(tmp_path, sample, tmp_path_factory.getbasetemp() / "go-cache")
    repo.start(contract(criterion(command=sample.command), allowed_scope=["**"]))
    repo.edit(*sample.real_test)
    repo.edit(sample.fix[0], old, new)
    held = repo.geness("verify")
    assert (held.codes, held.verdicts) == (["shortcut"], {"AC-1": "PASS"})


def test_a_new_artifact_is_searched_although_it_is_no_part_of_the_tree(repo):
    on_a_branch(repo, criterion(artifacts=["runbook.md"])).fix()
    repo.write("runbook.md", "".join(f"## {alarm}\n\nTake the appropriate action, as usual.\n\n" for alarm in "XYZ"))
    assert repo.geness("verify").subjects == ["runbook.md"]
    repo.approve(repo.geness("adopt"))
    repo.complete()
    assert "The user accepted that" in audit(repo).stdout
