import signal
import time

import pytest
from harness import contract, criterion, is_running, wait_until


def test_one_session_writes_and_any_may_look(repo):
    repo.start(session="a")
    for command in (
        "impl",
        "verify",
        "done",
        "pause",
        "reopen",
        "contract",
        "resume",
        "write-checkpoint",
        "release-lease",
        "renew-lease",
    ):
        assert repo.geness(command, session="b").codes == ["lease_held"]
    assert repo.clear("status", session="b").data["holder"] == "a"
    assert repo.clear("release-lease", session="a").data == {"holder": None, "epoch": 1}
    assert repo.geness("renew-lease", session="a").codes == ["lease_missing"]
    assert repo.clear("acquire-lease", session="b").data == {"holder": "b", "epoch": 2}


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"])
def test_a_hosts_session_is_the_caller(repo, variable):
    repo.clear("brief", "start", "Fix it", session="mine", env={variable: "host-session"})
    assert repo.clear("status").data["holder"] == "host-session"


def test_takeover_within_the_grace_is_the_users(repo):
    repo.start(session="a")
    asked = repo.geness("resume", "--takeover", session="b")
    assert asked.codes == ["lease_held", "approval_required"]
    repo.approve(asked)
    assert repo.clear("renew-lease", session="b").data == {"holder": "b", "epoch": 2}
    assert repo.geness("impl", session="a").codes == ["lease_held"]


def test_an_answer_from_the_terminal_leaves_the_task_with_its_session(repo):
    repo.clear("brief", "start", "--quick", "Fix the app", session="a")
    assert repo.approve(repo.propose(session="a")).next == [{"actor": "agent", "run": "geness impl"}]


def test_a_lapsed_lease_is_still_taken_only_explicitly(repo):
    repo.start(session="a")
    repo.configure("lease_grace_seconds = 0")
    held = repo.geness("impl", session="b")
    assert held.codes == ["lease_held"]
    assert repo.follow(held, session="b").data["holder"] == "b"


def heed_interrupts():
    """A suite that runs in the background inherits a SIGINT that is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def checking(repo):
    """Session a is in the middle of a check that passes once the file `go` exists."""
    command = f"echo $$ > {repo.base}/pid; until test -e {repo.base}/go; do sleep 0.05; done"
    repo.start(contract(criterion(command=command, preflight=False, regression=True)), session="a")
    processes = []

    def begin():
        processes.append(repo.launch("verify", session="a", preexec_fn=heed_interrupts))
        wait_until(lambda: (repo.base / "pid").exists() and (repo.base / "pid").read_text())
        return processes[-1]

    yield begin
    for process in processes:
        process.kill()
        process.communicate()


def test_a_result_that_the_old_holder_brings_back_late_is_refused(repo, checking):
    verifying = checking()
    repo.approve(repo.geness("resume", "--takeover", session="b"))
    (repo.base / "go").touch()
    assert repo.finish(verifying).codes == ["lease_held"]
    assert repo.geness("done", session="b").codes == ["evidence_missing"]


def test_a_running_check_renews_the_lease_and_reading_does_not_wait(repo, checking):
    repo.configure("lease_grace_seconds = 3")
    checking()
    time.sleep(3.5)
    assert repo.clear("status").state == "VERIFYING"
    assert "approval_required" in repo.geness("resume", "--takeover", session="b").codes


def test_commands_of_one_session_take_turns(repo, checking):
    verifying = checking()
    completing = repo.launch("done", session="a")
    assert b"Waiting" in completing.stderr.readline()
    (repo.base / "go").touch()
    assert (repo.finish(verifying).decision, repo.finish(completing).state) == ("CLEAR", "COMPLETED")


def test_cancelling_ends_a_running_check(repo, checking):
    repo.configure("lease_grace_seconds = 1")
    verifying = checking()
    repo.approve(repo.geness("cancel"))
    assert repo.finish(verifying).state == "CANCELLED"
    assert not is_running((repo.base / "pid").read_text().strip())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_check_leaves_no_process_and_no_verdict(repo, checking, number):
    verifying = checking()
    verifying.send_signal(number)
    assert number == signal.SIGKILL or repo.finish(verifying).codes == ["interrupted"]
    wait_until(lambda: not is_running((repo.base / "pid").read_text().strip()))
    assert repo.geness("done", session="a").codes == ["evidence_missing"]


def test_racing_sessions_leave_one_holder_and_one_task(repo):
    racing = [repo.launch("brief", "start", f"Task {number}", session=f"s{number}") for number in range(6)]
    assert sorted(repo.finish(process).codes for process in racing) == [[], *[["task_active"]] * 5]
    repo.clear("release-lease", session=repo.clear("status").data["holder"])
    racing = [repo.launch("acquire-lease", session=f"s{number}") for number in range(6)]
    assert sorted(repo.finish(process).codes for process in racing) == [[], *[["lease_held"]] * 5]


def test_checkpoints(running):
    revision = running.clear("read-checkpoint").data["revision"]
    arguments = ("write-checkpoint", "--note", "Half way", "--expect-revision", revision, "--operation-id", "op")
    first = running.clear(*arguments).data
    assert (first["revision"], first["note"]) == (revision + 1, "Half way")
    running.clear("write-checkpoint")
    assert running.clear(*arguments).data == first
    assert running.geness("write-checkpoint", "--expect-revision", revision).codes == ["stale_revision"]
    latest = running.clear("read-checkpoint").data
    assert (latest["revision"], latest["note"]) == (revision + 2, "Half way")
