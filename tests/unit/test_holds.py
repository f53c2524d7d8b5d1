"""A hold that is only added to the table is heeded everywhere."""

import pytest
from attrs import evolve
from harness import contract, criterion, manual
from situations import changed, earned, tried_on_the_old_code

from geness.model.approvals.card import Reply
from geness.model.approvals.kinds import task_card
from geness.model.approvals.requests import card, request_code
from geness.model.codes import Code
from geness.model.guidance import next_steps
from geness.model.holds import gates, table
from geness.model.holds.hold import Adoption, Hold, Verification
from geness.model.request import Request
from geness.model.result import Next, Reason
from geness.model.spec.card_lines import Caution

TOO_BIG = Reason(Code.LIMIT_EXCEEDED, "src/app.txt", "It is too big.")
PLAIN = Hold((TOO_BIG.code,), lambda situation: [] if situation.task.waived else [TOO_BIG], lambda _: "Split it.")
ADOPTABLE = PLAIN._replace(
    adoption=Adoption(
        subjects=lambda situation: [] if situation.task.waived else ["its size"],
        lines=lambda _: [Caution("It will stay big."), "Big files"],
        accepted=lambda _, task: evolve(task, waived=("its size",)),
    )
)


@pytest.fixture
def add(monkeypatch):
    return lambda hold: monkeypatch.setattr(table, "HOLDS", (*table.HOLDS, hold))


def test_a_plain_hold_reaches_verify_done_status_next_and_the_worker(add):
    situation = earned()
    assert list(gates.completion_reasons(situation)) == []
    add(PLAIN)
    assert list(table.reasons_after_verify(situation, Verification({"AC-1"}, (), was_cut_short=False))) == [TOO_BIG]
    assert list(gates.completion_reasons(situation)) == list(gates.holding_reasons(situation)) == [TOO_BIG]
    assert next_steps(situation, ()) == (Next("agent", "geness verify", "Split it."),)
    assert (table.reasons_for_worker(situation), table.worker_can_mend(TOO_BIG)) == ([TOO_BIG], True)
    assert (table.is_adoptable(TOO_BIG), request_code(situation, "adopt", ())) == (False, None)


def test_nobody_is_asked_to_look_while_it_holds(add):
    situation = earned(contract(criterion(), manual()))
    looked_at = situation.contract.acceptance_criteria[1]
    assert not gates.is_premature(situation, looked_at, is_named=False)
    add(PLAIN)
    assert gates.is_premature(situation, looked_at, is_named=False)


def test_what_the_user_cannot_accept_is_mended_before_they_are_asked(add):
    add(PLAIN)
    assert next_steps(tried_on_the_old_code(earned(), failed=False), ())[0].run == "geness verify"


def test_an_adoptable_hold_joins_the_one_card_and_ends_with_its_approval(add):
    situation = changed(earned(), "README.md")
    without = request_code(situation, "adopt", ())
    add(ADOPTABLE)
    code = request_code(situation, "adopt", ())
    assert code not in (None, without)
    _, body, cautions, _ = card(situation, "adopt", (), code).split("\n\n")
    assert (body.endswith("README.md\nBig files"), cautions.endswith("\n! It will stay big.")) == (True, True)
    task = task_card("adopt").approved(situation, Reply(Request("adopt", code, ""), "script", "now")).task
    assert (list(task.adopted), list(ADOPTABLE.reasons(evolve(situation, task=task)))) == (["README.md"], [])
