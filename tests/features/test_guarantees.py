"""What a completed task proved binds the later ones, until the user lets it go."""

import shutil

import pytest
from confined import CLAUDE, require_backend, users_home
from frozen import FROZEN, thaw
from harness import contract, criterion, manual
from history import (
    ADD,
    ADDS,
    BROKEN_ADD,
    DECISION,
    MUL,
    PYTEST,
    TEST_ADD,
    TEST_MUL,
    USERS_WORDS,
    begin_mul,
    calculator,
    finish,
    statuses,
    task_id,
    terms,
    write_all,
    write_mul,
)
from review import audit, clone_of, told

OWN = f"{PYTEST} tests/test_mul.py"


@pytest.fixture
def calc(tmp_path):
    repo = calculator(tmp_path)
    repo.first, repo.old_dir = f"{task_id(repo)}/AC-1", repo.dir
    repo.git("switch", "--quiet", "--create", "work")
    return repo


def runs_of_guarantees(outcome):
    return [line for line in outcome.stderr.splitlines() if line.startswith("Guarantee") and line[-2:] == " s"]


def test_work_that_breaks_a_guarantee_holds_until_it_is_mended_and_costs_no_card(calc):
    card = begin_mul(calc)
    assert "1 guarantee must still hold" in card
    assert f"$ {PYTEST} tests/test_add.py" in card
    write_mul(calc, BROKEN_ADD)
    held = calc.geness("verify")
    assert (held.codes, held.subjects) == (["guarantee_broken"], [calc.first])
    for text in (ADDS, DECISION, USERS_WORDS, "Should sums be rounded?", "assert -1 == 5"):
        assert text in held.message
    assert calc.geness("done").codes == ["guarantee_broken"]
    assert "assert -1 == 5" in calc.clear("show", calc.first).data["output"]
    write_mul(calc)
    calc.complete()
    assert "Guarantees of earlier tasks: 1 kept." in calc.document("verification.md")
    assert calc.commands.count("approve") == 2
    assert audit(calc).data["guarantees"] == [{"id": calc.first, "outcome": ADDS, "status": "kept"}]


def test_a_scope_that_reaches_no_guarantee_has_none_on_its_card(calc):
    assert "uarantee" not in begin_mul(calc, terms("grep Multiply README.md", scope=["README.md"]))


def test_a_guarantee_that_fails_on_the_baseline_too_is_a_notice(calc):
    calc.write("calc.py", BROKEN_ADD)
    calc.commit("Broken without Geness")
    calc.git("branch", "--force", "main")
    begin_mul(calc)
    write_mul(calc, BROKEN_ADD)
    assert "without the work too" in told(calc.clear("verify"), "guarantee_broken")[calc.first]
    calc.clear("done")
    audited = audit(calc)
    assert (audited.decision, list(told(audited, "guarantee_broken"))) == ("CLEAR", [calc.first])


def test_one_red_test_on_the_baseline_does_not_excuse_the_others(calc):
    calc.write("tests/test_add.py", TEST_ADD + "\n\ndef test_red():\n    assert add(1, 1) == 3\n")
    begin_mul(calc)
    write_mul(calc, BROKEN_ADD)
    assert calc.geness("verify").codes == ["guarantee_broken"]


def test_breaking_it_in_the_same_way_again_and_again_ends_at_the_user(calc):
    begin_mul(calc)
    write_mul(calc, BROKEN_ADD)
    assert [calc.geness("verify").state for _ in range(3)] == ["VERIFYING", "VERIFYING", "BLOCKED"]


def test_an_edit_to_the_old_folder_drops_nothing_once_the_card_is_out(calc):
    calc.clear("brief", "start", "--quick", "Multiply")
    asked = calc.propose(terms(OWN))
    shutil.rmtree(calc.path / calc.old_dir)
    calc.approve(asked)
    amended = calc.propose(terms(OWN, constraints=["No new dependency."]))
    assert "uarantee" not in amended.card
    calc.approve(amended)
    calc.clear("impl")
    write_mul(calc, BROKEN_ADD)
    assert calc.geness("verify").codes == ["guarantee_broken"]


def test_the_code_of_the_request_covers_the_guarantees(calc):
    calc.clear("brief", "start", "--quick", "Multiply")
    first = calc.propose(terms(OWN))
    calc.configure("guarantee_seconds = 0")
    second = calc.propose(terms(OWN))
    assert "1 guarantee left to `geness audit`" in second.card
    assert "must still hold" not in second.card
    assert calc.geness("approve", first.code, "--scripted").codes == ["request_stale"]
    calc.approve(second)
    calc.clear("impl")
    write_mul(calc, BROKEN_ADD)
    calc.complete()
    assert audit(calc).codes == ["guarantee_broken"]


def test_a_contract_supersedes_a_guarantee_when_its_task_completes(calc):
    card = begin_mul(calc, terms(OWN, supersedes=[calc.first]))
    assert f"Guarantees that you give up\n  {calc.first}: {ADDS}" in card
    assert "must still hold" not in card
    assert statuses(calc) == {calc.first: "standing"}
    write_mul(calc, BROKEN_ADD)
    calc.complete()
    assert statuses(calc, "--all") == {calc.first: "superseded", f"{task_id(calc)}/AC-1": "standing"}
    assert calc.first not in statuses(calc)
    audited = audit(calc)
    assert audited.decision == "CLEAR"
    assert ADDS in told(audited, "to_vouch_for")[calc.first]
    assert "Guarantees given up" in calc.text("report")
    assert f"Superseded under task {task_id(calc)}, multiply" in calc.text("report", "--all")


def test_supersedes_must_name_a_guarantee(calc):
    calc.clear("brief", "start", "--quick", "Multiply")
    held = calc.propose(terms(OWN, supersedes=[calc.first[:-1] + "7"]))
    assert held.codes == ["contract_incomplete"]
    assert f"Did you mean `{calc.first}`?" in held.message


def test_the_user_can_give_a_guarantee_up_after_a_hold(calc):
    begin_mul(calc)
    write_mul(calc, BROKEN_ADD)
    asked = calc.follow(calc.geness("verify"))
    assert f"{calc.first}: {ADDS}" in asked.card
    assert calc.follow(calc.approve(asked)).state == "COMPLETED"
    assert statuses(calc, "--all")[calc.first] == "given_up"
    assert audit(calc).decision == "CLEAR"


def test_an_earlier_task_of_the_same_branch_can_be_superseded(calc):
    begin_mul(calc)
    write_mul(calc)
    calc.complete()
    again = terms("grep 'a \\*\\* b' calc.py", supersedes=[f"{task_id(calc)}/AC-1"])
    finish(calc, "Raise", again, {"calc.py": calc.read("calc.py").replace("*", "**")})
    assert audit(calc).decision == "CLEAR"


def test_defaults_optional_criteria_and_checks_of_one_change_do_not_pile_up(repo):
    passing = criterion("AC-2", "grep -c fixed src/app.txt") | {"lasting": False}
    others = [criterion("default:lint", "test -s src/app.txt", regression=True), criterion("AC-3", required=False)]
    repo.clear("brief", "start", "--quick", "Fix the app")
    asked = repo.propose(contract(criterion(), passing, *others, manual()))
    assert "later tasks need not keep it" in asked.card
    repo.approve(asked)
    repo.clear("impl")
    repo.fix()
    repo.approve(repo.geness("verify"))
    repo.clear("done")
    name = task_id(repo)
    assert statuses(repo, "--check") == {f"{name}/AC-1": "kept", f"{name}/AC-M": "unchecked"}
    assert "1 guarantee not checked" in begin_mul(repo, contract())


MOVED = {
    "file": ("tests/test_add.py", {"tests/test_add.py": None, "tests/unit/test_sum.py": TEST_ADD}),
    "test": ("tests/test_add.py::test_add", {"tests/test_add.py": TEST_ADD.replace("test_add", "test_sum")}),
}


@pytest.mark.parametrize("way", MOVED)
def test_a_guarantee_follows_its_tests(tmp_path, way):
    named, files = MOVED[way]
    repo = calculator(tmp_path, f"{PYTEST} {named}")
    first = f"{task_id(repo)}/AC-1"
    repo.git("switch", "--quiet", "--create", "work")
    begin_mul(repo, terms("grep add calc.py", execution={"test_changes": ["tests"]}))
    write_all(repo, {**files, "calc.py": BROKEN_ADD})
    assert "test_sum" in repo.geness("verify").message
    repo.write("calc.py", ADD)
    repo.complete()
    (row,) = (row for row in repo.clear("guarantees", "--check").data["guarantees"] if row["id"] == first)
    assert (row["status"], "test_sum" in row["command"]) == ("kept", True)
    assert audit(repo).data["guarantees"][0]["status"] == "kept"


def test_a_guarantee_follows_a_move_that_no_task_made(calc):
    calc.git("mv", "tests/test_add.py", "tests/test_sum.py")
    calc.commit("Rename")
    assert statuses(calc, "--check", "tests/test_sum.py") == {calc.first: "kept"}


def test_a_guarantee_ends_when_the_user_agreed_to_delete_its_tests(calc):
    card = begin_mul(calc, terms(OWN, execution={"test_changes": ["tests/test_add.py"]}))
    assert f'! The tests that may change are what proves 1 guarantee: "{ADDS}"' in card
    write_mul(calc, "")
    write_all(calc, {"tests/test_add.py": None})
    assert list(told(calc.clear("verify"), "guarantee_ended")) == [calc.first]
    calc.clear("done")
    assert statuses(calc, "--all")[calc.first] == "tests_deleted"
    assert audit(calc).decision == "CLEAR"


def test_deleting_its_tests_unasked_does_not_end_it(calc):
    begin_mul(calc)
    write_mul(calc, "")
    write_all(calc, {"tests/test_add.py": None})
    assert calc.geness("verify").codes == ["tests_changed", "guarantee_broken"]


def test_identical_commands_run_once_and_tests_that_just_passed_not_at_all(calc):
    same = terms(f"{PYTEST} tests/test_add.py")
    finish(calc, "Say so", same, {"calc.py": f"# Sums.\n{ADD}"})
    assert "2 guarantees must still hold" in (card := begin_mul(calc))
    assert card.count("test_add.py") == 1
    write_mul(calc)
    assert len(runs_of_guarantees(calc.clear("verify"))) == 1
    calc.approve(calc.propose(terms("python -m pytest tests")))
    calc.clear("impl")
    assert runs_of_guarantees(calc.clear("verify")) == []
    assert "2 kept" in calc.document("verification.md")


def test_what_an_old_check_writes_is_no_change_of_the_new_task(repo):
    writing = criterion(command="grep fixed src/app.txt > found.log", preflight=False)
    finish(repo, "Fix", contract(writing, generated=["found.log"]), {"src/app.txt": "fixed\n"})
    (repo.path / "found.log").unlink()
    finish(repo, "More", terms("grep more src/app.txt", scope=["src"]), {"src/app.txt": "fixed more\n"})
    assert "1 kept" in repo.document("verification.md")
    assert not (repo.path / "found.log").exists()


def test_examples_are_guarantees_too(repo):
    shown = {"id": "AC-1", "outcome": "It says so.", "examples": [{"run": "head -1 src/app.txt", "prints": "fixed"}]}
    finish(repo, "Fix", contract(shown), {"src/app.txt": "fixed\n"})
    assert "example: $ head -1 src/app.txt" in begin_mul(repo, terms("grep more src/app.txt", scope=["src"]))
    repo.write("src/app.txt", "more\nfixed\n")
    assert repo.geness("verify").codes == ["guarantee_broken"]


def test_two_branches_that_break_each_other_are_caught_after_the_rebase(calc):
    double = {
        "twice.py": "from calc import add\n\n\ndef twice(n):\n    return add(n, n)\n",
        "tests/test_twice.py": "from twice import twice\n\n\ndef test_twice():\n    assert twice(4) == 8\n",
    }
    theirs = finish(calc, "Double", terms(f"{PYTEST} tests/test_twice.py", scope=["twice.py", "tests"]), double)
    assert audit(calc).decision == "CLEAR"
    calc.git("switch", "--quiet", "--create", "other", "main")
    distinct = "def add(a, b):\n    return sum({a, b})\n"
    finish(calc, "Count each once", terms("grep sum calc.py", scope=["calc.py"]), {"calc.py": distinct})
    assert audit(calc).decision == "CLEAR"
    calc.git("branch", "--force", "main", "work")
    calc.git("rebase", "--quiet", "main")
    held = audit(calc)
    assert (held.codes, held.subjects) == (["guarantee_broken"], [theirs])


def test_audit_reads_the_guarantees_from_the_base(calc):
    shutil.rmtree(calc.path / calc.old_dir)
    assert "uarantee" not in begin_mul(calc)
    write_mul(calc, BROKEN_ADD)
    calc.complete()
    assert audit(calc).codes == ["guarantee_broken"]


def test_a_nightly_job_needs_no_home_and_goes_by_the_check_alone(calc):
    clone = clone_of(calc)
    clone.write("calc.py", f"# Changed, and still right.\n{ADD}")
    checked = clone.clear("guarantees", "--check")
    assert len(runs_of_guarantees(checked)) == 1
    clone.write("calc.py", BROKEN_ADD)
    held = clone.geness("guarantees", "--check")
    assert (held.codes, held.subjects, held.exit_status) == (["guarantee_broken"], [calc.first], 1)
    assert statuses(clone, "--check", "README.md") == {}


def test_the_living_spec_has_the_last_known_result(calc):
    assert "says its task's record" in calc.text("report", "--all")
    calc.write("calc.py", BROKEN_ADD)
    calc.geness("guarantees", "--check")
    calc.clear("report", "--all", "--output", page := calc.base / "board.html")
    for text in ("Living spec", ADDS, DECISION, USERS_WORDS, "Failed here on"):
        assert text in page.read_text()


DAMAGE = {
    "edited": lambda repo: repo.edit(f"{repo.old_dir}/spec.md", "tests/test_add.py", "tests; touch ran"),
    "conflicted": lambda repo: repo.edit(f"{repo.old_dir}/run.md", "state =", "<<<<<<< HEAD\nstate ="),
    "emptied": lambda repo: repo.write(f"{repo.old_dir}/spec.md", b"\xff\x00"),
    "halved": lambda repo: (repo.path / repo.old_dir / "run.md").unlink(),
}


@pytest.mark.parametrize("way", DAMAGE)
def test_a_damaged_folder_is_named_and_skipped(calc, way):
    DAMAGE[way](calc)
    for command in (["guarantees", "--check"], ["why", "calc.py"]):
        outcome = calc.clear(*command)
        assert (outcome.data["guarantees"], list(told(outcome, "task_damaged"))) == ([], [calc.old_dir])
    assert calc.old_dir.rpartition("/")[2] in begin_mul(calc, terms("grep -c x calc.py", supersedes=[calc.first]))
    calc.write("calc.py", "x = 1\n")
    calc.complete()
    assert not (calc.path / "ran").exists()


def test_an_old_grant_is_asked_for_again_and_an_agent_gets_none_without_a_card(repo):
    require_backend()
    outside = users_home(repo) / "reached"
    command = f"grep fixed src/app.txt && touch {outside}"
    finish(repo, "Fix", contract(criterion(command=command, unconfined=True)), {"src/app.txt": "fixed\n"})
    first = f"{task_id(repo)}/AC-1"
    outside.unlink()
    for agent in (CLAUDE, {"GENESS_MCP": "1"}):
        held = repo.geness("guarantees", "--check", env=agent)
        assert (held.codes, list(told(held, "not_proven")), outside.exists()) == (["guarantee_broken"], [first], False)
    card = begin_mul(repo, terms("grep more src/app.txt", scope=["src"]), env=CLAUDE)
    assert f"! Guarantee {first} runs unconfined again" in card
    repo.write("src/app.txt", "fixed more\n")
    repo.clear("verify", env=CLAUDE)
    assert outside.exists()


def test_in_an_agents_verify_a_guarantee_runs_confined(repo):
    require_backend()
    outside = users_home(repo) / "reached"
    command = f"touch {outside} || true; grep fixed src/app.txt"
    finish(repo, "Fix", contract(criterion(command=command)), {"src/app.txt": "fixed\n"})
    outside.unlink()
    begin_mul(repo, terms("grep more src/app.txt", scope=["src"]), env=CLAUDE)
    repo.write("src/app.txt", "more\n")
    assert (repo.geness("verify", env=CLAUDE).codes, outside.exists()) == (["guarantee_broken"], False)


def test_when_the_time_has_run_out_the_rest_is_left_to_audit(repo):
    checks = [criterion(f"AC-{n}", f"grep -m{n} fixed src/app.txt", preflight=False, regression=True) for n in (1, 2)]
    finish(repo, "Fix", contract(*checks), {"src/app.txt": "fixed\n"})
    begin_mul(repo, terms("grep more src/app.txt", scope=["src"]))
    repo.configure("guarantee_seconds = 0")
    repo.write("src/app.txt", "more\n")
    verified = repo.clear("verify")
    assert (runs_of_guarantees(verified), verified.notices) == ([], ["not_proven"])
    repo.clear("done")
    assert "2 not run for lack of time" in repo.document("verification.md")


def test_a_cancelled_revision_gives_up_nothing(calc):
    begin_mul(calc)
    write_mul(calc)
    calc.complete()
    calc.approve(calc.geness("revise", "--note", "Tidy up"))
    calc.clear("impl")
    write_mul(calc, BROKEN_ADD)
    assert calc.geness("verify").codes == ["guarantee_broken"]
    calc.approve(calc.geness("adopt"))
    assert set(statuses(calc).values()) == {"standing"}
    calc.approve(calc.geness("cancel"))
    assert statuses(calc) == {calc.first: "standing", f"{task_id(calc)}/AC-1": "standing"}


def test_the_folders_that_the_first_release_completed_are_guarantees(tmp_path):
    repo = thaw(FROZEN / "0.1.0", tmp_path)
    listed = repo.clear("guarantees")
    assert (len({row["task"] for row in listed.data["guarantees"]}), listed.notices) == (2, [])
    assert all(row["user_said"] for row in repo.clear("why", ".").data["decisions"])


def test_a_failed_command_breaks_all_that_share_it_and_the_one_whose_test_failed_is_told_first(tmp_path):
    repo = calculator(tmp_path, PYTEST)
    first = f"{task_id(repo)}/AC-1"
    second = finish(repo, "Multiply", terms(PYTEST), {"calc.py": ADD + MUL, "tests/test_mul.py": TEST_MUL})
    begin_mul(repo, terms("grep mul calc.py"))
    repo.edit("calc.py", "a * b", "a ** b")
    assert repo.geness("verify").subjects == [second, first]
    write_all(repo, {"tests/test_mul.py": None})
    asked = repo.follow(repo.geness("verify"))
    assert first not in asked.card
    repo.approve(asked)
    repo.complete()
    assert [statuses(repo, "--all")[name] for name in (first, second)] == ["standing", "tests_deleted"]


def test_a_check_that_only_a_scratch_copy_fails_excuses_nothing(repo):
    command = "git ls-files src && grep fixed src/app.txt"
    finish(repo, "Fix", terms(command, scope=["src"]), {"src/app.txt": "fixed\n"})
    begin_mul(repo, terms("grep more src/app.txt", scope=["src"]))
    repo.write("src/app.txt", "more\n")
    held = repo.geness("verify")
    assert (held.codes, "does not work in a scratch copy" in held.message) == (["guarantee_broken"], True)


def test_audit_lets_a_later_task_outdate_a_check_that_was_not_to_last(repo):
    repo.git("switch", "--quiet", "--create", "work")
    finish(repo, "Fix", contract(criterion() | {"lasting": False}), {"src/app.txt": "fixed\n"})
    finish(repo, "More", terms("grep more src/app.txt", scope=["src"]), {"src/app.txt": "more\n"})
    audited = audit(repo)
    assert audited.decision == "CLEAR"
    assert "It was not to last" in "".join(told(audited, "not_proven").values())
