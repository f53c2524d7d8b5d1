import shutil

import pytest
from harness import contract, criterion


def test_repeating_a_command_that_succeeded_changes_nothing(repo):
    def twice(*arguments):
        first, history = repo.clear(*arguments), repo.clear("log").data
        assert (repo.clear(*arguments).task, repo.clear("log").data) == (first.task, history)

    twice("brief", "start", "--quick", "Fix the app")
    twice("setup")
    twice("approve", repo.propose().code, "--scripted")
    for command in ("contract", "plan", "impl", "pause", "resume", "adopt", "acquire-lease"):
        twice(command)
    twice("block", "--category", "dependency", "--note", "The database is down.")
    twice("resume")
    repo.fix()
    twice("impl", "--finish", "S-1", "--note", "Fixed.")
    twice("verify")
    twice("done")


@pytest.mark.parametrize(
    "command", [["plan"], ["impl"], ["verify"], ["done"], ["reopen"], ["adopt"], ["run-check", "AC-1"]]
)
def test_nothing_later_works_before_approval(drafted, command):
    drafted.propose()
    held = drafted.geness(*command)
    assert (held.codes, held.state, held.next[0]["actor"]) == (["wrong_state"], "SPEC_READY", "user")


def test_a_workspace_has_one_active_task(running):
    assert running.geness("brief", "start", "Another").codes == ["task_active"]
    assert running.geness("setup", "--detach").codes == ["task_active"]
    assert running.at(running.path / "src").geness("setup", "--here").codes == ["task_active"]
    running.clear("pause")
    running.clear("brief", "start", "Another")
    assert running.geness("resume", "--task", "fix-the-app").codes == ["task_active"]
    assert [task["state"] for task in running.clear("status", "--all").data["tasks"]] == ["PAUSED", "INTERVIEWING"]


def test_a_task_completed_during_a_pause_is_not_blamed(running):
    running.clear("pause")
    running.start(contract(criterion(command="grep 20 billing/rates.txt"), allowed_scope=["billing"]), request="Rates")
    running.write("billing/rates.txt", "20\n")
    running.complete()
    assert running.follow(running.clear("status")).task["slug"] == "fix-the-app"
    running.fix()
    assert running.clear("check-scope").data["changed"] == ["src/app.txt"]
    running.write("billing/rates.txt", "30\n")
    assert running.geness("check-scope").subjects == ["billing/rates.txt"]


def test_cancelling_is_the_users_and_final(running):
    running.fix()
    asked = running.geness("cancel")
    assert (asked.state, "stay, unverified: src/app.txt" in asked.card) == ("RUNNING", True)
    assert running.reject(asked).state == "RUNNING"
    assert running.approve(running.geness("cancel")).state == "CANCELLED"
    for command in ("resume", "reopen", "pause", "impl", "done"):
        assert running.geness(command).codes == ["wrong_state"]
    assert running.read("src/app.txt") == "fixed\n"
    running.clear("brief", "start", "Fix the app")
    assert running.clear("status", "--task", "fix-the-app").state == "INTERVIEWING"


def test_reopening_goes_back_to_the_interview_and_the_user(running):
    assert running.clear("reopen").state == "REOPENED"
    assert running.geness("check-write", "src/app.txt").codes == ["wrong_state"]
    assert running.clear("resume").state == "INTERVIEWING"
    assert running.follow(running.approve(running.geness("contract"))).state == "RUNNING"


@pytest.mark.parametrize("lost", ["tasks/*/baseline-*", "tasks/*/evidence"])
def test_a_lost_record_fails_the_task_until_the_user_reopens_it(verified, lost):
    (path,) = verified.stored(lost)
    shutil.rmtree(path) if path.is_dir() else path.write_text("{}")
    held = verified.geness("done")
    assert (held.state, held.codes) == ("FAILED", ["record_lost"])
    asked = verified.follow(held)
    assert (asked.state, asked.data["request"]["kind"]) == ("FAILED", "reopen")
    assert verified.approve(asked).state == "REOPENED"
    verified.approve(verified.geness("contract"))
    verified.clear("impl")
    verified.complete()


def test_a_lost_task_folder_holds_and_is_written_again(verified):
    shutil.rmtree(verified.path / verified.dir)
    held = verified.geness("done")
    assert held.codes == ["document_missing"]
    assert not (verified.path / verified.dir).exists()
    assert len(verified.follow(held).data["written"]) == 5
    verified.clear("done")


def test_another_branch_is_a_notice(running):
    running.git("checkout", "--quiet", "-b", "side")
    assert running.clear("impl").notices == ["branch_changed"]


def test_a_worktree_shares_a_project_that_is_not_committed_yet(repo):
    repo.git("rm", "--quiet", "--cached", ".geness/project.json")
    repo.git("commit", "--quiet", "--message", "Not yet")
    repo.git("worktree", "add", "--quiet", "inner")
    inner = repo.at(repo.path / "inner")
    assert inner.geness("status").codes == ["not_a_project"]
    assert inner.clear("setup").data["project_id"] == repo.clear("setup").data["project_id"]


def test_gc_prunes_only_ended_tasks_past_retention(verified):
    ended = verified.clear("done").task["id"]
    verified.start(contract(criterion(regression=True)), request="Another")
    assert verified.clear("gc").data["pruned"] == []
    verified.configure("retention_days = 0")
    assert verified.clear("gc", "--dry-run").data["pruned"] == verified.clear("gc").data["pruned"] == [ended]
    shown = verified.clear("show", "AC-1", "--task", ended)
    assert (shown.data["evidence"]["verdict"], shown.data["output"]) == ("PASS", None)
    verified.complete()
