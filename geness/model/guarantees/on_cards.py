"""Guarantees as the lines of a card."""

from collections.abc import Iterator, Sequence

from geness.model.guarantees.guarantee import Guarantee, is_for_tests
from geness.model.guarantees.picking import Pick
from geness.model.guarantees.shared import Shared, shared_checks
from geness.model.guarantees.words import words_in
from geness.model.spec.card_lines import Outline, criterion_lines
from geness.model.spec.contract import Contract, Criterion, Mechanical
from geness.model.testguard.changes import Change, unagreed
from geness.model.wording import counted, listed, shortened


def pick_outline(pick: Pick, contract: Contract) -> Outline:
    commands = [command_lines(shared) for shared in shared_checks(pick.to_run)]
    counts = {
        "to_run": (len(pick.to_run), "must still hold, by these commands from the repository:"),
        "left": (pick.left, "left to `geness audit`, for lack of time (`guarantee_seconds`)."),
        "unchecked": (pick.unchecked, "not checked, since that takes a person or a verifier."),
    }
    said = {key: [f"{counted(count, 'guarantee')} {what}"] for key, (count, what) in counts.items() if count}
    first = {"to_run": said.pop("to_run")} if pick.to_run else {}
    known = {item.id: item for item in pick.let_go}
    return {
        "Guarantees of earlier tasks": first | {"\n".join(lines): lines for lines in commands} | said,
        "Guarantees that you give up": {
            name: list(given_up_lines(known[name])) if name in known else [f"{name}: its folder cannot be read."]
            for name in contract.supersedes
        },
    }


def pick_cautions(pick: Pick, approved: Pick, contract: Contract) -> Iterator[str]:
    # An old grant is asked for again, by each task that runs its check.
    known = {item.id for item in approved.to_run}
    for shared in shared_checks(item for item in pick.to_run if item.id not in known and item.has_a_grant):
        what = "runs unconfined" if shared.check.unconfined else "needs more than the sandbox"
        yield f"{shared.title} {what} again: {shortened(shared.check.command, 200)}"
    loosened = [item for item in pick.to_run if _may_change(item, contract.execution.test_changes)]
    if loosened:
        outcomes = listed((f'"{shortened(item.outcome, 120)}"' for item in loosened), 3)
        yield f"The tests that may change are what proves {counted(len(loosened), 'guarantee')}: {outcomes}"
    if pick.damaged:
        yield f"Damaged or edited by hand, so their guarantees are skipped: {listed(pick.damaged)}"


def given_up_lines(guarantee: Guarantee) -> Iterator[str]:
    yield f"{guarantee.id}: {guarantee.outcome}"
    yield f"  from {guarantee.slug}, {guarantee.time[:10]}"
    yield from (f"  {decided.quoted('You')}" for decided in guarantee.decisions)


def command_lines(shared: Shared) -> Sequence[str]:
    check, examples = shared.check, shared.parts[0].criterion.examples
    shown = Mechanical("" if examples else check.command, unconfined=check.unconfined, needs=check.needs)
    return list(criterion_lines(Criterion("", mechanical=shown, examples=examples)))[1:]


def _may_change(guarantee: Guarantee, test_changes: Sequence[str]) -> bool:
    named = [word.place for word in words_in(guarantee.command) if "::" in word.place]
    tests = named or guarantee.tests or filter(is_for_tests, guarantee.files)
    changes = [Change(*test.partition("::")[::2], "changed", "") for test in tests]
    return len(unagreed(changes, test_changes, ())) < len(changes)
