"""The report of a task that came through git. It rests only on the repository's records, and says so."""

import os
from collections.abc import Iterator

from geness.engine.workspace.context import Workspace
from geness.features.report.account import terms_of
from geness.features.report.cleaning import cleaned
from geness.features.report.files import files_between
from geness.features.report.points import GIVEN_UP, GIVEN_UP_WHY, listing
from geness.features.report.review import (
    CriterionReview,
    DecisionReview,
    FileReview,
    Item,
    Moment,
    Point,
    Review,
    StepReview,
    Summary,
)
from geness.model import scope
from geness.model.boundary.manifest import ABSENT
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.documents.markdown import moment
from geness.model.lifecycle import State
from geness.model.record import Record
from geness.model.result import Next, refusal
from geness.model.spec.contract import Contract, Criterion
from geness.model.spec.digest import contract_digest
from geness.model.spec.receipt import Receipt
from geness.model.speech import retold, tr
from geness.model.task import revision_in_words
from geness.model.wording import listed, phrase
from geness.store.records import TaskFolder, task_folders
from geness.worktree.versions import in_git


def named_record(workspace: Workspace) -> TaskFolder | None:
    """Returns the task folder that `--task` names, unless this workspace has the task itself."""
    name = os.path.basename((workspace.selector or "").rstrip("/"))
    if not name or workspace.runtime.tasks_named(workspace.id, name):
        return None
    found = [folder for folder in task_folders(workspace.root) if name in (folder.name, folder.id, folder.slug)]
    if len(found) > 1:
        message = phrase(
            "Several tasks have this slug. Name one by its id: {name_list}.",
            name_list=listed(folder.id for folder in found),
        )
        raise refusal(Code.INVALID_INPUT, name, message, Next("agent", "geness status --all"))
    return next(iter(found), None)


def recorded_review(workspace: Workspace, folder: TaskFolder, *, with_diffs: bool = True) -> Review:
    (record, _), (contract, plan, receipt) = folder.record(), folder.terms()
    criteria, required = contract.acceptance_criteria, len(contract.required_criteria)
    files = tuple(_files(workspace, record, contract, with_diffs=with_diffs))
    summary = Summary(
        id=record.task,
        request=contract.goal or folder.slug,
        state=State(record.state),
        branch="",
        began=(receipt.time if receipt else record.time)[:10],
        verdict=tr("Recorded as {state}", state=retold(record.state).lower().replace("_", " ")),
        tone="doubt",
        passed=0,
        required=required,
        attempts=0,
        points=tuple(_points(record, contract, receipt)),
        unverified=required,
    )
    steps = (
        StepReview(
            step.id,
            step.outcome,
            record.state == State.COMPLETED,
            tuple(at for at, item in enumerate(criteria) if item.id in step.ac_refs),
            tuple(at for at, file in enumerate(files) if scope.matches(step.paths, file.path)),
        )
        for step in (plan.steps_for(contract) if record.plan else ())
    )
    review = Review(
        summary,
        contract.goal,
        holds=(),
        terms=tuple(terms_of(contract)),
        decisions=tuple(DecisionReview(item.id, item.statement, ()) for item in contract.decisions),
        criteria=tuple(_criterion(record, contract, item) for item in criteria),
        steps=tuple(steps),
        files=files,
        timeline=tuple(_timeline(record, receipt)),
        gaps=(),
        digests=tuple(
            Item(*pair) for pair in ((tr("Contract"), record.contract), (tr("Plan"), record.plan)) if pair[1]
        ),
        source=phrase("the repository's records"),
    )
    return cleaned(review, workspace.portable)


def _criterion(record: Record, contract: Contract, criterion: Criterion) -> CriterionReview:
    how = f"`{criterion.check.command}`" if criterion.check else tr("Observed by a person or a verifier")
    changed = (file.path for file in record.files if file.why in ("verified", "adopted"))
    has_passed = record.state == State.COMPLETED and criterion.required
    basis = (tr("Passed, says run.md.") + " ") * has_passed + how
    return CriterionReview(
        *(criterion.id, criterion.outcome, criterion.required, Verdict.NOT_RUN),
        basis=basis if criterion.applies_to(changed) else retold(criterion.why_not_needed),
        runs=(),
        decisions=tuple(at for at, item in enumerate(contract.decisions) if item.id in criterion.source_refs),
    )


def _points(record: Record, contract: Contract, receipt: Receipt | None) -> Iterator[Point]:
    why = tr(
        "This machine did not verify it: it is a record from the repository. `geness audit` runs its checks again."
    )
    yield Point(tr("Not verified here"), why)
    if record.contract and record.contract != contract_digest(contract):
        yield Point(tr("Another contract"), tr("spec.md is not the contract that run.md names."))
    if receipt and receipt.channel == "script":
        yield Point(tr("Approved by a script"), tr("It may be that nobody read the contract."))
    revisions = (Item("", retold(revision_in_words(item.kind, item.note))) for item in record.revisions)
    yield from listing(tr("Revisions"), tr("The task was opened again after its completion."), revisions)
    yield from listing(
        tr("Never seen to fail"),
        tr("The user waived the proof."),
        (Item(item.criterion) for item in record.waived_proofs),
    )
    tests = dict.fromkeys(test.subject for test in record.adopted_tests)
    yield from listing(tr("Changed tests"), tr("The user accepted changes to these tests."), map(Item, tests))
    yield from listing(
        tr("Tests that were free to change"), tr("The contract names them."), map(Item, contract.execution.test_changes)
    )
    if record.adopted_shortcuts:
        yield Point(tr("Code that looks like a shortcut"), tr("The user accepted some. verification.md lists it."))
    yield from listing(retold(GIVEN_UP), retold(GIVEN_UP_WHY), map(Item, (*contract.supersedes, *record.given_up)))
    adopted = (Item(file.path) for file in record.files if file.why == "adopted")
    yield from listing(tr("Adopted files"), tr("The user accepted these changes outside the scope."), adopted)


def _timeline(record: Record, receipt: Receipt | None) -> Iterator[Moment]:
    moments = (
        [Moment(moment(receipt.time), tr("The {own_actor} approved the contract.", own_actor=receipt.actor))]
        if receipt
        else []
    )
    state = State.COMPLETED if record.revisions else record.state
    moments.append(Moment(moment(record.time), tr("The task was {own_state}.", own_state=state)))
    moments += (
        Moment(moment(item.time), retold(revision_in_words(item.kind, item.note)))
        for item in record.revisions
        if item.time
    )
    return iter(sorted(moments, key=lambda item: item.at))


def _files(workspace: Workspace, record: Record, contract: Contract, *, with_diffs: bool) -> Iterator[FileReview]:
    sides = {file.path: (file.before, file.content) for file in record.files if file.why == "verified"}
    wanted = [(path, content) for path, both in sides.items() for content in both if content and with_diffs]
    found = in_git(workspace.root, wanted[:600], since="")

    def read(path: str) -> tuple[bytes | None, bytes | None]:
        old, new = (b"" if content == ABSENT else found.get((path, content)) for content in sides[path])
        return old, new

    return files_between(sides, read, contract.execution.forbidden_scope)
