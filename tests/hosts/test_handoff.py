"""What headless sessions are told, and how Geness reads what they do, where no real host is needed."""

import json

import pytest
from harness import contract, manual

from geness.hosts.streams import Stream
from geness.model.agents.verifier import Seen, was_run
from geness.model.agents.worker import handoff
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.spec.contract import Contract, Criterion, Execution, Mechanical
from geness.model.spec.plan import Plan, Step
from geness.model.task import Receipt, Task


@pytest.mark.parametrize(("count", "wordiness"), [(10, 1), (10, 200), (500, 200)])
def test_the_handoff_stays_small_and_keeps_every_part(count, wordiness):
    words = "Keep the letters of each title. " * wordiness
    criteria = tuple(Criterion(f"AC-{n}", words, mechanical=Mechanical(f"pytest -k case{n}")) for n in range(count))
    task = Task(
        *("0a1b2c3d", "keep-letters", False, "", None, ""),
        contract=Contract(f"GOAL {words}", acceptance_criteria=criteria, execution=Execution(("src/slug.py",))),
        plan=Plan(tuple(Step(f"S-{n}", words, paths=("src",)) for n in range(count))),
        plan_receipt=Receipt("", "", 1, "", "", ""),
    )
    text = handoff(task, [f"LESSON {words}"] * 3, [Reason(Code.CRITERION_FAILED, "AC-3", f"FAILURE {words}")])
    assert len(text) <= 4000
    assert [part for part in ("GOAL", "S-9", "src/slug.py", "-k case9", "LESSON", "FAILURE") if part not in text] == []


@pytest.mark.parametrize(
    ("cited", "counts"),
    [("npm  start", True), ("ls", True), ("start", False), ("make", False), ("", False), (1, False)],
)
def test_a_cited_command_is_one_that_ran(cited, counts):
    seen = [Seen(command, 0, "") for command in ("npm start", "cd web && ls", "echo make", "false && make")]
    assert was_run(cited, seen) == counts


def test_a_call_that_the_host_refused_never_ran():
    stream = Stream("claude")
    for name, result in (("a", "Permission denied by settings"), ("b", "Exit code 3\nno")):
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}}
        answer = {"type": "tool_result", "tool_use_id": name, "is_error": True, "content": result}
        for kind, block in (("assistant", call), ("user", answer)):
            for byte in json.dumps({"type": kind, "message": {"content": [block]}}).encode() + b"\nnoise\n":
                stream.add(bytes([byte]))
    assert stream.seen == [Seen("b", 3, "no")]


def test_with_no_host_a_worker_and_a_review_hold_and_name_the_way_out(repo):
    repo.hide_hosts()
    repo.start()
    assert repo.geness("impl", "--until-done").codes == ["invalid_input"]
    held = repo.geness("impl", "--delegate")
    assert (held.codes, held.next[0]["actor"]) == (["host_unavailable"], "user")
    held = repo.propose(contract() | {"profile": "cross-model"})
    assert (held.codes, held.subjects) == (["host_unavailable"], ["codex"])


def test_with_no_host_one_card_covers_an_acting_and_a_manual_method(repo):
    repo.hide_hosts()
    repo.start(contract(manual() | manual(method="acting")))
    repo.approve(repo.geness("verify"))
    repo.complete()
    assert repo.document("verification.md").count("Observed by the user") == 2
