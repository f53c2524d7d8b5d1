"""Pulled commits move the baseline. Commits made here never do."""

import pytest
from harness import FILES, Repo

LINES = "".join(f"line {number}\n" for number in range(12))


@pytest.fixture
def upstream(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, "notes.txt": LINES}, name="upstream")
    repo.git("config", "receive.denyCurrentBranch", "updateInstead")
    return repo


@pytest.fixture
def clone(upstream):
    upstream.git("clone", "--quiet", upstream.path, upstream.base / "clone")
    return upstream.at(upstream.base / "clone")


def changed(repo):
    return repo.geness("check-scope").data["changed"]


def colleague_commits(upstream):
    upstream.write("billing/rates.txt", "20\n")
    upstream.write("tools/run", "#!/bin/sh\n")
    (upstream.path / "tools/run").chmod(0o755)
    (upstream.path / "tools/link").symlink_to("run")
    upstream.write(".gitignore", "*.log\n")
    upstream.write(".geness/tasks/theirs--00000000/spec.md", "x")
    (upstream.path / "README.md").unlink()
    upstream.commit()


@pytest.mark.parametrize("how", [["--rebase"], ["--no-rebase", "--no-edit"]])
def test_a_pull_over_local_commits(upstream, clone, how):
    clone.start()
    clone.fix()
    clone.write("stray.txt", "x")
    clone.commit()
    colleague_commits(upstream)
    clone.git("pull", "--quiet", *how)
    clone.write("debug.log", "ignored by the pulled rule")
    assert changed(clone) == ["src/app.txt", "stray.txt"]


def test_fetch_and_merge_and_a_second_pull_by_path(upstream, clone):
    clone.start()
    colleague_commits(upstream)
    clone.git("fetch", "--quiet")
    clone.git("merge", "--quiet", "origin/main")
    upstream.write("billing/rates.txt", "30\n")
    upstream.commit()
    clone.git("pull", "--quiet", upstream.path, "main")
    assert changed(clone) == []


@pytest.mark.parametrize("content", ["10\n", "edited\n"])
def test_undoing_or_editing_what_was_pulled_is_the_tasks_change(upstream, clone, content):
    clone.start()
    colleague_commits(upstream)
    clone.git("pull", "--quiet")
    clone.write("billing/rates.txt", content)
    (clone.path / "tools/run").unlink()
    assert changed(clone) == ["billing/rates.txt", "tools/run"]


def test_pushing_a_stray_and_pulling_it_back_does_not_disown_it(upstream, clone):
    clone.start()
    clone.edit("notes.txt", "line 0", "stray")
    clone.commit()
    clone.git("push", "--quiet")
    assert changed(clone) == ["notes.txt"]
    upstream.edit("notes.txt", "line 11", "theirs")
    upstream.write("billing/rates.txt", "20\n")
    upstream.commit()
    clone.git("pull", "--quiet")
    assert changed(clone) == ["notes.txt"]


def test_pulling_from_a_local_branch_is_not_upstream(clone):
    clone.start()
    clone.git("checkout", "--quiet", "-b", "side")
    clone.write("stray.txt", "x")
    clone.git("add", "stray.txt")
    clone.git("commit", "--quiet", "--message", "fast-forward")
    clone.git("update-ref", "refs/remotes/origin/side", "HEAD")
    clone.git("checkout", "--quiet", "main")
    clone.git("pull", "--quiet", ".", "side")
    assert changed(clone) == ["stray.txt"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_pull_into_a_file_that_the_user_had_changed_before(upstream, clone, is_committed):
    clone.edit("notes.txt", "line 0", "mine")
    if is_committed:
        clone.commit()
    clone.start()
    upstream.edit("notes.txt", "line 11", "theirs")
    upstream.commit()
    clone.git("pull", "--quiet", "--rebase", "--autostash")
    assert changed(clone) == []
    clone.edit("notes.txt", "line 5", "stray")
    assert changed(clone) == ["notes.txt"]


def test_line_ending_conversion(upstream, clone):
    clone.git("config", "core.autocrlf", "true")
    clone.start()
    colleague_commits(upstream)
    clone.git("pull", "--quiet")
    assert (clone.read("billing/rates.txt"), changed(clone)) == ("20\r\n", [])


def test_a_pull_in_a_monorepo(upstream, clone):
    inner = clone.at(clone.path / "billing")
    inner.clear("setup", "--here")
    inner.start()
    colleague_commits(upstream)
    clone.git("pull", "--quiet")
    assert changed(inner) == []


def test_a_submodule_that_is_filled_in_and_then_updated(upstream, clone):
    library = Repo.create(upstream.base, {"lib.txt": "1\n", ".gitignore": "*.o\n"}, name="library", setup=False)
    upstream.git("submodule", "--quiet", "add", library.path, "library")
    upstream.commit()
    clone.git("pull", "--quiet")
    clone.start()
    clone.git("submodule", "--quiet", "update", "--init")
    assert changed(clone) == []
    library.write("lib.txt", "2\n")
    library.commit()
    upstream.git("submodule", "--quiet", "update", "--remote")
    upstream.commit()
    clone.git("pull", "--quiet")
    assert changed(clone) == []
    clone.git("submodule", "--quiet", "update")
    assert (clone.read("library/lib.txt"), changed(clone)) == ("2\n", [])
    clone.write("library/lib.txt", "3\n")
    assert changed(clone) == ["library/lib.txt"]
