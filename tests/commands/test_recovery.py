import pytest
from harness import contract, criterion

from geness.model.checks.output import failure_fingerprint

# It fails in words that differ with the file.
TALKATIVE = criterion(command="cat src/app.txt; grep -q fixed src/app.txt")


def attempt(repo, content, *arguments):
    repo.write("src/app.txt", content)
    return repo.geness("verify", *arguments)


def category(outcome):
    return outcome.data.get("blocker", {}).get("category")


def test_going_back_to_a_failed_tree_is_oscillation(repo):
    repo.start(contract(TALKATIVE))
    assert [category(attempt(repo, content)) for content in "aba"] == [None, None, "oscillation"]


def test_the_budget_ends_and_only_the_user_restarts_it(repo):
    repo.start(contract(TALKATIVE, retry={"max_successors": 2}))
    *_, blocked = outcomes = [attempt(repo, content) for content in "abc"]
    assert list(map(category, outcomes)) == [None, None, "budget_exhausted"]
    assert repo.approve(blocked).state == "RUNNING"
    assert [category(attempt(repo, content)) for content in "abc"] == [None, None, "budget_exhausted"]


def test_failing_fewer_criteria_costs_nothing(repo):
    checks = [criterion(name, f"grep {name} src/app.txt") for name in "ABC"]
    repo.start(contract(*checks, retry={"max_successors": 1}))
    assert [category(attempt(repo, content)) for content in ("-", "A", "AB", "BC")] == [None] * 3 + ["budget_exhausted"]


def test_leaving_a_failed_check_out_is_not_progress(repo):
    repo.start(contract(TALKATIVE, criterion("AC-2", "test -f src/b"), retry={"max_successors": 1}))
    attempt(repo, "a")
    assert category(attempt(repo, "b", "AC-1")) == "budget_exhausted"


def test_pausing_replanning_and_a_new_session_reset_nothing(repo):
    repo.start(contract(plan_approval="policy"))
    repo.geness("verify")
    repo.clear("pause")
    assert repo.clear("resume", session="new").state == "RUNNING"
    repo.geness("run-check", "AC-1", session="new")
    plan = {"steps": [{"id": "S-9", "outcome": "Again.", "ac_refs": ["AC-1"]}]}
    repo.clear("plan", repo.scratch("plan.json", plan), session="new")
    repo.clear("impl", session="new")
    assert category(repo.geness("verify", session="new")) == "repeated_failure"
    repo.clear("pause", session="new")
    assert repo.geness("resume").state == "BLOCKED"


def test_a_detour_through_the_contract_does_not_lift_a_block(running):
    running.clear("block", "--category", "authority", "--note", "May I deploy?")
    running.propose(contract(allowed_scope=["src", "docs"]))
    asked = running.propose()
    assert "! Approving also lifts a block (authority): May I deploy?" in asked.card
    assert running.follow(running.approve(asked)).state == "RUNNING"


@pytest.mark.parametrize(
    ("kind", "state"), [("dependency", "VERIFYING"), ("decision", "BLOCKED"), ("authority", "BLOCKED")]
)
def test_resume_lifts_only_a_dependency(verified, kind, state):
    assert category(verified.clear("block", "--category", kind, "--note", "Waiting.")) == kind
    assert verified.geness("done").codes == ["blocked"]
    assert verified.geness("resume").state == state


def test_a_rejected_unblock_goes_to_the_user_and_not_round_again(running):
    rejected = running.reject(running.clear("block", "--category", "decision", "--note", "Which?"))
    assert (rejected.state, rejected.next[0]["actor"]) == ("BLOCKED", "user")


def test_a_fingerprint_ignores_what_differs_from_run_to_run():
    output = (
        "E   AssertionError: <Job at {0}> wrote /tmp/pytest-{1}/out at 2026-01-0{1}T10:00:0{1}.5 (pid {1}41)\n"
        "tests/test_job.py:{1}2: AssertionError\n"
        "FAILED tests/test_job.py::{2}\n"
        "1 failed, {1} passed in 0.{1}1s\n"
    )
    first = failure_fingerprint("exit_code", output.format("0x7f01aa20", 1, "test_runs"))
    assert first == failure_fingerprint("exit_code", output.format("0x55e9bc10", 7, "test_runs"))
    assert first != failure_fingerprint("exit_code", output.format("0x7f01aa20", 1, "test_stops"))
    assert failure_fingerprint("exit_code", "E   assert 2 == 3") != failure_fingerprint(
        "exit_code", "E   assert 4 == 3"
    )
