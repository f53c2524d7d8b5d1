"""Work after `done`: a revision that the user approves, and a renewal after a formatter."""

import pytest
from chat import Chat
from harness import FILES, Repo, contract, criterion, manual
from prepared import prepared
from review import audit, clone_of, told

CODE = "def double(n):\n    return n\n"
TEST = "from app import double\n\n\ndef test_zero():\n    assert double(0) == 0\n"
CHECK = "cd src && python -B -c 'from app import double; assert double(2) == 4'"
TERMS = contract(criterion(command=CHECK), allowed_scope=["src", "CHANGES"])
PROJECT = {**FILES, "src/app.py": CODE, "src/test_app.py": TEST, "CHANGES": "- First.\n"}


def do_the_task(repo, terms=TERMS):
    repo.git("switch", "--quiet", "--create", "work")
    repo.start(terms)
    repo.edit("src/app.py", "return n", "return n*2 #twice")
    repo.edit("CHANGES", "- First", "- Doubles.\n- First")


@prepared
def completed_task(base):
    repo = Repo.create(base, PROJECT)
    do_the_task(repo)
    repo.complete()
    repo.commit("Double")
    return repo


@pytest.fixture
def done(tmp_path):
    return completed_task(tmp_path)


def revise(repo, *arguments):
    asked = repo.geness("revise", "--note", "Add to itself.", *arguments)
    repo.approve(asked)
    return asked


def reformat(repo):
    repo.edit("src/app.py", "n*2 #twice", "n * 2  # twice")


def test_a_review_fix_costs_one_short_card(done):
    asked = revise(done)
    assert (asked.codes, asked.state) == (["approval_required"], "COMPLETED")
    assert "Add to itself." in asked.card
    assert len(asked.card.splitlines()) <= 10
    assert done.follow(done.clear("status")).state == "RUNNING"
    done.edit("src/app.py", "n*2", "n + n")
    done.clear("verify")
    assert done.clear("done").data["changed"] == ["CHANGES", "src/app.py"]
    assert done.commands.count("approve") == 2
    audited = audit(done)
    assert audited.codes == []
    (task,) = audited.data["audited"]
    assert [(item["kind"], item["note"]) for item in task["revisions"]] == [("revise", "Add to itself.")]
    assert "The user approved a revision: Add to itself." in done.text("report")


def test_the_gates_of_a_revision_count_from_the_original_baseline(done):
    revise(done)
    done.write("README.md", "stray\n")
    done.edit("src/test_app.py", "assert double(0) == 0", "pass")
    done.write("src/app.py", CODE)
    assert set(done.geness("verify").codes) == {"out_of_scope", "tests_changed", "criterion_failed"}


def test_a_revision_can_amend_the_contract(done):
    revise(done)
    done.approve(done.propose(contract(criterion(command=CHECK), allowed_scope=["src", "CHANGES", "README.md"])))
    done.clear("impl")
    done.write("README.md", "It doubles.\n")
    done.complete()
    assert audit(done).codes == []


def test_a_rejected_or_cancelled_revision_leaves_the_completion(done):
    done.reject(done.geness("revise", "--note", "No need."))
    assert done.geness("impl").codes == ["wrong_state"]
    assert audit(done).codes == []
    revise(done)
    done.write("src/app.py", CODE)
    done.geness("verify")
    assert audit(done).codes[0] == "wrong_state"
    asked = done.geness("cancel")
    assert "stay, unverified: src/app.py" in asked.card
    assert done.approve(asked).state == "COMPLETED"
    done.git("restore", "--source=HEAD~1", "src/app.py")
    assert audit(done).codes == []


def test_revise_needs_a_note_a_completed_task_and_a_free_workspace(done):
    assert done.geness("revise", "--note", " ").codes == ["invalid_input"]
    first = done.geness("revise", "--note", "Later.")
    done.clear("brief", "start", "--quick", "Another thing")
    assert done.geness("revise", "--note", "Why").codes == ["wrong_state"]
    assert done.geness("revise", "--note", "Why", "--task", first.task["id"]).codes == ["task_active"]
    assert done.geness("approve", first.code, "--scripted").codes == ["task_active"]


def test_an_earlier_task_is_revised_after_a_later_one_changed_its_files(done):
    first = done.clear("status").task["id"]
    check = "cd src && python -B -c 'from app import half; assert half(4) == 2'"
    done.start(contract(criterion(command=check), allowed_scope=["src", "CHANGES", "billing"]), request="Halve")
    done.write("src/app.py", done.read("src/app.py") + "\n\ndef half(n):\n    return n // 2\n")
    done.edit("CHANGES", "- Doubles", "- Halves.\n- Doubles")
    done.write("billing/rates.txt", "5\n")
    done.complete()
    done.commit("Halve")
    revise(done, "--task", first)
    done.edit("src/app.py", "n*2", "n + n")
    done.clear("verify")
    assert done.clear("done").data["changed"] == ["CHANGES", "src/app.py"]
    assert "+def half" not in done.text("report")
    assert audit(done).codes == []
    done.edit("src/app.py", "n + n", "n*2")
    assert audit(done).subjects == ["src/app.py"]


def test_a_merged_task_is_revised_on_a_new_branch(done):
    done.git("branch", "--force", "main")
    revise(done)
    done.edit("src/app.py", "n*2", "n + n")
    done.complete()
    audited = audit(done)
    assert (audited.codes, len(audited.data["audited"])) == ([], 1)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_card_is_answered_in_a_chat(done, host):
    chat = Chat(done, host)
    asked = done.geness("revise", "--note", "Add to itself.", session=chat.session)
    assert (chat.write("README.md"), chat.shell("git push")) == (None, None)
    assert chat.stop()["systemMessage"].startswith(asked.card)
    assert "Add to itself." in chat.type(f"{chat.prefix}geness:approve")["hookSpecificOutput"]["additionalContext"]
    assert (chat.write("src/app.py"), "outside the scope" in chat.write("README.md")) == (None, True)


def test_verify_renews_the_record_after_a_formatter(done):
    assert done.clear("verify").notices == ["unchanged"]
    assert done.git("status", "--porcelain") == ""
    reformat(done)
    done.edit("src/test_app.py", "double(0) == 0", "(\n        double(0) == 0\n    )")
    assert set(audit(done).codes) == {"evidence_stale"}
    renewed = done.clear("verify")
    assert (renewed.state, renewed.data["criteria"][0]["evidence_id"]) == ("COMPLETED", "E-3")
    assert done.commands.count("approve") == 1
    audited = audit(done)
    assert any("Only the layout" in text for text in told(audited, "to_vouch_for").values())
    assert audited.codes == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/app.py", "def double(n):\n    return n + n #twice\n"),
        ("src/app.py", "def double(n):\n    return n*2 #thrice\n"),
        ("CHANGES", "- Doubles.\n\n- First.\n"),
        ("src/new.py", ""),
        ("README.md", "# App \n"),
    ],
)
def test_any_other_change_points_to_revise(done, path, text):
    done.write(path, text)
    held = done.geness("verify")
    assert (held.codes, held.subjects, held.state) == (["evidence_stale"], [path], "COMPLETED")
    assert held.next[0]["run"] == "geness revise --note WHY"


def test_a_renewal_asks_for_manual_evidence_again_and_lets_no_work_in(tmp_path):
    repo = Repo.create(tmp_path, PROJECT)
    do_the_task(repo, contract(criterion(command=CHECK), manual(), allowed_scope=["src", "CHANGES"]))
    repo.approve(repo.geness("verify"))
    repo.clear("done")
    reformat(repo)
    asked = repo.geness("verify")
    assert (asked.data["request"]["kind"], repo.geness("check-write", "src/app.py").codes) == (
        "attest",
        ["wrong_state"],
    )
    repo.edit("src/app.py", "n * 2", "n + n")
    for command in ("verify", "done"):
        held = repo.geness(command)
        assert (held.subjects[0], held.next[0]["run"]) == ("src/app.py", "geness revise --note WHY")
    repo.edit("src/app.py", "n + n", "n * 2")
    repo.approve(asked)
    assert repo.clear("done").state == "COMPLETED"


def test_a_renewal_keeps_what_the_user_accepted(tmp_path):
    repo = Repo.create(tmp_path, PROJECT)
    do_the_task(repo, contract(criterion(command="test -f src/app.py"), allowed_scope=["src", "CHANGES"]))
    repo.edit("src/test_app.py", "double(0) == 0", "double(1)==2")
    repo.geness("verify")
    repo.approve(repo.geness("adopt"))
    repo.complete()
    repo.edit("src/test_app.py", "==2", " == 2")
    assert repo.clear("verify").state == "COMPLETED"
    assert audit(repo).codes == []


def test_verify_renews_the_record_after_a_pull(done):
    clone = clone_of(done, "--branch=main")
    clone.write("CHANGES", "- First.\n- Older.\n")
    clone.write("README.md", "News.\n")
    clone.commit()
    done.git("pull", "--quiet", "--rebase", clone.path, "main")
    assert done.clear("verify").state == "COMPLETED"


def test_the_record_of_a_quick_task_has_at_most_ninety_lines(tmp_path):
    repo = Repo.create(tmp_path, {**PROJECT, ".gitignore": "__pycache__\n"})
    repo.clear("brief", "start", "--quick", "Make double double")
    check = 'outcome = "It doubles."'
    repo.edit(repo.spec, 'outcome = ""', f'# Mine.\nmechanical = {{ command = "python -m pytest src" }}\n{check}')
    repo.edit(repo.spec, "allowed_scope = []", 'allowed_scope = ["src", "CHANGES"]')
    repo.approve(repo.geness("contract"))
    repo.clear("impl")
    repo.edit("src/app.py", "return n", "return n * 2")
    repo.edit("CHANGES", "- First", "- Doubles.\n- First")
    repo.write("src/test_app.py", f"{TEST}\n\ndef test_two():\n    assert double(2) == 4\n")
    repo.complete()
    documents = [path.read_text() for path in (repo.path / repo.dir).iterdir()]
    assert (len(documents), "# Mine." in repo.document("spec.md")) == (5, True)
    assert sum(len(text.splitlines()) for text in documents) <= 90
    assert all(
        said in repo.document("verification.md") for said in ("2 passed", "Failed without the work", "src/app.py")
    )


def test_an_edit_to_a_completed_contract_leads_to_a_revision_and_then_to_its_own_card(repo):
    repo.start()
    repo.fix()
    repo.complete()
    repo.edit(repo.spec, "The app is fixed.", "The app is better.")
    held = repo.geness("contract")
    assert (held.codes, held.next[0]["run"]) == (["wrong_state"], "geness revise --note WHY")
    asked = repo.geness("revise", "--note", "Make it better")
    assert "on a card of its own" in " ".join(asked.card.split())
    assert "The app is better." in repo.follow(repo.approve(asked)).card
