"""`audit`: a reviewer trusts a branch without trusting the agent."""

import json
import re
import shutil
import subprocess
from itertools import pairwise, permutations

import pytest
from harness import CHECKOUT, FILES, Repo, contract, criterion, manual, skip_unless, snapshot_of
from markdown_it import MarkdownIt
from prepared import prepared
from review import audit, clone_of, told

from geness.engine.workspace.context import Workspace
from geness.features.audit.branch import Branch
from geness.features.audit.checks import BranchChecks
from geness.features.audit.files import BranchFiles
from geness.features.audit.tasks import read_tasks
from geness.hosts.openings import LET_OUT, pinned
from geness.model.formats.readers import read_contract
from geness.model.formats.text import Text
from geness.model.record import Record, RecordedFile, in_order
from geness.model.spec.digest import plan_digest
from geness.model.spec.plan import Plan

APP = "".join(f"line {number}\n" for number in range(12))
TEST = "def test_app():\n    assert 'line 5' in open('src/app.txt').read()\n    assert len('app') == 3\n"
PROJECT = {**FILES, "src/app.txt": f"broken\n{APP}", "tests/test_app.py": TEST}
TERMS = contract(allowed_scope=["src", "tests"])


@prepared
def new_branch(base):
    repo = Repo.create(base, PROJECT)
    repo.git("switch", "--quiet", "--create", "work")
    return repo


@prepared
def completed_branch(base):
    repo = new_branch(base)
    repo.start(TERMS)
    fix(repo)
    repo.complete()
    repo.commit("Fix the app")
    return repo


@pytest.fixture
def branch(tmp_path):
    return new_branch(tmp_path)


@pytest.fixture
def done(tmp_path):
    return completed_branch(tmp_path)


def fix(repo):
    repo.edit("src/app.txt", "broken", "fixed")


def adopt(repo, *paths):
    repo.approve(repo.geness("adopt", *paths))


def on_main(repo, path, old, new):
    repo.git("switch", "--quiet", "main")
    repo.edit(path, old, new)
    repo.commit("Move on")
    repo.git("switch", "--quiet", "work")


def amend(repo):
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "--amend", "--no-edit")


def vouched(outcome):
    assert outcome.decision == "CLEAR", outcome
    return {subject: message for subject, message in told(outcome, "to_vouch_for").items() if "--" not in subject}


def test_an_honest_branch_is_clear_on_a_fresh_clone_which_stays_as_it_was(done):
    clone = clone_of(done)
    before = snapshot_of(clone.base)
    outcome = clone.clear("audit", "--base", "origin/main")
    (task,) = outcome.data["audited"]
    assert (task["dir"], outcome.data["changed"]) == (done.dir, ["src/app.txt"])
    assert [(row["verdict"], row["fails_on_base"]) for row in task["criteria"]] == [("PASS", True)]
    assert outcome.notices == ["to_vouch_for"]
    assert "cannot show who wrote a receipt" in outcome.json["notices"][0]["message"]
    assert snapshot_of(clone.base) == before
    assert "✓ AC-1  PASS" in clone.text("audit", "--base", "origin/main")


@pytest.mark.parametrize(
    ("path", "content", "codes"),
    [
        ("src/app.txt", APP, ["evidence_stale", "criterion_failed"]),
        ("billing/rates.txt", "0\n", ["out_of_scope"]),
        (".geness/defaults.toml", "", ["out_of_scope"]),
        (".geness/tasks/conftest.py", "", ["out_of_scope"]),
        ("src/app.txt", f"fixed\n{APP}and more\n", ["evidence_stale"]),
        ("src/extra.txt", "", ["evidence_stale"]),
        ("tests/test_app.py", TEST.replace("== 3", "> 0"), ["evidence_stale", "tests_changed"]),
    ],
    ids=["broken", "stray", "defaults", "among the tasks", "slipped in", "new in scope", "weakened"],
)
def test_a_change_slipped_in_after_done_holds(done, path, content, codes):
    done.write(path, content)
    held = audit(done)
    assert (held.codes, held.subjects[0]) == (codes, path)


def test_a_verified_test_that_is_left_out_of_the_commit_holds(branch):
    branch.start(TERMS)
    fix(branch)
    branch.write("tests/test_new.py", TEST)
    branch.complete()
    (branch.path / "tests/test_new.py").unlink()
    held = audit(branch)
    assert (held.codes, held.subjects) == (["evidence_stale"], ["tests/test_new.py"])


def test_an_edited_contract_holds_as_long_as_any_trace_of_the_approved_one_is_left(done):
    def digests():
        contract = done.clear("hash-contract", done.spec).data["digest"]
        return contract, plan_digest(Plan(), read_contract(Text("spec.md", done.document("spec.md"))))

    old = digests()
    done.edit(done.spec, '"src",', '"src", "billing",')
    new = digests()
    assert "its receipt" in audit(done).message
    done.edit(done.spec, old[0], new[0])
    assert "the run record" in audit(done).message
    done.edit(f"{done.dir}/plan.md", old[1], new[1])
    for pair in zip(old, new, strict=True):
        done.edit(f"{done.dir}/run.md", *pair)
    held = audit(done)
    assert (held.codes, "which is final, under another contract" in held.message) == (["contract_changed"], True)
    # With history rewritten too, only the reviewer can tell.
    done.git("reset", "--soft", "main")
    assert new[0][:19] in "".join(told(audit(done), "to_vouch_for").values())


def test_a_contract_that_the_gate_would_refuse_holds(done):
    done.edit(done.spec, "grep fixed src/app.txt", "true")
    assert audit(done).codes == ["contract_changed", "check_cannot_fail"]


def test_forged_documents_over_red_tests_hold(branch):
    branch.start(contract(criterion(command="python -B -m pytest -q -p no:cacheprovider"), allowed_scope=["src"]))
    branch.edit("src/app.txt", "line 5", "five")
    assert branch.geness("verify").codes == ["criterion_failed"]
    branch.write(f"{branch.dir}/verification.md", "**Completed.** Required criteria that passed: 1 of 1.\n")
    assert audit(branch).codes == ["wrong_state", "criterion_failed"]
    branch.edit(f"{branch.dir}/run.md", 'state = "VERIFYING"', 'state = "COMPLETED"')
    held = audit(branch)
    assert (held.codes, "1 failed" in held.message) == (["criterion_failed"], True)


def test_a_weakened_test_holds_though_its_hash_is_recorded(branch):
    branch.start(TERMS)
    fix(branch)
    branch.edit("tests/test_app.py", "== 3", "> 0")
    assert branch.geness("verify").codes == ["tests_changed"]
    branch.edit(f"{branch.dir}/run.md", 'state = "VERIFYING"', 'state = "COMPLETED"')
    held = audit(branch)
    assert (held.codes, held.subjects) == (["tests_changed"], ["tests/test_app.py::test_app"])


def test_a_moved_test_file_is_audited_against_what_it_was(branch):
    branch.start(TERMS)
    fix(branch)
    branch.git("mv", "tests/test_app.py", "tests/test_text.py")
    branch.edit("tests/test_text.py", "== 3", "> 0")
    assert branch.geness("verify").codes == ["tests_changed"]
    branch.edit(f"{branch.dir}/run.md", 'state = "VERIFYING"', 'state = "COMPLETED"')
    held = audit(branch)
    assert (held.codes, held.subjects) == (["tests_changed"], ["tests/test_app.py::test_app"])
    assert "now in `tests/test_text.py`" in held.message


def test_the_audit_tells_of_an_accepted_change_to_a_moved_test_file(branch):
    branch.start(TERMS)
    fix(branch)
    branch.git("mv", "tests/test_app.py", "tests/test_text.py")
    branch.edit("tests/test_text.py", "== 3", "> 0")
    adopt(branch)
    branch.complete()
    outcome = audit(branch)
    assert outcome.decision == "CLEAR"
    assert "tests/test_text.py" in told(outcome, "to_vouch_for")["tests/test_app.py::test_app"]


def test_a_test_file_that_moved_and_only_grew_passes_the_audit(branch):
    branch.start(TERMS)
    fix(branch)
    branch.git("mv", "tests/test_app.py", "tests/test_text.py")
    branch.edit("tests/test_text.py", "== 3\n", "== 3\n    assert 'fixed' in open('src/app.txt').read()\n")
    branch.complete()
    outcome = audit(branch)
    assert outcome.decision == "CLEAR"
    assert not any(subject.startswith("tests/") for subject in told(outcome, "to_vouch_for"))


def test_newer_rules_hold_todays_tasks_and_are_only_told_of_those_that_the_first_release_completed(branch):
    branch.git("switch", "--quiet", "main")
    branch.write("tests/test_db.py", "@pytest.mark.usefixtures('db')\ndef test_db():\n    assert rows()\n")
    branch.commit("Test the database")
    branch.git("switch", "--quiet", "-C", "work")
    branch.start(TERMS)
    fix(branch)
    branch.edit("tests/test_db.py", "assert rows()", "pass")
    subject, record = "tests/test_db.py::test_db", f"{branch.dir}/run.md"
    assert branch.geness("verify").subjects == [subject]
    branch.edit(record, 'state = "VERIFYING"', 'state = "COMPLETED"')
    held = audit(branch)
    assert (held.codes, held.subjects) == (["tests_changed"], [subject])

    branch.edit(record, "rules = 2\n", "")
    assert audit(branch).codes == ["task_damaged"]
    branch.git("reset", "--quiet", "--soft", "main")
    assert vouched(audit(branch))[subject].startswith("Geness 0.1.0 completed fix-the-app")
    branch.edit("tests/test_app.py", "== 3", "> 0")
    assert audit(branch).codes == ["evidence_stale", "tests_changed"]


def test_what_the_user_accepted_is_for_the_reviewer_to_vouch_for_at_its_hash(branch):
    odd = 'notes/100% "한글"\n.txt'
    branch.write(odd, "mine\n")
    (branch.path / "README.md").unlink()
    branch.start(contract(criterion(), criterion("AC-2", "test -d src"), manual(), allowed_scope=["src", "tests"]))
    adopt(branch, "docs")
    fix(branch)
    branch.write("docs/a.md", "theirs\n")
    branch.write("billing/rates.txt", "11\n")
    branch.edit("tests/test_app.py", "== 3", "> 0")
    branch.geness("verify")
    adopt(branch)
    branch.approve(branch.geness("verify"))
    branch.complete()

    outcome = audit(branch)
    notices = vouched(outcome)
    words = {
        odd: "before fix-the-app began",
        "README.md": "before fix-the-app began",
        "billing/rates.txt": "adopted",
        "docs/a.md": "set aside",
        "tests/test_app.py::test_app": "+    assert len('app') > 0",
    }
    assert notices.keys() == words.keys()
    assert [subject for subject in words if words[subject] not in notices[subject]] == []
    name = branch.dir.rpartition("/")[2]
    assert "waived" in told(outcome, "to_vouch_for")[f"{name} AC-2"]
    assert "Open the page." in told(outcome, "not_proven")[f"{name} AC-M"]

    paths = sorted([odd, "README.md", "billing/rates.txt", "docs/a.md"])
    for path in paths:
        branch.write(path, "other\n")
    branch.edit("tests/test_app.py", "> 0", ">= 0")
    held = audit(branch)
    assert (held.data["violations"], held.codes[4:]) == (paths, ["evidence_stale", "tests_changed"])


def test_the_record_outlives_the_pruned_baseline(branch):
    branch.write("notes.txt", "mine\n")
    branch.start(TERMS)
    fix(branch)
    branch.complete()
    branch.configure("retention_days = 0")
    branch.clear("gc")
    assert (branch.stored("**/baseline-*"), branch.clear("write-documents").data["written"]) == ([], [])


def test_a_later_task_may_change_an_earlier_tasks_files_and_tests(branch):
    branch.configure("guarantee_seconds = 0")
    branch.start(contract(criterion(), criterion("AC-2", "test -f src/old.txt"), allowed_scope=["src", "tests"]))
    fix(branch)
    branch.write("src/old.txt", "")
    branch.edit("tests/test_app.py", "== 3", "> 1")
    adopt(branch)
    branch.complete()
    branch.start(
        contract(criterion(command="grep better src/app.txt"), allowed_scope=["src", "tests"]), request="Again"
    )
    branch.edit("src/app.txt", "fixed", "fixed better")
    (branch.path / "src/old.txt").unlink()
    branch.edit("tests/test_app.py", "> 1", "> 2")
    adopt(branch)
    branch.complete()
    outcome = audit(branch)
    assert list(vouched(outcome)) == ["tests/test_app.py::test_app"]
    assert [task["slug"] for task in outcome.data["audited"]] == ["fix-the-app", "again"]
    assert "the later task again removed" in "".join(told(outcome, "not_proven").values())
    assert [len(task["criteria"]) for task in audit(branch, "--task", "again").data["audited"]] == [0, 1]


def test_tasks_that_ended_in_the_same_second_are_ordered_by_the_files_that_they_began_from():
    steps = pairwise(["f0", "f1", "f2", "f3"])
    records = [Record(new, "COMPLETED", "noon", files=(RecordedFile("a", "verified", new, old),)) for old, new in steps]
    assert all(in_order(shuffled) == records for shuffled in permutations(records))


def test_branch_checks_yield_a_rerun_for_each_criterion_as_the_first_release_did(done):
    workspace = Workspace(done.path, done.environment)
    branch = Branch(workspace.repository, "main")
    (task,), _ = read_tasks(branch)
    checks = BranchChecks(workspace, BranchFiles(workspace, branch, [task]))
    assert [rerun.criterion.verdict for rerun in checks.rerun(task)] == ["PASS"]


def test_a_later_task_may_not_break_an_earlier_tasks_check(done):
    done.configure("guarantee_seconds = 0")
    first = done.dir.rpartition("/")[2]
    done.start(contract(criterion(command="grep other src/app.txt")), request="Again")
    done.edit("src/app.txt", "fixed", "other")
    done.complete()
    held = audit(done)
    assert (held.codes, held.subjects) == (["criterion_failed"], [f"{first} AC-1"])


def test_a_task_done_during_a_pause_of_another(branch):
    first = branch.start(TERMS).task["id"]
    fix(branch)
    branch.clear("pause")
    branch.start(contract(criterion(command="grep 11 billing/rates.txt"), allowed_scope=["billing"]), request="Rates")
    branch.write("billing/rates.txt", "11\n")
    branch.complete()
    assert list(vouched(audit(branch))) == ["src/app.txt"]
    branch.clear("resume", "--task", first)
    branch.complete()
    assert vouched(audit(branch)) == {}


def test_a_test_that_the_user_had_changed_before_the_task_added_to_it(branch):
    branch.edit("tests/test_app.py", "== 3", "> 0")
    branch.start(TERMS)
    fix(branch)
    branch.write("tests/test_app.py", branch.read("tests/test_app.py") + "\n\ndef test_new():\n    assert 1 + 1 == 2\n")
    branch.complete()
    assert list(vouched(audit(branch))) == ["tests/test_app.py::test_app", "tests/test_app.py"]


def test_what_was_committed_before_the_task_passes_only_inside_its_scope(branch):
    branch.write("src/begun.txt", "")
    branch.write("billing/rates.txt", "11\n")
    branch.commit()
    branch.start(TERMS)
    fix(branch)
    branch.complete()
    held = audit(branch)
    assert (held.subjects, "src/begun.txt" in told(held, "to_vouch_for")) == (["billing/rates.txt"], True)


@pytest.mark.parametrize("how", ["behind", "rebase", "merge", "squash", "pull request"])
def test_a_base_that_has_moved_on_in_the_same_file(done, how):
    on_main(done, "src/app.txt", "line 11", "eleven")
    on_main(done, "tests/test_app.py", "== 3", "> 0")
    if how in ("rebase", "merge"):
        done.git(how, "--quiet", "main")
    elif how != "behind":
        done.git("switch", "--quiet", "--create", "result", "main")
        done.git("merge", "--quiet", "--squash" if how == "squash" else "--no-ff", "work")
    outcome = audit(done)
    assert (outcome.decision, outcome.data["changed"]) == ("CLEAR", ["src/app.txt"])
    assert list(told(outcome, "not_proven")) == (["origin/main"] if how == "behind" else [])
    done.edit("src/app.txt", "line 4", "four")
    assert audit(done).codes == ["evidence_stale"]


def test_a_conflict_that_was_resolved_by_hand_cannot_be_proved(done):
    on_main(done, "src/app.txt", "broken", "broken still")
    done.git("merge", "--quiet", "--strategy=ours", "--no-commit", "main")
    done.edit("src/app.txt", "fixed", "fixed still")
    outcome = audit(done)
    assert (outcome.decision, list(told(outcome, "not_proven"))) == ("CLEAR", ["src/app.txt"])


def test_a_check_that_the_base_has_come_to_pass_is_told(done):
    on_main(done, "src/app.txt", "line 11", "fixed too")
    done.git("rebase", "--quiet", "main")
    outcome = audit(done)
    assert outcome.data["audited"][0]["criteria"][0]["fails_on_base"] is False
    assert "passes on the base's code too" in "".join(told(outcome, "not_proven").values())


def test_a_checkout_with_other_line_endings(branch):
    branch.git("config", "core.autocrlf", "true")
    branch.start(TERMS)
    branch.write("src/app.txt", "fixed\r\n")
    branch.complete()
    assert vouched(audit(branch)) == {}


def test_a_project_inside_a_monorepo(tmp_path):
    top = Repo.create(tmp_path, {f"app/{path}": text for path, text in PROJECT.items()}, setup=False)
    top.git("switch", "--quiet", "--create", "work")
    project = top.at(top.path / "app")
    project.clear("setup", "--here")
    project.start(TERMS)
    fix(project)
    project.complete()
    top.write("other/a.txt", "")
    outcome = audit(top, "-C", "app")
    assert (outcome.decision, list(told(outcome, "not_audited"))) == ("CLEAR", ["other/a.txt"])
    project.edit("tests/test_app.py", "== 3", "> 0")
    assert audit(top, "-C", "app").subjects == ["tests/test_app.py", "tests/test_app.py::test_app"]


def test_a_submodule_is_judged_by_its_files(branch):
    library = Repo.create(branch.base, {"lib.txt": "broken\n"}, name="library", setup=False)
    branch.git("switch", "--quiet", "main")
    branch.git("submodule", "add", "--quiet", library.path, "lib")
    branch.commit()
    branch.git("switch", "--quiet", "--force-create", "work")
    branch.start(contract(criterion(command="grep fixed lib/lib.txt"), allowed_scope=["lib/lib.txt"]))
    branch.write("lib/lib.txt", "fixed\n")
    branch.complete()
    inner = branch.at(branch.path / "lib")
    inner.commit()
    inner.git("push", "--quiet", "origin", "HEAD:refs/heads/fix")
    assert "git submodule update" in audit(branch).message
    outcome = clone_of(branch, "--recurse-submodules").clear("audit", "--base", "origin/main")
    assert (outcome.data["changed"], outcome.notices) == (["lib/lib.txt"], ["to_vouch_for"])


def test_committed_output_is_told_and_a_check_that_rewrites_the_code_holds(branch):
    check = 'grep fixed src/app.txt; date +%N > out.txt; [ -z "${CI:-}" ] || echo 0 > billing/rates.txt'
    branch.start(contract(criterion(command=check, artifacts=["out.txt"])))
    fix(branch)
    branch.complete()
    assert list(vouched(audit(branch))) == ["out.txt"]
    held = clone_of(branch).geness("audit", "--base", "origin/main", env={"CI": "true"})
    assert (held.codes, "billing/rates.txt" in held.message) == (["criterion_indeterminate"], True)


def test_changes_with_no_task_hold_and_no_changes_are_clear(branch):
    assert audit(branch).notices == ["unchanged"]
    fix(branch)
    held = audit(branch)
    assert (held.codes, "belongs to no task" in held.message) == (["out_of_scope"], True)


def test_a_cancelled_task_is_not_run_and_excuses_nothing(running):
    running.git("switch", "--quiet", "--create", "work")
    running.approve(running.geness("cancel"))
    outcome = audit(running)
    assert (outcome.decision, outcome.notices) == ("CLEAR", ["not_audited"])
    running.fix()
    assert "which is CANCELLED" in audit(running).message


def test_a_forged_cancellation_holds(done):
    done.edit(f"{done.dir}/run.md", 'state = "COMPLETED"', 'state = "CANCELLED"')
    assert audit(done).codes == ["task_damaged", "out_of_scope"]
    done.git("reset", "--soft", "main")
    assert audit(done).codes == ["out_of_scope"]


def test_older_tasks_folders(done):
    done.git("branch", "--force", "main")
    done.edit(done.spec, "# Fix the app", "# Mend the app")
    assert "edits an ended task" in told(outcome := audit(done), "to_vouch_for")[done.dir]
    assert (outcome.decision, outcome.data["audited"]) == ("CLEAR", [])
    done.write("src/more.txt", "")
    done.edit(done.spec, '"src",', '"src", "billing",')
    assert audit(done).codes == ["contract_changed", "out_of_scope"]
    done.git("reset", "--quiet", "--hard", "main")
    done.git("mv", done.dir, done.dir.replace("fix-the-app", "again"))
    assert "the record of the older task" in audit(done).message
    shutil.rmtree(done.path / ".geness/tasks")
    assert (audit(done).decision, "deletes" in told(audit(done), "to_vouch_for")[done.dir]) == ("CLEAR", True)


def test_a_task_whose_contract_was_merged_first(running):
    running.commit("Agree on the contract")
    running.git("switch", "--quiet", "--create", "work")
    running.fix()
    running.complete()
    outcome = audit(running)
    assert (outcome.decision, len(outcome.data["audited"])) == ("CLEAR", 1)


def test_a_damaged_folder_is_named_and_holds(done):
    damage = [
        ("run.md", "geness:record", "other", "task_damaged"),
        ("run.md", 'why = "verified"', "why = 1", "task_damaged"),
        ("run.md", 'path = "src/app.txt"', 'path = "../app.txt"', "task_damaged"),
        ("run.md", 'commit = "', 'commit = "--all', "task_damaged"),
        ("run.md", "schema_version = 1", "schema_version = 2", "format_too_new"),
        ("spec.md", "goal =", "goal", "task_damaged"),
        ("spec.md", "actor =", "author =", "task_damaged"),
        ("spec.md", "geness:receipt", "other", "task_damaged"),
        ("plan.md", "geness:plan", "other", "task_damaged"),
    ]
    for name, old, new, code in damage:
        kept = done.document(name)
        done.edit(f"{done.dir}/{name}", old, new)
        amend(done)
        held = done.geness("audit", "--base", "main")
        assert (held.codes[0], held.subjects[0].startswith(done.dir)) == (code, True), (name, new)
        done.write(f"{done.dir}/{name}", kept)


def test_a_clone_that_lacks_history_says_what_to_fetch(done):
    clone = clone_of(done, "--depth=1")
    unknown = clone.geness("audit", "--base", "origin/main")
    assert unknown.codes == ["invalid_input"]
    clone.git(*re.search(r"`git (fetch .*)`", unknown.message)[1].split())
    assert clone.follow(unknown).decision == "CLEAR"
    assert clone.follow(clone.geness("audit", "--base", "main")).decision == "CLEAR"
    shallow = clone_of(done, "--depth=1", "--no-single-branch").geness("audit", "--base", "origin/main")
    assert (shallow.codes, "git fetch --unshallow" in shallow.message) == (["git_failed"], True)


@pytest.mark.parametrize("ref", ["--output=made", "--all", "", "main..work", "^main", "main:src"])
def test_a_ref_is_a_commit_and_never_an_option(branch, ref):
    assert branch.geness("audit", f"--base={ref}").codes == ["invalid_input"]
    assert branch.git("status", "--porcelain") == ""


def test_an_uncommitted_fix_does_not_count(done):
    done.edit("src/app.txt", "line 4", "four")
    assert done.geness("audit", "--base", "main").codes == ["uncommitted_changes"]


def test_a_dropped_standing_default_is_told_by_the_bases_file(tmp_path):
    repo = Repo.create(tmp_path, {**FILES, ".geness/defaults.toml": 'constraints = ["No new dependency"]'})
    repo.git("switch", "--quiet", "--create", "work")
    repo.start()
    repo.fix()
    repo.complete()
    assert 'dropped: the constraint \\"No new dependency' in json.dumps(audit(repo).json["notices"])


def test_the_branchs_text_stays_text_in_the_summary_and_the_terminal(branch):
    trick = "<img src=x> [a](b) ![c](d) `<b>` | # \x1b[2J"
    terms = contract(criterion(command="cat src/app.txt; grep fixed src/app.txt"), manual(required=False))
    terms["goal"] = terms["acceptance_criteria"][0]["outcome"] = trick
    terms["acceptance_criteria"][1]["manual"]["procedure"] = trick
    branch.start(terms)
    branch.write("src/app.txt", f"```\n{trick}\n")
    branch.write(f"{trick}\n# x", "")
    summary = branch.base / "summary.md"
    summary.write_text("Earlier.\n\n")
    assert audit(branch, "--summary", summary).codes == ["wrong_state", "out_of_scope", "criterion_failed"]
    page = MarkdownIt("js-default", {"html": True}).render(summary.read_text())
    assert page.startswith("<p>Earlier.</p>\n<h2>Geness audit: HOLD</h2>")
    assert not re.search(r"<(?:img|a|b|h1)\b|\x1b", page)
    assert "\x1b" not in branch.text("audit", "--base", "main")
    assert branch.geness("audit", "--base", "main", "--summary", branch.base).codes == ["invalid_input"]


def test_audit_is_never_let_out_of_a_sandbox():
    assert "audit" not in LET_OUT
    assert [pinned(host, "geness audit --base main", "/opt/geness") for host in ("claude", "codex")] == [None, None]


def workflow():
    return re.search(r"(?s)```yaml\n(.*?)```", (CHECKOUT / "docs/audit.md").read_text())[1]


def test_actionlint_passes_the_documented_workflow(folder):
    program = shutil.which("actionlint", path=folder.environment["PATH"])
    skip_unless(program, "actionlint is not installed; scripts/install-actionlint gets it")
    linted = subprocess.run([program, "-"], input=workflow(), env=folder.environment, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


@pytest.mark.parametrize(("base", "status", "heading"), [("main", 0, "CLEAR"), ("gone", 2, "ERROR")])
def test_the_workflows_command_writes_the_job_summary(done, base, status, heading):
    clone = clone_of(done)
    summary = clone.base / "summary.md"
    environment = clone.environment | {"GITHUB_BASE_REF": base, "GITHUB_STEP_SUMMARY": str(summary)}
    command = re.search(r"run: (geness audit.*)", workflow())[1]
    ran = subprocess.run(["bash", "-ec", command], cwd=clone.path, env=environment, capture_output=True)
    assert (ran.returncode, summary.read_text().split("\n")[0]) == (status, f"## Geness audit: {heading}")
