"""`check-commit`, behind real `git commit` calls."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import CHECKOUT, FILES, Repo, contract, snapshot_of

LINES = "".join(f"{number}\n" for number in range(30))
HOOK = ".git/hooks/pre-commit"


def try_git(repo, *arguments):
    ran = subprocess.run(["git", *arguments], cwd=repo.path, env=repo.environment, capture_output=True, text=True)
    return ran.returncode, ran.stdout + ran.stderr


def stopped(repo, *arguments):
    """What the user is told."""
    before = repo.git("rev-parse", "HEAD")
    status, said = try_git(repo, "commit", "--message", "Try", *arguments)
    assert (status, repo.git("rev-parse", "HEAD")) == (1, before), said
    assert "HOLD" in said
    return said


def passes(repo, *arguments):
    repo.git("commit", "--message", "Work", *arguments)


def stage(repo, path, content):
    repo.write(path, content)
    repo.git("add", "--force", path)


def script(repo, path, content):
    repo.write(path, content)
    (repo.path / path).chmod(0o755)


@pytest.fixture
def hooked(repo):
    repo.clear("setup", "--pre-commit")
    return repo


@pytest.fixture
def guarded(hooked):
    hooked.start()
    return hooked


def test_work_in_scope_passes_quietly_and_a_stray_is_stopped(guarded):
    guarded.fix()
    guarded.git("add", "--all")
    assert try_git(guarded, "commit", "--quiet", "--message", "Fix") == (0, "")
    stage(guarded, "billing/한 글.txt", "0\n")
    assert "`billing/한 글.txt` is outside the scope" in stopped(guarded)
    held = guarded.geness("check-commit")
    assert (held.codes, held.state, held.data["violations"]) == (["out_of_scope"], "RUNNING", ["billing/한 글.txt"])
    guarded.clear("pause")
    passes(guarded)


def test_only_what_is_staged_counts(guarded):
    stage(guarded, "billing/rates.txt", "0\n")
    guarded.write("billing/rates.txt", FILES["billing/rates.txt"])
    stopped(guarded)
    guarded.fix()
    passes(guarded, "src/app.txt")
    guarded.git("reset")
    guarded.write("billing/rates.txt", "0\n")
    guarded.write("later.txt", "x")
    guarded.git("add", "--intent-to-add", "later.txt")
    stopped(guarded, "--all")
    stopped(guarded, "billing/rates.txt")
    stage(guarded, "src/new.txt", "x")
    passes(guarded)


def test_renames_deletions_and_modes(guarded):
    for change in ("mv billing/rates.txt src/", "mv src/app.txt billing/", "rm README.md", "add --chmod=+x README.md"):
        guarded.git(*change.split())
        stopped(guarded)
        guarded.git("reset", "--hard")
    guarded.git("mv", "src/app.txt", "src/main.txt")
    passes(guarded)


def test_amending_can_take_a_stray_out_but_not_put_one_in(guarded):
    guarded.fix()
    passes(guarded, "--all")
    stage(guarded, "README.md", "Stray\n")
    stopped(guarded, "--amend")
    passes(guarded, "--amend", "--no-verify")
    stage(guarded, "README.md", FILES["README.md"])
    passes(guarded, "--amend")


def test_before_approval_only_documents_and_older_changes_pass(tmp_path):
    repo = Repo.create(tmp_path, commit=False)
    repo.clear("setup", "--pre-commit")
    repo.clear("brief", "start", "Fix the app")
    repo.commit("The first commit")
    repo.fix()
    assert "wrong_state" in stopped(repo, "--all")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_older_changes_pass_whole_or_in_part(hooked, ending):
    hooked.git("config", "core.autocrlf", "input")
    hooked.write("notes.txt", LINES.replace("\n", ending))
    hooked.commit()
    first = f"top\n{LINES}".replace("\n", ending)
    hooked.write("notes.txt", f"{first}end{ending}")
    (hooked.path / "README.md").unlink()
    hooked.git("rm", "--cached", "billing/rates.txt")
    hooked.start()
    stage(hooked, "notes.txt", first.replace("15", "mine"))
    stopped(hooked)
    stage(hooked, "notes.txt", first)
    passes(hooked)
    hooked.write("notes.txt", f"{first}end{ending}")
    passes(hooked, "--all")


def test_adopted_and_set_aside_paths_pass(guarded):
    stage(guarded, "README.md", "Mine\n")
    guarded.approve(guarded.geness("adopt"))
    guarded.approve(guarded.geness("adopt", "billing"))
    stage(guarded, "billing/rates.txt", "0\n")
    guarded.write("README.md", "More\n")
    passes(guarded)
    stopped(guarded, "--all")


def test_ignored_and_reserved_files(hooked):
    hooked.write(".gitignore", ".env\n")
    hooked.write(".env", "A=1\n")
    hooked.start(contract(generated=["out"]))
    hooked.write("out/report.txt", "x")
    hooked.commit()
    hooked.git("add", "--force", ".env")
    stage(hooked, ".geness/project.json", hooked.read(".geness/project.json") + "\n")
    assert hooked.geness("check-commit").subjects == [".env", ".geness/project.json"]


def test_a_changed_contract_is_stopped_staged_or_not(guarded):
    approved = guarded.read(guarded.spec)
    stage(guarded, "src/app.txt", "fixed\n")
    guarded.edit(guarded.spec, '"src"', '"."')
    assert "contract_changed" in stopped(guarded)
    guarded.git("add", "--all")
    guarded.write(guarded.spec, f"A note.\n\n{approved}")
    assert "As it is staged" in stopped(guarded)
    guarded.commit()
    guarded.git("rm", "--cached", guarded.spec)
    assert "document_missing" in stopped(guarded)


def test_a_merge_brings_upstreams_work_but_not_a_stray(tmp_path):
    origin = Repo.create(tmp_path, name="origin")
    origin.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = origin.at(tmp_path / "clone")
    clone.clear("setup", "--pre-commit")
    clone.start()
    for repo, path in ((origin, "billing/rates.txt"), (origin, "src/app.txt"), (clone, "src/app.txt")):
        repo.write(path, f"{repo.path.name}\n")
        repo.commit()
    assert "CONFLICT" in try_git(clone, "pull", "--no-rebase")[1]
    assert clone.clear("check-commit").data["staged"] == ["billing/rates.txt"]
    stage(clone, "src/app.txt", "fixed\n")
    stage(clone, "billing/rates.txt", "slipped in\n")
    stopped(clone)
    stage(clone, "billing/rates.txt", "origin\n")
    passes(clone)
    clone.clear("check-scope")

    clone.git("switch", "--create", "side")
    stage(clone, "README.md", "Stray\n")
    passes(clone, "--no-verify")
    clone.git("switch", "main")
    clone.git("merge", "--no-ff", "--no-commit", "side")
    assert "README.md" in stopped(clone)


def test_a_submodules_commit_is_judged_by_its_files(tmp_path):
    library = Repo.create(tmp_path, {"a/one.txt": "1\n", "two.txt": "2\n"}, name="library", setup=False)
    repo = Repo.create(tmp_path)
    repo.git("submodule", "add", library.path, "lib")
    repo.commit()
    repo.clear("setup", "--pre-commit")
    repo.start(contract(allowed_scope=["lib/a"]))
    inner = repo.at(repo.path / "lib")
    inner.write("a/one.txt", "changed\n")
    inner.commit()
    passes(repo, "--all")
    inner.write("two.txt", "changed\n")
    inner.commit()
    assert "`lib/two.txt`" in stopped(repo, "--all")


def test_each_worktree_answers_for_its_own_task(hooked):
    hooked.git("worktree", "add", hooked.base / "linked")
    linked = hooked.at(hooked.base / "linked")
    linked.start()
    for repo in (hooked, linked):
        repo.write("README.md", "Changed\n")
    passes(hooked, "--all")
    stopped(linked, "--all")
    linked.fix()
    passes(linked, "src")


def test_projects_inside_a_monorepo(tmp_path):
    files = {f"packages/{name}/{path}": text for name in ("api", "web") for path, text in FILES.items()}
    top = Repo.create(tmp_path, files, setup=False)
    assert top.clear("check-commit").task is None
    api = top.at(top.path / "packages/api")
    api.clear("setup", "--here", "--pre-commit")
    api.start()
    api.fix()
    top.write("packages/web/README.md", "Another team's\n")
    top.commit()
    api.write("README.md", "Stray\n")
    assert "geness adopt -C packages/api" in stopped(api, "--all")
    top.git("add", "--all")
    assert (top.geness("check-commit").subjects, api.geness("check-commit").subjects) == (
        ["packages/api/README.md"],
        ["README.md"],
    )


def test_a_lost_baseline_is_named(guarded):
    guarded.stored("**/baseline-*")[0].unlink()
    stage(guarded, "README.md", "Stray\n")
    assert "record_lost" in stopped(guarded)


@pytest.mark.parametrize("kind", ["none", "shell", "python", "link", "disabled"])
def test_the_users_hook_is_kept_and_comes_back(running, kind):
    shell = '#!/usr/bin/env bash\nset -eu\necho "mine ran as ${0##*/}"\nexit 0\n'
    if kind == "link":
        script(running, ".git/mine", shell)
        (running.path / HOOK).symlink_to("../mine")
    elif kind == "disabled":
        running.write(HOOK, shell)
    elif kind != "none":
        script(running, HOOK, shell if kind == "shell" else f"#!{sys.executable}\nprint('mine ran')\n")
    before = snapshot_of(running.path / ".git/hooks")
    running.clear("setup", "--pre-commit")
    assert running.clear("setup", "--pre-commit").notices == ["unchanged"]
    running.fix()
    status, said = try_git(running, "commit", "--all", "--message", "Fix")
    assert (status, "mine ran" in said) == (0, kind not in ("none", "disabled"))
    assert kind != "shell" or "mine ran as pre-commit\n" in said
    stage(running, "README.md", "Stray\n")
    stopped(running)
    running.clear("setup", "--uninstall", *(["--pre-commit"] if kind != "none" else []))
    assert snapshot_of(running.path / ".git/hooks") == before
    assert (running.path / HOOK).is_symlink() == (kind == "link")
    passes(running)


def test_the_users_hook_can_still_refuse(repo):
    script(repo, HOOK, f"#!{sys.executable}\nraise SystemExit('lint failed')\n")
    repo.clear("setup", "--pre-commit")
    assert try_git(repo, "commit", "--allow-empty", "--message", "Try") == (1, "lint failed\n")


def test_hooks_path_and_a_path_without_geness(repo):
    bare_path = repo.environment | {"PATH": os.path.dirname(shutil.which("git"))}
    repo.clear("setup", "--pre-commit")
    repo.git("config", "core.hooksPath", ".githooks")
    repo.clear("setup", "--pre-commit", "-C", "src")
    assert os.path.dirname(sys.executable) not in repo.read(".githooks/pre-commit")
    repo.start()
    stage(repo, "README.md", "Stray\n")
    stopped(repo)
    repo.environment = bare_path
    assert "was not checked" in try_git(repo, "commit", "--message", "A colleague without Geness")[1]
    repo.git("config", "--unset", "core.hooksPath")
    stage(repo, "README.md", "Another\n")
    stopped(repo)
    repo.git("config", "core.hooksPath", "/dev/null")
    assert "git runs no hooks" in repo.geness("setup", "--pre-commit").message


@pytest.mark.network
def test_the_pre_commit_framework(tmp_path):
    source = Repo.create(tmp_path, {}, name="source", commit=False, setup=False)
    for name in ("geness", "hooks", "skills", ".agents", ".claude-plugin", ".codex-plugin"):
        shutil.copytree(CHECKOUT / name, source.path / name)
    for name in ("pyproject.toml", "README.md", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source.path)
    source.commit()
    settings = f"repos:\n- repo: {source.path}\n  rev: {source.git('rev-parse', 'HEAD')}\n  hooks:\n  - id: geness\n"
    repo = Repo.create(tmp_path, {**FILES, ".pre-commit-config.yaml": settings})
    repo.clear("setup", "--pre-commit")
    # Only the installation needs this machine's settings for pip.
    store = {"PRE_COMMIT_HOME": str(tmp_path / "store")}
    installing = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | store
    installing |= {"GIT_CONFIG_GLOBAL": os.devnull, "VIRTUALENV_OVERRIDE_APP_DATA": str(tmp_path / "virtualenv")}
    install = [sys.executable, "-m", "pre_commit", "install", "--install-hooks"]
    subprocess.run(install, cwd=repo.path, env=installing, check=True)
    repo.environment |= store
    assert "pre-commit.legacy" in repo.clear("setup", "--pre-commit", "--uninstall").data["changes"][0]

    repo.start()
    repo.fix()
    repo.commit()
    repo.git("rm", "README.md")
    assert "geness check-commit...." in stopped(repo)
    repo.git("reset", "--hard")
    repo.write("billing/rates.txt", "0\n")
    assert "billing/rates.txt" in stopped(repo, "--all")

    # The framework stashes the newly approved spec.md, which puts the earlier one on disk while the guard runs.
    repo.approve(repo.propose(contract(allowed_scope=["src", "billing"])))
    repo.git("add", "billing")
    status, said = try_git(repo, "commit", "--message", "Rates")
    assert (status, "Stashing unstaged" in said) == (0, True), said
