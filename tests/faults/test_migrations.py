"""Records as 0.1.0 stored them read the same after the database is migrated."""

import json

from faults import query
from harness import FILES, Repo, contract, criterion

OLD_TEST = "def test_app():\n    assert 1 == 1\n"


def as_version_1(repo):
    (database,) = repo.stored("state.sqlite")
    ((body,),) = query(database, "SELECT body FROM tasks")
    task = json.loads(body)
    del task["adopted_subjects"]
    for proof in task["proofs"]:
        del proof["cause"]
    query(database, "UPDATE tasks SET body = ?", json.dumps(task))
    query(database, "PRAGMA user_version = 1")


def test_an_adopted_test_and_a_missing_proof_keep_their_names(tmp_path):
    repo = Repo.create(tmp_path, FILES | {"tests/test_`app`.py": OLD_TEST})
    repo.start(contract(criterion(command="grep -q . src/app.txt"), allowed_scope=["src", "tests"]))
    repo.write("tests/test_`app`.py", OLD_TEST.replace("1 == 1", "2 == 2"))
    repo.approve(repo.geness("adopt"))
    repo.fix()
    assert repo.geness("verify").codes == ["never_failed"]
    card, run = repo.geness("adopt").card, repo.document("run.md")
    assert 'subject = "tests/test_`app`.py::test_app"' in run
    assert "\n    It passes on the baseline's code too, with today's tests.\n" in card

    as_version_1(repo)
    assert (repo.geness("adopt").card, repo.document("run.md")) == (card, run)
    assert repo.stored("state.v1.backup")
