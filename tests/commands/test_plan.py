import pytest
from harness import contract, criterion, step


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([step("S-1", ac_refs=[])], "No step covers"),
        ([step("S-1", ac_refs=["AC-1", "AC-9"])], "AC-9"),
        ([step("S-1", "billing/rates.txt")], "outside the scope"),
        ([step("S-1", "src/../billing")], "not a path below"),
        ([step("S-1", depends_on=["S-9"])], "S-9"),
        ([step("S-1", depends_on=["S-2"]), step("S-2", depends_on=["S-1"])], "wait for each other"),
    ],
)
def test_an_invalid_plan_stays_off_the_card_and_is_held(drafted, steps, said):
    drafted.write_plan(*steps)
    asked = drafted.propose()
    assert ("Plan" in asked.card, asked.notices) == (False, ["plan_invalid"])
    drafted.approve(asked)
    held = drafted.geness("impl")
    assert (held.state, held.codes) == ("PREFLIGHT", ["plan_invalid"])
    assert said in held.message


def test_a_changed_plan_holds_until_the_user_sees_the_difference(repo):
    repo.start(steps=[step("S-1", "src/app.txt"), step("S-2", "src/b.txt")])
    repo.fix()
    repo.clear("impl", "--finish", "S-1")
    repo.write_plan(step("S-1", "src/app.txt"))
    for command in (["impl"], ["verify"], ["check-write", "src/app.txt"]):
        assert repo.geness(*command).codes == ["plan_changed"]
    asked = repo.geness("plan")
    assert "Plan\n- S-2: S-2 is done." in asked.card
    assert "S-1" not in asked.card
    repo.approve(asked)
    assert repo.clear("impl").data["finished"] == ["S-1"]
    repo.complete()


def test_a_changed_step_is_open_again(repo):
    repo.start(contract(plan_approval="policy"), steps=[step("S-1")])
    repo.clear("impl", "--finish", "S-1")
    repo.clear("plan", repo.scratch("plan.json", {"steps": [step("S-1", outcome="Something more.")]}))
    assert repo.clear("impl").data["open"] == ["S-1"]


def test_policy_does_not_approve_once_files_changed_before_the_first_approval(drafted):
    drafted.fix()
    drafted.approve(drafted.propose(contract(plan_approval="policy")))
    drafted.write_plan(step("S-1", "src"))
    assert drafted.geness("plan").codes == ["approval_required"]


def test_steps_finish_in_order_and_may_say_that_nothing_changed(repo):
    started = repo.start(steps=[step("S-1", "src/a.txt"), step("S-2", "src/app.txt", depends_on=["S-1"])])
    assert [ready["id"] for ready in started.data["ready"]] == ["S-1"]
    assert repo.geness("impl", "--finish", "S-2").codes == ["step_open", "step_untouched"]
    assert repo.geness("impl", "--finish", "S-3").codes == ["invalid_input"]
    assert repo.clear("impl", "--finish", "S-1", "--unchanged").next[0]["run"] == "geness impl --finish S-2"
    assert "said to need no change" in repo.document("run.md")


def test_preflight_tells_how_each_check_behaves_and_counts_for_nothing(repo):
    started = repo.start(
        contract(
            criterion(),
            criterion("AC-2", "test -d src"),
            criterion("AC-3", "test -d src", regression=True),
            criterion("AC-4", "no-such-program"),
            criterion("AC-5", "no-such-program", preflight=False),
            criterion("AC-6", "date > out.txt; false"),
        )
    )
    notices = [(notice["code"], notice["subject"]) for notice in started.json["notices"]]
    assert notices == [("passes_before_work", "AC-2"), ("check_cannot_run", "AC-4"), ("check_writes_files", "AC-6")]
    assert "out.txt" in started.json["notices"][2]["message"]
    status = repo.clear("status")
    assert (set(status.verdicts.values()), status.data["attempts"]) == ({"NOT_RUN"}, 0)


def test_preflight_holds_during_a_merge(repo):
    repo.git("checkout", "--quiet", "-b", "side")
    repo.write("src/side.txt", "x")
    repo.commit()
    repo.git("checkout", "--quiet", "main")
    repo.git("merge", "--quiet", "--no-ff", "--no-commit", "side")
    repo.clear("brief", "start", "--quick", "Fix the app")
    repo.approve(repo.propose())
    assert repo.geness("impl").codes == ["git_busy"]
    repo.git("commit", "--quiet", "--no-edit")
    assert repo.clear("impl").state == "RUNNING"


def test_preflight_checks_the_scope(drafted):
    drafted.write("stray.txt", "x")
    asked = drafted.propose()
    assert "! Already changed, outside the scope: stray.txt" in asked.card
    drafted.approve(asked)
    held = drafted.geness("impl")
    assert held.codes == ["out_of_scope"]
    assert drafted.follow(drafted.approve(drafted.follow(held))).state == "RUNNING"
