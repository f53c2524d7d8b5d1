"""What `next` says, as a pure rule."""

import pytest
from attrs import evolve
from harness import contract, step
from situations import approved, changed, checked, earned, tried_on_the_old_code, with_task, written

from geness.model.checks.evidence import Verdict
from geness.model.checks.recovery import Blocker
from geness.model.guidance import next_steps
from geness.model.lease import Lease
from geness.model.lifecycle import State
from geness.model.request import Request

STEPS = [step("S-1", "src"), step("S-2", depends_on=["S-1"])]


def blocked():
    return with_task(approved(State.BLOCKED), blocker=Blocker("decision", "user", "Decide.", "Which?"))


def after_a_rejection(situation, kind, note=""):
    return evolve(situation, requests=(Request(kind, "code", "card", answer="rejected", note=note),))


def half_way():
    situation = approved(steps=STEPS)
    return with_task(situation, finished_steps=situation.task.steps[:1])


STEPS_AFTER = {
    "drafting": (lambda: approved(State.INTERVIEWING), "geness contract"),
    "approved": (lambda: approved(State.PLAN_APPROVED), "geness impl"),
    "running": (approved, "geness verify"),
    "a first step": (lambda: approved(steps=STEPS), "geness impl --finish S-1"),
    "a second step": (half_way, "geness impl --finish S-2"),
    "work for the other host": (lambda: evolve(approved(), is_for_a_worker=True), "geness impl --delegate"),
    "a failed check": (lambda: checked(earned(), Verdict.FAIL), "geness verify"),
    "a proof yet to try": (lambda: with_task(earned(), proofs=()), "geness verify"),
    "a check that cannot fail": (lambda: tried_on_the_old_code(earned(), failed=False), "geness adopt"),
    "a stray edit": (lambda: changed(earned(), "README.md"), "geness adopt"),
    "an edited contract": (lambda: evolve(earned(), written=written(contract(allowed_scope=["."]))), "geness contract"),
    "an edited plan": (lambda: evolve(earned(), written=written(steps=STEPS)), "geness plan"),
    "earned": (earned, "geness done"),
    "paused": (lambda: with_task(approved(State.PAUSED), paused_from=State.RUNNING), "geness resume --task 0000000a"),
    "blocked": (blocked, "geness resume"),
    "failed": (lambda: approved(State.FAILED), "geness reopen"),
    "no holder": (lambda: evolve(earned(), lease=Lease()), "geness resume"),
    "another holder": (lambda: evolve(earned(), lease=Lease("other", 2)), "geness resume --takeover"),
}


@pytest.mark.parametrize("name", STEPS_AFTER)
def test_the_agent_is_given_one_step(name):
    situation, run = STEPS_AFTER[name]
    assert [(step.actor, step.run) for step in next_steps(situation(), ())] == [("agent", run)]


def test_pending_cards_come_before_all_else():
    pending = [Request("adopt", "first", "card"), Request("attest", "second", "card")]
    steps = next_steps(changed(earned(), "README.md"), pending)
    assert [(step.actor, step.run) for step in steps] == [
        ("user", "geness approve first"),
        ("user", "geness approve second"),
    ]


def test_the_step_that_would_bring_a_rejected_card_back_gives_the_users_reason():
    (step,) = next_steps(after_a_rejection(changed(earned(), "README.md"), "adopt", "Not that file."), ())
    assert (step.run, "last adopt card was rejected: Not that file." in step.do) == ("geness adopt", True)
    assert next_steps(after_a_rejection(earned(), "adopt"), ()) == next_steps(earned(), ())


def test_after_the_user_keeps_a_block_the_next_step_is_theirs():
    (step,) = next_steps(after_a_rejection(blocked(), "unblock"), ())
    assert (step.actor, step.run) == ("user", "geness cancel")
