"""The gates, as pure rules: each gives every reason against passing."""

import pytest
from attrs import evolve
from harness import contract, criterion, manual, step
from situations import approved, changed, checked, earned, tried_on_the_old_code, with_task, written

from geness.model import gates
from geness.model.checks.evidence import Verdict
from geness.model.checks.recovery import Blocker
from geness.model.lifecycle import State
from geness.model.testguard.changes import Comparison, vanishing

STEPS = [step("S-1", "src"), step("S-2", "src/docs", depends_on=["S-1"])]
LOST_TEST = Comparison([vanishing("tests/test_a.py::test_a")])


def said(reasons):
    return [f"{reason.code} {reason.subject}" for reason in reasons]


def test_earned_work_may_complete():
    assert said(gates.completion_reasons(earned())) == said(gates.holding_reasons(earned())) == []


@pytest.mark.parametrize("state", [state for state in State if state not in (State.VERIFYING, State.COMPLETED)])
def test_only_a_task_that_is_being_verified_may_complete(state):
    assert said(gates.completion_reasons(with_task(earned(), state=state))) == [f"wrong_state {state}"]


SPOILED = {
    "out_of_scope billing/rates.txt": lambda good: changed(good, "billing/rates.txt"),
    "contract_changed spec.md": lambda good: evolve(good, written=written(contract(allowed_scope=["."]))),
    "plan_changed plan.md": lambda good: evolve(good, written=written(steps=STEPS)),
    "tests_changed tests/test_a.py::test_a": lambda good: evolve(good, tests=LOST_TEST),
    "evidence_missing AC-1": lambda good: evolve(good, evidence=()),
    "evidence_stale AC-1": lambda good: checked(evolve(good, evidence=()), tree="an earlier tree"),
    "criterion_failed AC-1": lambda good: checked(good, Verdict.FAIL),
    "criterion_indeterminate AC-1": lambda good: checked(good, Verdict.INDETERMINATE),
    "never_failed AC-1": lambda good: tried_on_the_old_code(good, failed=False),
}


@pytest.mark.parametrize("reason", SPOILED)
def test_one_flaw_holds_completion_and_status_says_the_same(reason):
    situation = SPOILED[reason](earned())
    assert said(gates.completion_reasons(situation))[0] == reason
    assert said(gates.holding_reasons(situation)) == said(gates.completion_reasons(situation))


def test_every_reason_is_given_at_once():
    situation = evolve(changed(approved(steps=STEPS), "README.md"), tests=LOST_TEST)
    assert said(gates.completion_reasons(situation)) == [
        "wrong_state RUNNING",
        "out_of_scope README.md",
        "tests_changed tests/test_a.py::test_a",
        "step_open S-1",
        "step_open S-2",
        "evidence_missing AC-1",
    ]


def test_a_blocked_task_names_its_block_instead_of_its_state():
    blocked = with_task(earned(), state=State.BLOCKED, blocker=Blocker("decision", "user", "Decide.", "Which?"))
    assert said(gates.completion_reasons(blocked)) == said(gates.work_reasons(blocked, "it")) == ["blocked decision"]


def test_an_optional_check_must_run_but_may_fail():
    situation = earned(contract(criterion(), criterion("AC-2", required=False)))
    assert said(gates.completion_reasons(situation)) == ["evidence_missing AC-2"]
    failed = checked(situation, Verdict.FAIL, "AC-2")
    assert said(gates.completion_reasons(failed)) == []
    assert said(gates.evidence_notices(failed)) == ["criterion_failed AC-2"]


def test_a_check_that_failed_on_this_tree_must_pass_three_times():
    situation = checked(checked(checked(earned(), Verdict.FAIL)))
    assert said(gates.completion_reasons(situation)) == ["evidence_missing AC-1"]
    assert said(gates.completion_reasons(checked(situation))) == []
    assert said(gates.evidence_notices(checked(situation))) == ["flaky AC-1"]


def test_a_waiver_stands_in_for_a_proof():
    unproven = tried_on_the_old_code(earned(), failed=False)
    assert said(gates.completion_reasons(with_task(unproven, waived=(unproven.task.proofs[0].subject,)))) == []


def test_a_step_is_finished_after_those_it_depends_on_and_only_if_its_paths_changed():
    situation = changed(approved(steps=STEPS), "src/app.txt")
    first, second = situation.task.steps
    assert said(gates.finish_reasons(situation, first, unchanged=False)) == []
    assert said(gates.finish_reasons(situation, second, unchanged=False)) == ["step_open S-1", "step_untouched S-2"]
    assert said(gates.finish_reasons(with_task(situation, finished_steps=(first,)), second, unchanged=True)) == []


def test_nobody_is_asked_to_look_at_a_tree_that_is_sure_to_change():
    good = earned(contract(criterion(), manual()))
    looked_at = good.contract.acceptance_criteria[1]
    assert not gates.is_premature(good, looked_at, is_named=False)
    for unsettled in (checked(good, Verdict.FAIL), changed(good, "README.md"), evolve(good, tests=LOST_TEST)):
        assert gates.is_premature(unsettled, looked_at, is_named=False)
        assert not gates.is_premature(unsettled, looked_at, is_named=True)
