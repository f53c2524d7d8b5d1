import json

import pytest
from harness import contract, criterion, step

TOPICS = ["goal", "scope", "constraints", "outputs", "failure_cases", "verification"]
LANES = ["closer", "contrarian", "gap_hunter"]


def question(name, **fields):
    return {"id": name, "kind": "question", "text": f"What about {name}?", **fields}


def answer(name, *resolves, **fields):
    return {"id": name, "kind": "answer", "source": "user", "resolves": list(resolves), "text": "Yes.", **fields}


def fact(name, *resolves, **fields):
    return {"id": name, "kind": "fact", "source": "code", "resolves": list(resolves), "text": "It is so.", **fields}


def audits(prefix="U"):
    return [{"id": f"{prefix}-{lane}", "kind": "audit", "lane": lane, "text": "Nothing found."} for lane in LANES]


def whole_interview():
    return [
        *(
            entry
            for topic in TOPICS
            for entry in (question(f"Q-{topic}", topic=topic), answer(f"A-{topic}", f"Q-{topic}", topic=topic))
        ),
        *audits(),
        {"id": "RS", "kind": "restatement", "text": "Fix the app, and nothing else."},
        answer("OK", "RS"),
    ]


def record(repo, *entries):
    return repo.geness("brief", "record", repo.scratch("entries.json", list(entries)))


@pytest.fixture
def interviewing(repo):
    repo.clear("brief", "start", "Make the app better")
    return repo


def test_an_empty_interview_gives_every_reason(interviewing):
    held = interviewing.propose()
    assert held.codes == ["topic_uncovered"] * 6 + ["audit_missing"] * 3 + ["restatement_missing"]
    assert held.subjects[:9] == TOPICS + LANES
    assert held.state == "INTERVIEWING"


def test_a_whole_interview_leads_to_a_contract_and_then_a_plan(interviewing):
    entries = whole_interview()
    entries[1]["quote"] = "just make it work"
    assert record(interviewing, *entries).data["closed"]
    terms = contract({**criterion(), "source_refs": ["D-1"]})
    asked = interviewing.propose(
        {**terms, "decisions": [{"id": "D-1", "statement": "Fix it.", "source_refs": ["A-goal"]}]}
    )
    assert 'A-goal, you said: "just make it work" to "What about Q-goal?"' in asked.card
    assert "No questions were asked" not in asked.card
    planned = interviewing.follow(interviewing.approve(asked))
    assert (planned.state, planned.data["request"]["kind"]) == ("PLAN_READY", "plan")
    assert interviewing.follow(interviewing.approve(planned)).state == "RUNNING"


def test_a_plan_written_in_time_shares_the_contracts_approval(interviewing):
    record(interviewing, *whole_interview())
    interviewing.write_plan(step("S-1", "src/app.txt"))
    asked = interviewing.propose()
    assert "S-1: S-1 is done." in asked.card
    assert interviewing.follow(interviewing.approve(asked)).state == "RUNNING"


def test_a_new_decision_needs_new_audits(interviewing):
    record(interviewing, *whole_interview())
    assert interviewing.propose().state == "SPEC_READY"
    assert record(interviewing, answer("A-late", topic="scope")).state == "INTERVIEWING"
    assert interviewing.geness("check-brief").codes == ["audit_missing"] * 3
    assert record(interviewing, *audits("V")).data["closed"]


def test_only_the_latest_restatement_needs_confirming(interviewing):
    record(interviewing, *whole_interview())
    restatements = [{"id": name, "kind": "restatement", "text": "Again."} for name in ("RS2", "RS3")]
    assert record(interviewing, *restatements).data["open"] == ["RS3"]


@pytest.mark.parametrize("kind", ["question", "assumption", "contradiction"])
def test_a_fact_does_not_settle_what_is_the_users(drafted, kind):
    record(drafted, {"id": "X", "kind": kind, "text": "Is it?"}, fact("F", "X"))
    held = drafted.propose()
    assert (held.codes, held.next[0]["actor"]) == (["entry_open"], "user")
    assert record(drafted, answer("A", "X", kind="deferral")).data["closed"]


def test_after_three_questions_settled_from_code_the_next_goes_to_the_user(drafted):
    actors = []
    for number in range(4):
        actors.append(record(drafted, question(f"Q{number}", **{"for": "code"})).next[0]["actor"])
        assert record(drafted, fact(f"F{number}", f"Q{number}")).data["open"] == []
    assert actors == ["agent", "agent", "agent", "user"]
    assert record(drafted, answer("A"), question("Q9", **{"for": "code"})).next[0]["actor"] == "agent"


def test_a_corrected_answer_keeps_its_history_and_its_question_settled(drafted):
    record(drafted, question("Q1"), answer("A1", "Q1", text="Return None."))
    assert record(drafted, answer("A2", supersedes="A1", text="Raise.")).data["closed"]
    current, _, history = drafted.document("interview.md").partition("## Superseded")
    assert "Raise." in current
    assert "Return None." in history
    cited = {
        **contract({**criterion(), "source_refs": ["D"]}),
        "decisions": [{"id": "D", "statement": "x", "source_refs": ["A1"]}],
    }
    assert drafted.propose(cited).codes == ["decision_without_user"]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (answer("A", source="code"), '"source": "user"'),
        (fact("F", source="user"), "only an `answer` or a `deferral`"),
        (answer("A", "Q9"), "Q9"),
        (fact("F", supersedes="Q1"), "cannot supersede Q1"),
        (question("Q2", supersedes="Q1", **{"for": "code"}), "cannot supersede Q1"),
        (fact("F", supersedes="R"), "cannot supersede R"),
        (question("Q1", text="Other words?"), "another entry has this id"),
        (answer("R"), "another entry has this id"),
        ({"id": "U", "kind": "audit", "text": "x"}, "`lane`"),
        (question("Q2", topic="failure_case"), "Did you mean `failure_cases`?"),
        (question("Q2", txet="x"), "entry 2, key `txet`"),
        (question("Q2", text=" "), "`text` is empty"),
        ("a string", "must be a table"),
    ],
)
def test_one_bad_entry_refuses_the_whole_batch(drafted, entry, said):
    record(drafted, question("Q1"))
    refused = record(drafted, fact("F-good"), entry)
    assert set(refused.codes) == {"invalid_input"}
    assert said in refused.message
    assert drafted.geness("check-brief").data["entries"] == 2


def test_json_lines_from_stdin_and_a_repeat(drafted):
    lines = "\r\n\r\n".join(json.dumps(entry) for entry in (question("Q1"), answer("A1", "Q1"))).encode()
    first = drafted.clear("brief", "record", "-", stdin=lines)
    again = drafted.clear("brief", "record", "-", stdin=lines)
    assert (first.data["recorded"], again.data["recorded"], again.task) == (["Q1", "A1"], [], first.task)
    assert "line 5" in drafted.geness("brief", "record", "-", stdin=lines + b"\n\n{oops}\n").message


def test_recording_after_approval_goes_through_reopen(running):
    held = record(running, answer("A1"))
    assert held.codes == ["wrong_state"]
    assert running.follow(held).state == "REOPENED"
    assert record(running, answer("A1")).state == "INTERVIEWING"
