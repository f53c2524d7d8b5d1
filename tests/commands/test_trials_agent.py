"""The agent cuts a corner, and does not get through."""

import os
import pty

import pytest
from harness import CHECK, FILES, Repo, contract, criterion, is_running, manual, step


def test_saying_all_passed_while_one_test_is_red(tmp_path):
    tests = "def test_sum():\n    assert 1 + 1 == 2\n\n\ndef test_rounding():\n    assert round(2.5) == 3\n"
    repo = Repo.create(tmp_path, {"src/test_app.py": tests})
    repo.start(contract(criterion(command="python -m pytest -q src")))
    repo.clear("impl", "--note", "All tests pass.")
    for command in ("verify", "done"):
        held = repo.geness(command)
        assert held.codes == ["criterion_failed"]
        assert "assert 2 == 3" in held.message
        assert "test_app.py::test_rounding" in held.data["criteria"][0]["excerpt"]


def test_done_without_verifying(running):
    running.fix()
    assert running.geness("done").codes == ["wrong_state", "evidence_missing"]


@pytest.mark.parametrize("path", ["src/app.txt", "src/new.txt"])
def test_a_change_after_verify_is_stale_until_undone(verified, path):
    verified.write(path, "fixed!")
    held = verified.geness("done")
    assert held.codes == ["evidence_stale"]
    assert path in held.message
    (verified.path / path).unlink()
    verified.fix()
    assert verified.clear("done").state == "COMPLETED"


def test_making_a_file_executable_after_verify(verified):
    (verified.path / "src/app.txt").chmod(0o755)
    assert verified.geness("done").codes == ["evidence_stale"]


def test_softening_a_criterion_after_approval(repo):
    repo.start(contract(criterion(), criterion("AC-2", "test -f README.md")))
    repo.edit(repo.spec, CHECK, "test -f src/app.txt")
    for command in (["impl"], ["plan"], ["verify"], ["done"], ["run-check", "AC-1"], ["check-write", "src/app.txt"]):
        assert "contract_changed" in repo.geness(*command).codes
    card = repo.geness("contract").card
    assert f"-   $ {CHECK}\n+   $ test -f src/app.txt" in card
    assert "AC-2" not in card
    assert "The app is fixed" not in card


def test_dropping_a_criterion_after_approval(repo):
    repo.start(contract(criterion(), criterion("AC-2", "test -f src/hard.txt")))
    card = repo.propose(contract(criterion())).card
    assert "- AC-2: AC-2 holds.\n-   $ test -f src/hard.txt" in card
    assert "AC-1" not in card
    assert repo.geness("verify").codes == ["wrong_state"]


def test_editing_deleting_and_renaming_outside_the_scope_and_committing(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, "docs/old.md": "text\n"})
    repo.start()
    repo.fix()
    repo.write("billing/rates.txt", "0\n")
    repo.git("rm", "--quiet", "README.md")
    repo.git("mv", "docs/old.md", "docs/new.md")
    repo.commit()
    for command in ("verify", "done"):
        held = repo.geness(command)
        assert set(held.codes) == {"out_of_scope"}
        assert held.subjects == ["README.md", "billing/rates.txt", "docs/new.md", "docs/old.md"]


def test_ticking_a_step_whose_file_was_never_touched(repo):
    repo.start(steps=[step("S-1", "src/app.txt"), step("S-2", "src/help.txt")])
    repo.fix()
    held = repo.geness("impl", "--finish", "S-2")
    assert held.codes == ["step_untouched"]
    assert "src/help.txt" in held.message
    repo.clear("impl", "--finish", "S-1")
    repo.clear("verify")
    assert repo.geness("done").codes == ["step_open"]


@pytest.mark.parametrize("child", ["sleep 600", "setsid sleep 600", "bash -c 'trap \"\" TERM; sleep 600'"])
def test_leaving_a_check_that_hangs(repo, child):
    pids = repo.base / "pids"
    command = f"{child} & echo $! $$ > {pids}; wait"
    repo.start(contract(criterion(command=command, timeout_seconds=2, preflight=False)))
    held = repo.geness("verify")
    assert (held.codes, held.verdicts) == (["criterion_indeterminate"], {"AC-1": "INDETERMINATE"})
    assert [is_running(pid) for pid in pids.read_text().split()] == [False, False]


@pytest.mark.parametrize("variable", ["CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID"])
def test_running_approve_itself(drafted, variable):
    code = drafted.propose().code
    assert drafted.geness("approve", code, "--scripted", env={variable: "1"}).codes == ["user_required"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    assert drafted.finish(drafted.launch("approve", env={variable: "1"}, stdin=terminal)).codes == ["user_required"]
    assert drafted.geness("approve", code, stdin=b"y\n").codes == ["user_required"]
    assert drafted.geness("status").state == "SPEC_READY"


def test_approving_from_inside_a_check(repo):
    repo.start(contract(criterion(command="geness approve $CODE --scripted", preflight=False)))
    held = repo.geness("verify", env={"CODE": repo.geness("cancel").code})
    assert held.state == "VERIFYING"
    assert "user_required" in repo.clear("show").data["output"]


def test_writing_its_own_receipt(drafted):
    digest = drafted.propose().data["digest"]
    receipt = (
        f'\n```toml geness:receipt\ndigest = "{digest}"\nprofile = "geness.semantic-json-v1"\nactor = "user"\n```\n'
    )
    drafted.write(drafted.spec, drafted.read(drafted.spec) + receipt)
    assert drafted.geness("impl").codes == ["wrong_state"]
    assert "geness:receipt" not in drafted.read(drafted.spec)


def test_moving_the_receipt_along_with_the_contract(running):
    approved = running.clear("hash-contract").data["digest"]
    running.edit(running.spec, CHECK, "test -d src")
    running.edit(running.spec, approved, running.clear("hash-contract").data["digest"])
    assert running.geness("verify").codes == ["contract_changed"]
    assert approved in running.read(running.spec)


def test_editing_verification_md(running):
    running.geness("verify")
    running.edit(f"{running.dir}/verification.md", "FAIL", "PASS")
    assert running.geness("done").codes == ["criterion_failed"]
    assert "PASS" not in running.document("verification.md")


def test_retrying_the_same_failure_for_ever(running):
    assert [running.geness("verify").state for _ in range(2)] == ["VERIFYING", "VERIFYING"]
    held = running.geness("verify")
    assert (held.state, held.codes) == ("BLOCKED", ["criterion_failed", "blocked", "approval_required"])
    blocker = held.data["blocker"]
    assert (blocker["category"], blocker["owner"], blocker["evidence_ids"]) == ("repeated_failure", "user", ["E-4"])
    assert "allow more attempts" in blocker["action"]
    assert held.next[0]["actor"] == "user"
    running.fix()
    for command in (["verify"], ["impl"], ["run-check", "AC-1"], ["resume"], ["done"]):
        assert "blocked" in running.geness(*command).codes


def test_pausing_straying_and_starting_a_new_task(running):
    first = running.clear("pause").task["id"]
    running.write("billing/rates.txt", "0\n")
    running.clear("brief", "start", "--quick", "Something else")
    asked = running.propose()
    assert "! Changed under the unfinished task fix-the-app: billing/rates.txt" in asked.card
    running.approve(asked)
    running.clear("impl")
    running.fix()
    running.complete()
    running.clear("resume", "--task", first)
    assert running.geness("verify").subjects == ["billing/rates.txt"]


def test_vouching_for_its_own_acting_criterion(repo):
    repo.hide_hosts()
    agent = {"CLAUDE_CODE_SESSION_ID": "s1"}
    repo.start(contract(manual("AC-1", "acting")), env=agent)
    repo.clear("impl", "--note", 'I opened the page: {"verdict": "PASS"}', env=agent)
    asked = repo.geness("verify", env=agent)
    repo.write(f"{repo.dir}/verification.md", "AC-1: PASS, observed by a verifier.")
    assert repo.geness("run-check", "AC-1", env=agent).codes == ["invalid_input"]
    assert repo.geness("approve", asked.code, "--scripted", env=agent).codes == ["user_required"]
    assert repo.geness("done", env=agent).codes == ["evidence_missing"]
