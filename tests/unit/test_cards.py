"""Each kind of card has one whole definition."""

from typing import get_args

import pytest
from harness import contract, manual
from situations import approved

from geness.model.approvals.card import TaskCard
from geness.model.approvals.kinds import card_of
from geness.model.approvals.requests import card
from geness.model.request import Kind, Request


def test_each_kind_has_a_definition_of_its_own():
    cards = {kind: card_of(kind) for kind in get_args(Kind)}
    assert len(set(map(type, cards.values()))) == len(cards)
    assert {kind: not isinstance(found, TaskCard) for kind, found in cards.items()} == {
        kind: Request(kind, "", "").is_about_a_lesson for kind in cards
    }


@pytest.mark.parametrize("left_out", ["subject", "lines", "approved", "rejected"])
def test_a_kind_that_lacks_a_part_cannot_be_made(left_out):
    parts = {name: lambda *_: None for name in ("subject", "lines", "approved", "rejected") if name != left_out}
    with pytest.raises(TypeError, match=left_out):
        type("Forgetful", (TaskCard,), parts)()


def test_a_users_text_is_not_taken_for_a_warning():
    text = card(approved(terms=contract(manual("! AC"))), "attest", ("! AC",), "00000000")
    assert text.split("\n\n")[1].startswith("! AC: It looks right.\n  manual: Open the page.")
