"""What git's manual allows, and a plain repository never shows."""

import subprocess

import pytest
from harness import Repo, contract

SETTINGS = {
    "color.ui": "always",
    "core.quotePath": "true",
    "core.abbrev": "4",
    "core.pager": "false",
    "core.untrackedCache": "true",
    "core.splitIndex": "true",
    "diff.noprefix": "true",
    "diff.renames": "copies",
    "diff.external": "false",
    "format.pretty": "oneline",
    "log.decorate": "full",
    "log.showSignature": "true",
    "status.branch": "true",
    "status.short": "true",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}


def finishes(repo):
    repo.start()
    repo.fix()
    repo.write("stray \N{HANGUL SYLLABLE HAN}.txt", "x")
    assert repo.geness("verify").subjects == ["stray \N{HANGUL SYLLABLE HAN}.txt"]
    (repo.path / "stray \N{HANGUL SYLLABLE HAN}.txt").unlink()
    repo.commit("Fix")
    repo.clear("verify")
    assert repo.clear("done").data["changed"] == ["src/app.txt"]
    repo.commit("Record")
    assert "src/app.txt" in repo.clear("audit", "--base", "HEAD~2").data["changed"]


def test_settings_that_change_what_git_prints(repo):
    for key, value in SETTINGS.items():
        repo.git("config", key, value)
    finishes(repo)


def test_a_repository_with_sha256_objects(tmp_path):
    repo = Repo(tmp_path / "repo", tmp_path)
    repo.path.mkdir()
    repo.git("init", "--quiet", "--initial-branch=main", "--object-format=sha256")
    repo = Repo.create(tmp_path)
    assert len(repo.git("rev-parse", "HEAD").strip()) == 64
    finishes(repo)


@pytest.mark.parametrize("name", ["main", "HEAD"])
def test_a_tag_with_the_name_of_the_branch(repo, name):
    repo.start()
    repo.git("update-ref", f"refs/tags/{name}", "HEAD")
    assert "branch_changed" not in repo.clear("status").notices


def test_a_file_named_head(tmp_path):
    repo = Repo.create(tmp_path, {"HEAD": "x"}, commit=False)
    repo.clear("brief", "start", "--quick", "Fix the app")
    repo.commit()
    assert "branch_changed" not in repo.clear("status").notices


@pytest.mark.parametrize("operation", ["cherry-pick", "revert", "git am"])
def test_preflight_names_the_operation_under_way(repo, operation):
    repo.write("README.md", "one\n")
    repo.commit()
    repo.write("README.md", "two\n")
    repo.commit()
    patch = repo.scratch("old.patch", repo.git("format-patch", "--stdout", "-1", "HEAD~1"))
    words = ["git", "am", str(patch)] if operation == "git am" else ["git", operation, "HEAD~1"]
    assert subprocess.run(words, cwd=repo.path, env=repo.environment, capture_output=True).returncode
    repo.clear("brief", "start", "--quick", "Fix the app")
    repo.approve(repo.propose(contract()))
    held = repo.geness("impl")
    assert (held.codes, held.subjects) == (["git_busy"], [operation])


def test_a_line_break_in_the_path_of_the_repository(tmp_path):
    refused = Repo.create(tmp_path, name="two\nlines", setup=False).geness("setup")
    assert refused.codes == ["git_failed"]
    assert "line break" in refused.message
