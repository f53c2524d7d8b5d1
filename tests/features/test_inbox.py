"""One list of all tasks, whichever worktree or clone they come from, and the reports of those."""

import pytest
from harness import contract, criterion
from prepared import new_project, prepared
from review import clone_of


@pytest.fixture
def tree(running):
    running.git("worktree", "add", "--quiet", "-b", "side", "../tree")
    return running.at(running.base / "tree")


@prepared
def two_tasks(base):
    repo = new_project(base)
    repo.git("switch", "--quiet", "--create", "work")
    repo.start()
    repo.fix()
    repo.complete()
    repo.commit()
    repo.start(contract(criterion(command="grep 20 billing/rates.txt"), allowed_scope=["billing"]), request="Raise it")
    repo.write("billing/rates.txt", "20\n")
    repo.complete()
    repo.commit()
    return repo


def test_waiting_cards_come_first_and_are_answered_from_any_worktree(running, tree):
    tree.clear("brief", "start", "--quick", "Side work")
    asked = tree.propose()
    first, second = running.clear("status", "--all").data["tasks"]
    assert (first["slug"], first["branch"], first["worktree"]) == ("side-work", "side", str(tree.path))
    assert (first["cards"], second["cards"]) == ([{"kind": "contract", "code": asked.code}], [])
    assert f"geness approve {asked.code}" in running.text("status", "--all")
    assert running.approve(asked).state == "SPEC_APPROVED"
    assert "geness:receipt" in tree.document("spec.md")
    assert (tree.clear("impl").state, running.clear("status").task["slug"]) == ("RUNNING", "fix-the-app")


def test_a_card_that_its_worktree_has_outdated_is_neither_listed_nor_approved(running, tree):
    tree.clear("brief", "start", "--quick", "Side work")
    asked = tree.propose()
    tree.write_spec(contract(allowed_scope=["."]))
    assert [row["cards"] for row in running.clear("status", "--all").data["tasks"]] == [[], []]
    assert running.geness("approve", asked.code, "--scripted").codes == ["request_stale"]


def test_a_worktree_without_a_task_says_where_the_task_lives(running, tree):
    status = tree.clear("status")
    assert (status.task, status.notices) == (None, ["task_elsewhere"])
    assert tree.follow(status).task["slug"] == "fix-the-app"


def test_the_task_of_a_removed_worktree_is_cancelled(running, tree):
    task = tree.start(request="Side work").task["id"]
    running.git("worktree", "remove", "--force", tree.path)
    assert running.clear("status", "--all").data["tasks"][1]["worktree_removed"]
    asked = running.follow(running.geness("resume", "--task", task))
    assert running.approve(asked).state == "CANCELLED"
    assert len(list(running.home.glob("guards/*"))) == 1
    running.fix()
    running.complete()


def test_a_fresh_clone_lists_and_reports_the_records(tmp_path):
    clone = clone_of(two_tasks(tmp_path))
    rows = clone.clear("status", "--all").data["tasks"]
    assert [(row["slug"], row["state"], row["verified_here"]) for row in rows] == [
        ("fix-the-app", "COMPLETED", False),
        ("raise-it", "COMPLETED", False),
    ]
    assert "not verified here" in clone.text("status", "--all")
    report = clone.clear("report", "--task", "raise-it").data["markdown"]
    assert all(said in report for said in ("Recorded as completed", "did not verify", "-10\n+20"))
    clone.write(f"{rows[0]['dir']}/run.md", "damaged")
    assert clone.clear("status", "--all").notices == ["task_damaged"]
    assert clone.geness("report", "--task", rows[0]["id"]).codes == ["invalid_input"]


@pytest.mark.parametrize("is_clone", [False, True])
def test_one_report_covers_a_branch(tmp_path, is_clone):
    repo = two_tasks(tmp_path)
    repo, base = (clone_of(repo), "origin/main") if is_clone else (repo, "main")
    report = repo.clear("report", "--base", base).data["markdown"]
    assert f"## {'Recorded as completed' if is_clone else 'Completed'}: 2 tasks on work" in report
    assert all(said in report for said in ("`T1 AC-1`", "`T2 AC-1`", "+fixed", "+20"))
    repo.clear("report", "--base", base, "--output", page := tmp_path / "report.html")
    assert "T2 AC-1" in page.read_text()
    repo.write("README.md", "stray\n")
    repo.commit()
    report = repo.clear("report", "--base", base).data["markdown"]
    assert all(said in report for said in ("## Not completed", "outside the scope of every task", "no task's work"))
    assert repo.geness("report", "--base", "HEAD").codes == ["no_task"]
