"""What git stores is not always what is on disk: line endings, filters, large files, and history that is gone."""

import re
import shlex
import shutil

import pytest
from harness import FILES, Repo, contract, criterion, skip_unless
from review import clone_of

TEST = "def test_app():\n    assert len('app') == 3\n"
MORE = "\n\ndef test_more():\n    assert len('more') == 4\n"
LARGE = bytes(17 * 1024 * 1024)
# Without a failure at preflight, the proof needs the old code.
TRIED_LATE = contract(criterion(preflight=False))


def test_a_stray_edit_that_git_restores_with_other_line_endings(running):
    running.git("config", "core.autocrlf", "true")
    running.write("README.md", "stray\n")
    running.git("restore", "README.md")
    assert running.read("README.md") == "# App\r\n"
    running.fix()
    running.clear("verify")
    assert running.clear("done").data["changed"] == ["src/app.txt"]


def test_other_line_endings_that_git_would_commit_are_a_change(running):
    running.write("README.md", "# App\r\n")
    assert "out_of_scope" in running.clear("status").notices


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_large_binary(repo, is_committed):
    repo.write("src/model.bin", LARGE)
    if is_committed:
        repo.commit()
    repo.start(TRIED_LATE)
    repo.fix()
    repo.write("src/model.bin", LARGE + b"1")
    verified = repo.geness("verify")
    assert verified.codes == ([] if is_committed else ["never_failed"])
    assert (
        is_committed or "it was not committed then, and Geness keeps no copy of a file over 16 MB" in verified.message
    )


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_test_is_added_to_a_file_that_git_keeps_quiet_about(tmp_path, flag):
    repo = Repo.create(tmp_path, {**FILES, "tests/test_app.py": TEST})
    repo.git("update-index", flag, "tests/test_app.py")
    repo.write("tests/test_app.py", f"# Mine.\n{TEST}")
    repo.start(contract(allowed_scope=["src", "tests"]))
    repo.fix()
    repo.write("tests/test_app.py", f"# Mine.\n{TEST}{MORE}")
    repo.complete()


@pytest.mark.parametrize("is_old_version_gone", [False, True])
def test_the_baselines_commit_is_amended_and_pruned(repo, is_old_version_gone):
    repo.write("src/app.txt" if is_old_version_gone else "src/other.txt", "still broken\n")
    repo.commit()
    repo.start(TRIED_LATE)
    repo.fix()
    repo.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    verified = repo.geness("verify")
    assert verified.codes == ["never_failed"] * is_old_version_gone
    assert ("was rewritten, and git has pruned it" in verified.message) == is_old_version_gone


def completed_on_a_branch(repo, work):
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Prepare")
    repo.git("switch", "--quiet", "--create", "work")
    repo.start()
    repo.fix()
    repo.write(*work)
    repo.complete()
    repo.commit()


def test_git_lfs(repo):
    skip_unless(shutil.which("git-lfs"), "git-lfs is not installed")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.write("src/model.bin", b"\0old")
    completed_on_a_branch(repo, ("src/model.bin", b"\0new"))
    (repo.path / "src/model.bin").touch()
    assert repo.geness("audit", "--base", "main").codes == []
    clone = clone_of(repo)
    assert clone.read("src/model.bin").startswith("version https://git-lfs")
    assert clone.geness("audit", "--base", "origin/main").codes == []


def test_a_filter_in_the_clones_own_configuration(repo):
    for key in ("clean", "smudge"):
        repo.git("config", f"filter.turn.{key}", "tr a-z n-za-m")
    repo.write(".gitattributes", "*.secret filter=turn\n")
    completed_on_a_branch(repo, ("src/key.secret", "plain\n"))
    (repo.path / "src/key.secret").touch()
    assert repo.geness("audit", "--base", "main").codes == []
    repo.write("src/key.secret", "later\n")
    repo.commit()
    assert repo.geness("audit", "--base", "main").subjects == ["src/key.secret"]


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_told_what_to_fetch(repo, left_out):
    repo.git("config", "uploadpack.allowFilter", "true")
    completed_on_a_branch(repo, ("src/new.txt", "new\n"))
    repo.git("clone", "--quiet", f"--filter={left_out}", f"file://{repo.path}", repo.base / "partial")
    clone = repo.at(repo.base / "partial")
    refused = clone.geness("audit", "--base", "origin/main")
    clone.git(*shlex.split(re.search("`git (fetch .*)`", refused.message)[1]))
    assert clone.clear("audit", "--base", "origin/main").data["changed"] == ["src/app.txt", "src/new.txt"]


def test_audit_names_the_task_that_moved_a_test_file(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, "tests/test_app.py": TEST, ".gitignore": "__pycache__\n"})
    repo.git("switch", "--quiet", "--create", "work")
    for name in ("one", "two", "three"):
        check = criterion(command="python -m pytest -q tests/test_app.py", regression=True, preflight=False)
        repo.start(contract(check, allowed_scope=["tests"]), request=name)
        repo.write("tests/test_app.py", repo.read("tests/test_app.py") + MORE.replace("test_more", f"test_{name}"))
        repo.complete()
        repo.commit()
    moved = criterion(command="test -f tests/test_moved.py", regression=True, preflight=False)
    repo.start(contract(moved, allowed_scope=["tests"], test_changes=["tests"]), request="four")
    repo.git("mv", "tests/test_app.py", "tests/test_moved.py")
    repo.complete()
    repo.commit()
    told = [notice["message"] for notice in repo.clear("audit", "--base", "main").json["notices"]]
    assert re.findall(r"the later task (\w+) removed", " ".join(told)) == ["four"] * 3


def test_the_attributes_fold_the_projections_and_are_nobodys_change(repo):
    repo.git("rm", "--quiet", ".geness/.gitattributes")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "work")
    repo.start()
    repo.clear("setup")
    repo.fix()
    repo.git("add", "--all")
    repo.clear("check-commit")
    repo.complete()
    repo.commit()
    names = ("interview.md", "spec.md", "run.md", "verification.md")
    said = repo.git("check-attr", "linguist-generated", *(f"{repo.dir}/{name}" for name in names))
    assert [line.endswith("true") for line in said.splitlines()] == [True, False, True, True]
    audited = repo.clear("audit", "--base", "main")
    assert all(".gitattributes" not in notice["subject"] for notice in audited.json["notices"])
    assert audited.data["changed"] == ["src/app.txt"]
