"""What a reviewer still has to judge: everything that rests on someone's word, or that a gate let through."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from geness.features.report.review import LOOKS, Item, Point
from geness.model.checks.evidence import USER, Evidence, Standing, Verdict, deciding
from geness.model.checks.keeping import fates_of
from geness.model.guarantees.picking import unpacked
from geness.model.situation import Situation
from geness.model.spec.ledger import live_entries
from geness.model.speech import retold, tr
from geness.model.task import revision_in_words
from geness.model.wording import phrase


class MethodWords(NamedTuple):
    label: str
    # Why a pass by this method is left to the reviewer. Empty where Geness itself ran the check.
    doubt: str = ""


GIVEN_UP, GIVEN_UP_WHY = phrase("Guarantees given up"), phrase("Earlier tasks proved these, and the user let them go.")
_METHODS = {
    "mechanical": MethodWords(phrase("Run by Geness")),
    "attested": MethodWords(
        phrase("Attested by the user"), phrase("These passed on the user's word. No check shows it.")
    ),
    "observed": MethodWords(
        phrase("Judged by a verifier"), phrase("A model followed the procedure and judged what it saw.")
    ),
}


def method_words(standing: Standing) -> MethodWords:
    return _words(standing.evidence) if standing.evidence else _METHODS[standing.method]


def judged_by(evidence: Evidence) -> str:
    return retold(_words(evidence).label) + (f" ({evidence.observer})" if evidence.observer not in ("", USER) else "")


def _words(evidence: Evidence) -> MethodWords:
    return _METHODS["attested" if evidence.observer == USER else evidence.method]


def points(situation: Situation) -> Iterator[Point]:
    yield from _about_evidence(situation)
    yield from _about_files(situation)
    yield from _about_guarantees(situation)
    yield from _about_approvals(situation)


def listing(title: str, why: str, items: Iterable[Item]) -> Iterator[Point]:
    if found := tuple(items):
        yield Point(title, why, found)


def is_waived(situation: Situation, criterion: str) -> bool:
    return situation.task.is_waived(situation.task.proof_of(criterion, situation.work.tree))


def _about_evidence(situation: Situation) -> Iterator[Point]:
    standings = situation.standings
    checks = [(item.id, item.check) for item in situation.contract.acceptance_criteria if item.check]
    for words in (words for words in _METHODS.values() if words.doubt):
        passed = (item.criterion for item in standings if method_words(item) == words and item.verdict is Verdict.PASS)
        yield from listing(
            retold(words.label), retold(words.doubt), (Item(item.id, item.outcome) for item in dict.fromkeys(passed))
        )
    yield from listing(
        tr("Never seen to fail"),
        tr("The user waived the proof, so these checks may pass without the work."),
        (Item(name, check.command) for name, check in checks if is_waived(situation, name)),
    )
    proofs = (situation.task.proof_of(name, situation.work.tree) for name, _ in checks)
    yield from listing(
        tr("The weaker proof"),
        tr("These checks failed on the old code, but perhaps only for a missing name."),
        (Item(proof.criterion, retold(proof.weakness)) for proof in proofs if proof and proof.weakness),
    )
    yield from listing(
        tr("Known failures"),
        tr("These tests still fail. They are unchanged, and fail without the work too."),
        (
            Item(test, item.criterion.id)
            for item in standings
            if item.evidence and item.verdict is Verdict.PASS
            for test in item.evidence.tolerated
        ),
    )
    if strength := situation.task.strength_on(situation.work.tree):
        survivors = (Item(survivor.subject, retold(survivor.sentence)) for survivor in strength.survivors)
        yield from listing(tr("Untested changes"), tr("No test of the task would notice these mistakes."), survivors)
    yield from listing(
        tr("Flaky checks"),
        tr("These both failed and passed on the same files."),
        (Item(item.criterion.id, item.criterion.outcome) for item in standings if item.flaky),
    )
    yield from listing(
        tr("Optional criteria that did not pass"),
        tr("They do not hold the task."),
        (
            Item(item.criterion.id, f"{retold(LOOKS[item.verdict].word)}: {item.criterion.outcome}")
            for item in deciding(standings)
            if situation.task.verified_tree and not item.criterion.required and item.verdict is not Verdict.PASS
        ),
    )
    yield from listing(
        tr("Unconfined checks"),
        tr("The contract lets these reach the network and write outside the project."),
        (Item(name, check.command) for name, check in checks if check.unconfined),
    )
    if situation.task.may_run_unconfined:
        yield Point(
            tr("Confinement was waived"), tr("Nothing on the machine could confine the checks, and the user agreed.")
        )
    required = [item.check for item in situation.contract.required_criteria]
    if required and all(check and check.regression for check in required):
        yield Point(
            tr("Only regression checks"), tr("No required check had to fail before the work, so none shows it.")
        )


def _about_files(situation: Situation) -> Iterator[Point]:
    task = situation.task
    yield from listing(
        tr("Changed tests"),
        tr("The user accepted these changes to tests that were there before."),
        (Item("", retold(sentence)) for sentence in dict.fromkeys(task.adopted_tests.values())),
    )
    yield from listing(
        tr("Rewritten tests"),
        tr("Their old versions pass on the new code too, so the user was not asked."),
        (Item("", retold(said)) for said in dict.fromkeys((task.rewrites_on(situation.work.tree) or {}).values())),
    )
    yield from listing(
        tr("Tests that were free to change"),
        tr("The contract names them, so their changes were not compared."),
        map(Item, situation.contract.execution.test_changes),
    )
    signs = situation.signs.found
    yield from listing(
        tr("Code that looks like a shortcut"),
        tr("The user accepted these, so the checks may pass although the work is not done."),
        (Item(sign.subject, retold(sign.what)) for sign in signs if sign.holds and sign.key in task.adopted_shortcuts),
    )
    yield from listing(
        tr("Possible shortcuts"),
        tr("Honest work has these too, so they do not hold the task."),
        (Item(sign.subject, retold(sign.what)) for sign in signs if not sign.holds),
    )
    yield from listing(
        tr("Adopted files"), tr("The user accepted these changes outside the scope."), map(Item, task.adopted)
    )
    yield from listing(
        tr("Paths set aside"),
        tr("They were left to other work, and no change there was examined."),
        map(Item, task.set_aside),
    )
    yield from listing(
        tr("Work of other tasks"),
        tr("Other tasks changed these, and this one does not answer for that."),
        map(Item, sorted({*task.others_work, *task.inherited})),
    )


def _about_guarantees(situation: Situation) -> Iterator[Point]:
    task, pick = situation.task, unpacked(situation.task.keeping)
    outcomes = {item.id: item.outcome for item in (*pick.to_run, *pick.let_go)} | task.given_up
    fates = fates_of(task.findings_on(situation.work.tree) or ())
    ended = (*task.contract.supersedes, *task.given_up, *(name for name, fate in fates.items() if fate == "ended"))
    yield from listing(
        retold(GIVEN_UP), retold(GIVEN_UP_WHY), (Item(name, outcomes.get(name, "")) for name in dict.fromkeys(ended))
    )
    yield from listing(
        tr("Guarantees that were broken already"),
        tr("Their checks fail without this work too."),
        (Item(name, outcomes[name]) for name, fate in fates.items() if fate == "excused"),
    )
    if left := pick.left + list(fates.values()).count("left"):
        yield Point(
            tr("Guarantees that were not run"),
            tr("For lack of time, {count} are left to `geness audit`.", count=f"{left:,}"),
        )


def _about_approvals(situation: Situation) -> Iterator[Point]:
    task, ledger = situation.task, live_entries(situation.ledger)
    texts = {entry.id: entry.text for entry in ledger}
    yield from listing(
        tr("Revisions"),
        tr("The task was opened again after its completion. The evidence and the diffs cover all of the work."),
        (Item("", retold(revision_in_words(item.kind, item.note))) for item in task.revisions),
    )
    if task.quick:
        was_asked = any(entry.kind == "question" for entry in ledger)
        how = (
            tr("the interview's topics and audits were skipped") if was_asked else tr("the user was asked no questions")
        )
        yield Point(
            tr("No full interview") if was_asked else tr("No interview"), tr("This was a quick task: {how}.", how=how)
        )
    yield from listing(
        tr("Deferred questions"),
        tr("The user left these undecided."),
        (
            Item(entry.id, " → ".join([*(texts[name] for name in entry.resolves if name in texts), entry.text]))
            for entry in ledger
            if entry.kind == "deferral"
        ),
    )
    if task.plan_receipt and task.plan_receipt.actor != "user":
        yield Point(
            tr("Plan approved by policy"), tr("The contract allowed that, so the user was not asked about the plan.")
        )
    receipts = (("contract", task.contract_receipt), ("plan", task.plan_receipt))
    if scripted := [name for name, receipt in receipts if receipt and receipt.channel == "script"]:
        unread = tr("It may be that nobody read the {own_kind}.", own_kind=scripted[0])
        both = tr("It may be that nobody read the contract or the plan.")
        yield Point(tr("Approved by a script"), both if scripted[1:] else unread)
    if task.changed_before_approval:
        yield Point(tr("Work began before approval"), tr("Files had changed already when the contract was approved."))
    yield from listing(
        tr("Steps with effects"),
        tr("What these did may not show in a diff."),
        (Item(step.id, f"{step.outcome} ({', '.join(step.effects)})") for step in task.steps if step.effects),
    )
