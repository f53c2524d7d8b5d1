import os
import pty

import pytest
from harness import contract, criterion, manual, step


def in_terminal(repo, *arguments, typed):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    outcome = repo.finish(repo.launch(*arguments, stdin=terminal))
    os.set_blocking(keyboard, False)
    screen = os.read(keyboard, 65536).decode().replace("\r\n", "\n")
    os.close(keyboard)
    os.close(terminal)
    return outcome, screen


def test_the_terminal_shows_the_card_and_asks(drafted):
    (drafted.home / "config.toml").unlink()
    asked = drafted.propose()
    declined, screen = in_terminal(drafted, "approve", typed=b"\n")
    assert f"{asked.card}\n\nApprove? [y/N]" in screen
    assert (declined.state, declined.codes) == ("SPEC_READY", ["approval_required"])
    assert in_terminal(drafted, "approve", typed=b"y\n")[0].state == "SPEC_APPROVED"
    assert 'channel = "terminal"' in drafted.read(drafted.spec)


def test_a_script_needs_the_setting_and_the_code(drafted):
    code = drafted.propose().code
    assert drafted.geness("approve", "--scripted").codes == ["invalid_input"]
    (drafted.home / "config.toml").unlink()
    for command in ("approve", "reject"):
        assert drafted.geness(command, code, "--scripted").codes == ["user_required"]


@pytest.mark.parametrize("change", ["contract", "plan", "ledger"])
def test_a_changed_subject_makes_the_request_stale(drafted, change):
    code = drafted.propose().code
    if change == "contract":
        drafted.edit(drafted.spec, '"src",', '".",')
    elif change == "plan":
        drafted.write_plan(step("S-1", effects=["destructive"]))
    else:
        drafted.clear("brief", "record", drafted.scratch("e.json", [{"id": "Q", "kind": "question", "text": "Well?"}]))
    held = drafted.geness("approve", code, "--scripted")
    assert (held.codes, "request" in held.data) == (["request_stale"], False)


def test_an_unknown_code_is_stale_and_an_answer_may_be_repeated(drafted):
    asked = drafted.propose()
    assert drafted.geness("approve", "0badc0de", "--scripted").codes == ["request_stale"]
    assert drafted.approve(asked).task == drafted.approve(asked).task
    assert drafted.geness("reject", asked.code, "--scripted").codes == ["request_stale"]


def test_an_old_code_does_not_approve_a_reopened_task(drafted):
    asked = drafted.propose()
    drafted.approve(asked)
    drafted.clear("reopen")
    assert drafted.geness("approve", asked.code, "--scripted").state == "REOPENED"
    assert drafted.geness("contract").codes == ["approval_required"]


@pytest.mark.parametrize("method", ["manual", "acting"])
def test_the_user_attests_only_once_all_else_passes(repo, method):
    repo.hide_hosts()
    repo.start(contract(criterion(), manual(method=method)))
    assert "request" not in repo.geness("verify").data
    repo.fix()
    asked = repo.geness("verify")
    assert (asked.codes, asked.data["request"]["kind"]) == (["approval_required"], "attest")
    assert "Open the page." in asked.card
    assert repo.geness("done").codes == ["evidence_missing"]
    assert repo.follow(repo.approve(asked)).state == "COMPLETED"
    assert "Observed by the user" in repo.document("verification.md")


def test_an_attestation_holds_for_one_tree(repo):
    repo.start(contract(manual()))
    asked = repo.geness("verify")
    repo.fix()
    assert repo.geness("approve", asked.code, "--scripted").codes == ["request_stale"]
    repo.approve(repo.geness("verify"))
    repo.write("src/more.txt", "x")
    assert repo.geness("done").codes == ["evidence_stale"]


def test_a_rejected_attestation_fails_and_is_not_asked_again_until_something_changes(repo):
    repo.start(contract(manual()))
    repo.reject(repo.geness("verify"), "--note", "The button is missing.")
    held = repo.geness("verify")
    assert (held.codes, held.verdicts) == (["criterion_failed"], {"AC-M": "FAIL"})
    assert "The button is missing." in held.message
    assert repo.clear("status").data["attempts"] == 0
    repo.fix()
    assert repo.geness("verify").codes == ["approval_required"]


def test_several_methods_are_all_needed_and_several_cards_are_answered_in_one_sitting(repo):
    repo.start(contract({**criterion(), **manual("AC-1")}, manual("AC-2"), manual("AC-3", required=False)))
    repo.fix()
    asked = repo.geness("verify")
    assert (asked.verdicts["AC-1"], len(asked.data["requests"])) == ("NOT_RUN", 2)
    answered, _ = in_terminal(repo, "approve", typed=b"y\ny\n")
    assert repo.follow(answered).verdicts == {"AC-1": "PASS", "AC-2": "PASS", "AC-3": "NOT_RUN"}


def test_adopt_covers_just_the_present_content(verified):
    verified.write("billing/rates.txt", "mine\n")
    (verified.path / "README.md").unlink()
    asked = verified.geness("adopt", session="the user's terminal")
    assert "  deleted README.md\n  changed billing/rates.txt" in asked.card
    verified.write("billing/rates.txt", "swapped\n")
    assert verified.geness("approve", asked.code, "--scripted").codes == ["request_stale"]
    verified.write("billing/rates.txt", "mine\n")
    verified.approve(asked)
    verified.write("billing/rates.txt", "more\n")
    assert verified.geness("check-scope").subjects == ["billing/rates.txt"]
    verified.write("billing/rates.txt", "mine\n")
    verified.complete()
    assert "| `billing/rates.txt` | adopted by the user | `sha256:" in verified.document("run.md")


def test_paths_set_aside_are_open_to_others_and_shut_to_the_writer(running):
    running.approve(running.at(running.path / "src").geness("adopt", "../billing/"))
    running.write("billing/new.txt", "x")
    running.clear("check-write", "billing/new.txt", session="other")
    assert running.geness("check-write", "billing/new.txt").codes == ["out_of_scope"]
    assert running.geness("adopt", "..").codes == ["invalid_input"]
    running.fix()
    running.complete()


@pytest.mark.parametrize(("typed", "state"), [(b"y\n", "CANCELLED"), (b"\n", "RUNNING")])
def test_cancel_asks_in_a_terminal_and_holds_when_piped(running, typed, state):
    keyboard, terminal = pty.openpty()
    assert running.finish(running.launch("cancel", stdin=terminal)).codes == ["approval_required"]
    os.write(keyboard, typed)
    assert running.launch("cancel", stdin=terminal, stdout=terminal, stderr=terminal).wait(60) == 0
    assert "Cancel this task for good?" in os.read(keyboard, 65536).decode()
    os.close(keyboard)
    os.close(terminal)
    status = running.clear("status")
    assert (status.state, "request" in status.data) == (state, False)
