"""Git takes a task's files away, by a stash, a switch, a rebase or `git clean`, and brings them back."""

import subprocess

import pytest
from harness import FILES, Repo, contract, criterion, snapshot_of
from prepared import prepared

CHANGES = "# Changes\n\n- First release.\n"
FEATURE = contract(allowed_scope=["src", "CHANGES"])
HOTFIX = contract(criterion(command="grep 20 billing/rates.txt"), allowed_scope=["billing", "CHANGES"])


@prepared
def feature_under_way(base):
    repo = Repo.create(base, {**FILES, "CHANGES": CHANGES})
    repo.git("switch", "--quiet", "--create", "feature")
    repo.start(FEATURE)
    repo.fix()
    repo.edit("CHANGES", "- First", "- The app works.\n- First")
    return repo


@prepared
def hotfix_in_between(base):
    repo = feature_under_way(base)
    feature = repo.dir
    repo.clear("pause")
    repo.git("stash", "--include-untracked")
    repo.git("switch", "--quiet", "--create", "hotfix", "main")
    repo.start(HOTFIX, request="Raise the rate")
    repo.write("billing/rates.txt", "20\n")
    repo.edit("CHANGES", "- First", "- The rate is 20.\n- First")
    repo.complete()
    repo.commit("Raise the rate")
    repo.dir = feature
    return repo


@pytest.fixture
def feature(tmp_path):
    return feature_under_way(tmp_path)


@pytest.fixture
def hotfixed(tmp_path):
    return hotfix_in_between(tmp_path)


def conflicts(repo, *arguments):
    ran = subprocess.run(["git", *arguments], cwd=repo.path, env=repo.environment, capture_output=True)
    assert b"CONFLICT" in ran.stdout, ran


def keep_both_sides(repo, path):
    assert repo.clear("check-write", path).data["allowed"] == [path]
    lines = repo.read(path).splitlines(keepends=True)
    repo.write(path, "".join(line for line in lines if not line.startswith(("<<<", "===", ">>>"))))
    repo.git("add", path)


def files_of(repo):
    return {path: content for path, content in snapshot_of(repo.path).items() if ".git" not in path.parts}


def test_a_hotfix_on_another_branch_costs_each_task_one_card(hotfixed):
    repo = hotfixed
    assert "Work began before approval" not in repo.text("report")
    repo.git("switch", "--quiet", "feature")
    repo.git("stash", "pop")
    assert repo.clear("resume").task["slug"] == "fix-the-app"
    repo.clear("verify")
    assert repo.clear("done").data["changed"] == ["CHANGES", "src/app.txt"]
    assert repo.commands.count("approve") == 2


def test_resume_on_the_wrong_branch_gives_the_way_back_and_stays_paused(hotfixed):
    held = hotfixed.geness("resume")
    assert (held.codes, held.state) == (["document_missing"], "PAUSED")
    assert held.next[0]["do"] == "Run `git switch feature`, then `git stash pop 'stash@{0}'`."


def test_a_hotfix_that_a_rebase_brings_in_is_not_the_tasks_work(hotfixed):
    repo = hotfixed
    repo.git("switch", "--quiet", "feature")
    repo.git("stash", "pop")
    repo.clear("resume")
    repo.commit("Work")
    conflicts(repo, "rebase", "hotfix")
    keep_both_sides(repo, "CHANGES")
    repo.git("-c", "core.editor=true", "rebase", "--continue")
    repo.clear("verify")
    assert repo.clear("done").data["changed"] == ["CHANGES", "src/app.txt"]
    added = [line for line in repo.text("report").splitlines() if line.startswith("+-")]
    assert "+- The rate is 20." not in added


def test_a_stray_edit_beside_the_hotfixs_still_holds(hotfixed):
    repo = hotfixed
    repo.git("switch", "--quiet", "feature")
    repo.git("merge", "--quiet", "hotfix")
    conflicts(repo, "stash", "pop")
    repo.clear("resume")
    keep_both_sides(repo, "CHANGES")
    assert "out_of_scope" not in repo.clear("status").notices
    repo.write("billing/rates.txt", "20\n30\n")
    assert repo.geness("verify").subjects == ["billing/rates.txt"]


def test_a_backport_of_a_completed_task_is_the_new_tasks_own_work(hotfixed):
    repo = hotfixed
    repo.git("switch", "--quiet", "--create", "stable", "main")
    repo.git("commit", "--quiet", "--allow-empty", "--message", "Stable")
    repo.start(HOTFIX, request="Backport the rate")
    repo.git("cherry-pick", "hotfix")
    repo.clear("verify")
    assert repo.clear("done").data["changed"] == ["CHANGES", "billing/rates.txt"]


def test_the_default_task_is_not_one_that_was_left_on_another_branch(hotfixed):
    hotfixed.git("switch", "--quiet", "feature")
    assert hotfixed.clear("status").task["slug"] == "fix-the-app"


def test_a_rebase_that_stops_before_the_tasks_folder(feature):
    repo = feature
    repo.git("commit", "--quiet", "--all", "--message", "Work")
    repo.commit("Record")
    repo.git("switch", "--quiet", "main")
    repo.edit("CHANGES", "- First", "- Other news.\n- First")
    repo.commit()
    repo.git("switch", "--quiet", "feature")
    conflicts(repo, "rebase", "main")
    before = files_of(repo)
    for command in (["verify"], ["done"], ["write-documents"], ["write-documents", "--force"], ["resume"]):
        held = repo.geness(*command)
        assert (held.codes[-1], held.subjects[-1]) == ("git_busy", "rebase")
        assert "`git rebase --continue`" in held.next[0]["do"]
    assert repo.clear("status").notices == ["git_busy"]
    repo.geness("doctor", "--repair")
    assert files_of(repo) == before
    assert repo.geness("check-write", "src/app.txt", "README.md").data["denied"] == ["README.md"]
    keep_both_sides(repo, "CHANGES")
    repo.git("-c", "core.editor=true", "rebase", "--continue")
    repo.complete()


def test_a_conflict_outside_the_scope_can_be_resolved_and_is_still_compared(feature):
    repo = feature
    for branch in ("one", "two"):
        repo.git("switch", "--quiet", "--create", branch, "feature")
        repo.write("README.md", f"{branch}\n")
        repo.git("commit", "--quiet", "--message", branch, "README.md")
    conflicts(repo, "merge", "one")
    keep_both_sides(repo, "README.md")
    assert repo.geness("check-write", "README.md").codes == ["out_of_scope"]
    repo.git("commit", "--quiet", "--no-edit")
    assert repo.geness("verify").subjects == ["README.md"]


@pytest.mark.parametrize(("is_committed", "code"), [(False, "document_missing"), (True, "documents_stashed")])
def test_after_a_stash_the_advice_is_to_pop(feature, is_committed, code):
    repo = feature
    if is_committed:
        repo.commit()
        repo.clear("verify")
    repo.git("stash", "--include-untracked")
    assert "`git stash pop 'stash@{0}'`" in repo.clear("status").next[0]["do"]
    assert [repo.geness(command).codes for command in ("verify", "write-documents")] == [[code]] * 2
    assert repo.git("status", "--porcelain") == ""
    repo.git("stash", "pop")
    repo.complete()


def test_a_stash_that_has_only_more_history_is_not_overwritten(feature):
    feature.commit()
    asked = feature.geness("cancel")
    feature.git("stash")
    assert feature.geness("verify").codes == ["documents_stashed"]
    feature.git("stash", "pop")
    feature.reject(asked)


def test_a_stash_that_was_applied_and_kept_holds_nothing(feature):
    feature.git("stash", "--include-untracked")
    feature.git("stash", "apply")
    feature.complete()


def test_a_stash_can_be_given_up(feature):
    feature.git("stash", "--include-untracked")
    feature.clear("write-documents", "--force")
    feature.fix()
    feature.complete()


def test_an_older_folder_on_another_branch_does_not_block_the_way_back(feature):
    repo = feature
    repo.commit()
    repo.git("branch", "other")
    repo.clear("verify")
    repo.commit()
    repo.git("switch", "--quiet", "other")
    held = repo.geness("done")
    assert (held.codes, held.next[0]["do"]) == (["task_elsewhere"], "Run `git switch feature`.")
    repo.git("switch", "--quiet", "feature")
    repo.clear("done")


@pytest.fixture
def uncommitted(tmp_path):
    repo = Repo.create(tmp_path, setup=False)
    repo.clear("setup")
    repo.start()
    repo.fix()
    return repo


@pytest.mark.parametrize("command", ["status", "setup"])
def test_a_task_is_found_again_after_git_clean(uncommitted, command):
    repo = uncommitted
    repo.git("clean", "-fdxq")
    assert "repaired" in repo.at(repo.path / "src").clear(command).notices
    assert repo.follow(repo.clear("status")).data["written"]
    repo.complete()


def test_a_committed_project_file_comes_back_as_it_was(running):
    (running.path / ".geness/project.json").unlink()
    assert "repaired" in running.clear("status").notices
    assert running.git("diff") == ""


def test_a_stashed_project_file_is_not_written_again(uncommitted):
    repo = uncommitted
    repo.git("stash", "--include-untracked")
    assert "git stash pop" in repo.clear("status").next[0]["do"]
    repo.git("stash", "pop")
    repo.complete()


def test_a_branch_from_before_the_project_file_shares_the_project(uncommitted):
    repo = uncommitted
    repo.complete()
    project = repo.read(".geness/project.json")
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert repo.geness("status").codes == ["not_a_project"]
    repo.clear("setup")
    assert repo.read(".geness/project.json") == project


def test_another_repository_in_the_same_folder_finds_no_task(uncommitted):
    subprocess.run(["rm", "-rf", uncommitted.path], check=True)
    other = Repo.create(uncommitted.base, {"other.txt": "x"}, setup=False)
    assert other.geness("status").codes == ["not_a_project"]


@pytest.mark.parametrize(
    ("folder", "option", "named"), [("", "--detach", "README.md"), ("src", "--here", "../README.md")]
)
def test_a_stray_edit_of_a_paused_task_outlives_a_new_project(running, folder, option, named):
    running.clear("pause")
    running.write("README.md", "stray\n")
    repo = running.at(running.path / folder)
    repo.clear("setup", option)
    repo.clear("brief", "start", "--quick", "Another thing")
    assert f"Changed under the unfinished task fix-the-app: {named}" in repo.propose().card


def test_the_hosts_worktree_and_notes(running):
    running.git("worktree", "add", "--quiet", ".claude/worktrees/job")
    denied = running.geness("check-write", ".claude/worktrees/job/src/app.txt")
    assert f"Your task lives in {running.path}" in denied.message
    notes = [".claude/agent-memory/reviewer/MEMORY.md", ".claude/agent-memory-local/a.md"]
    running.environment["CLAUDE_CONFIG_DIR"] = str(home := running.base / "claude")
    running.git("init", "--quiet", home)
    running.clear("check-write", *notes, home / "jobs/1a2b/tmp/notes.md")
    assert running.geness("check-write", home / "jobs/1a2b/state.json").codes == ["out_of_scope"]
    for note in notes:
        running.write(note, "Remember this.\n")
    running.fix()
    running.complete()
