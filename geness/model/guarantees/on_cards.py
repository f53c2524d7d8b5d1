"""Guarantees as the lines of a card."""

from collections.abc import Iterator, Sequence

from geness.model.guarantees.guarantee import Guarantee, is_for_tests
from geness.model.guarantees.picking import Pick
from geness.model.guarantees.shared import Shared, shared_checks
from geness.model.guarantees.words import words_in
from geness.model.spec.card_lines import Outline, criterion_lines
from geness.model.spec.contract import Contract, Criterion, Mechanical
from geness.model.speech import retold, tr
from geness.model.testguard.changes import Change, unagreed
from geness.model.wording import counted, listed, phrase, shortened

_COUNTED = {
    "to_run": phrase("{own_count} must still hold, by these commands from the repository:"),
    "left": phrase("{own_count} left to `geness audit`, for lack of time (`guarantee_seconds`)."),
    "unchecked": phrase("{own_count} not checked, since that takes a person or a verifier."),
}


def pick_outline(pick: Pick, contract: Contract) -> Outline:
    commands = [command_lines(shared) for shared in shared_checks(pick.to_run)]
    counts = {"to_run": len(pick.to_run), "left": pick.left, "unchecked": pick.unchecked}
    said = {key: [tr(_COUNTED[key], own_count=counted(count, "guarantee"))] for key, count in counts.items() if count}
    first = {"to_run": said.pop("to_run")} if pick.to_run else {}
    known = {item.id: item for item in pick.let_go}
    return {
        tr("Guarantees of earlier tasks"): first | {"\n".join(lines): lines for lines in commands} | said,
        tr("Guarantees that you give up"): {
            name: list(given_up_lines(known[name]))
            if name in known
            else [tr("{name}: its folder cannot be read.", name=name)]
            for name in contract.supersedes
        },
    }


def pick_cautions(pick: Pick, approved: Pick, contract: Contract) -> Iterator[str]:
    # An old grant is asked for again, by each task that runs its check.
    known = {item.id for item in approved.to_run}
    for shared in shared_checks(item for item in pick.to_run if item.id not in known and item.has_a_grant):
        fields = {"own_title": shared.title, "command": shortened(shared.check.command, 200)}
        if shared.check.unconfined:
            yield tr("{own_title} runs unconfined again: {command}", **fields)
        else:
            yield tr("{own_title} needs more than the sandbox again: {command}", **fields)
    loosened = [item for item in pick.to_run if _may_change(item, contract.execution.test_changes)]
    if loosened:
        outcomes = listed((f'"{shortened(item.outcome, 120)}"' for item in loosened), 3)
        yield tr(
            "The tests that may change are what proves {own_count}: {outcome_list}",
            own_count=counted(len(loosened), "guarantee"),
            outcome_list=outcomes,
        )
    if pick.damaged:
        yield tr(
            "Damaged or edited by hand, so their guarantees are skipped: {name_list}", name_list=listed(pick.damaged)
        )


def given_up_lines(guarantee: Guarantee) -> Iterator[str]:
    yield f"{guarantee.id}: {guarantee.outcome}"
    yield "  " + tr("from {slug}, {day}", slug=guarantee.slug, day=guarantee.time[:10])
    for decided in guarantee.decisions:
        said = retold(decided.quotation(phrase("You")))
        yield "  " + f"{shortened(decided.statement, 300)} {said}".strip()


def command_lines(shared: Shared) -> Sequence[str]:
    check, examples = shared.check, shared.parts[0].criterion.examples
    shown = Mechanical("" if examples else check.command, unconfined=check.unconfined, needs=check.needs)
    return list(criterion_lines(Criterion("", mechanical=shown, examples=examples)))[1:]


def _may_change(guarantee: Guarantee, test_changes: Sequence[str]) -> bool:
    named = [word.place for word in words_in(guarantee.command) if "::" in word.place]
    tests = named or guarantee.tests or filter(is_for_tests, guarantee.files)
    changes = [Change(*test.partition("::")[::2], "changed", "") for test in tests]
    return len(unagreed(changes, test_changes, ())) < len(changes)
