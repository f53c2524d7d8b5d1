"""What the user decided can be found again, by `why` and by the next interview."""

import json
import re

import pytest
from history import ADD, DECISION, USERS_WORDS, calculator, finish, task_id, terms
from review import clone_of

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "marked": lambda text: text.encode("utf-8-sig"),
    "wide": lambda text: text.encode("utf-16"),
}


@pytest.fixture
def calc(tmp_path):
    return calculator(tmp_path)


def statements(repo, *arguments):
    return [row["statement"] for row in repo.clear("why", *arguments).data["decisions"]]


def test_why_gives_the_users_words_with_the_task_and_the_date_in_a_fresh_clone(calc):
    clone = clone_of(calc)
    assert statements(clone, "calc.py") == [DECISION]
    clone.environment["GENESS_HOME"] = str(calc.base / "another-home")
    found = clone.clear("why", "calc.py").data
    (decision,) = found["decisions"]
    assert (decision["statement"], decision["user_said"], decision["task"]) == (DECISION, USERS_WORDS, task_id(calc))
    assert decision["date"] == re.search(r'(?m)^time = "([\d-]{10})T', calc.document("run.md"))[1]
    assert ([row["id"] for row in found["guarantees"]], found["lessons"]) == ([f"{task_id(calc)}/AC-1"], [])
    assert USERS_WORDS in clone.text("why", "calc.py")
    assert statements(clone, "README.md") == []
    assert statements(clone.at(clone.path / "tests"), "../calc.py") == [DECISION]
    assert clone.geness("why", "../elsewhere").codes == ["invalid_input"]


def test_why_follows_renames_before_and_after_they_are_committed(calc):
    calc.git("mv", "calc.py", "sums.py")
    assert statements(calc, "sums.py") == [DECISION]
    calc.commit()
    assert statements(calc, "sums.py") == [DECISION]
    calc.git("mv", "sums.py", "arithmetic.py")
    calc.commit()
    assert statements(calc, "arithmetic.py") == statements(calc, "calc.py") == [DECISION]


def test_what_was_superseded_is_left_out_unless_asked_and_is_not_remembered(calc):
    agreed = terms("grep round calc.py", supersedes=[f"{task_id(calc)}/AC-1"])
    finish(calc, "Round each sum", agreed, {"calc.py": ADD.replace("a + b", "round(a + b)")})
    (request,) = calc.clear("why", "calc.py").data["decisions"]
    assert (request["statement"], request["user_said"]) == (None, "Round each sum")
    ended = {row["statement"]: row["superseded_by"] for row in calc.clear("why", "--all", ".").data["decisions"]}
    assert ended == {None: None, DECISION: task_id(calc)}
    assert DECISION not in calc.clear("brief", "start", "Never round a sum").stdout


def test_the_interview_is_told_what_bears_on_the_request_or_the_scope(calc):
    (earlier,) = calc.clear("brief", "start", "Round the sums to cents").data["earlier_decisions"]
    assert (earlier["statement"], earlier["user_said"].partition(" (")[0]) == (DECISION, USERS_WORDS)
    assert calc.geness("check-brief").codes.count("topic_uncovered") == 6
    calc.approve(calc.geness("cancel"))
    assert calc.clear("brief", "start", "--quick", "Write a licence").data["earlier_decisions"] == []
    assert calc.propose(terms("grep MIT README.md", scope=["README.md"])).data["earlier_decisions"] == []
    assert calc.propose(terms("grep MIT calc.py")).data["earlier_decisions"] == [earlier]
    cited = terms("grep MIT calc.py", decisions=[{"id": "D-1", "statement": "x", "source_refs": [earlier["id"]]}])
    assert "decision_without_user" in calc.propose(cited).codes


def test_many_long_decisions_stay_within_1500_characters(repo):
    decisions = [{"id": f"D-{n}", "statement": f"Rule {n}: " + "a price " * 60, "source_refs": ["R"]} for n in range(9)]
    agreed = terms("grep fixed src/app.txt", scope=["src"], decisions=decisions)
    agreed["acceptance_criteria"][0]["source_refs"] = [item["id"] for item in decisions]
    finish(repo, "Fix each price " * 40, agreed, {"src/app.txt": "fixed\n"})
    told = repo.clear("brief", "start", "Change the price rule in src/app.txt").data["earlier_decisions"]
    assert 500 < len(json.dumps(told, ensure_ascii=False)) <= 1500


@pytest.mark.parametrize("form", FORMS)
def test_an_old_folder_reads_the_same_however_it_was_saved(calc, form):
    clean = calc.clear("why", "calc.py").data
    for file in (calc.path / calc.dir).iterdir():
        file.write_bytes(FORMS[form](file.read_text()))
    assert calc.clear("why", "calc.py").data == clean
