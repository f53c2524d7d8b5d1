from collections.abc import Sequence

import click
from attrs import evolve, frozen

from geness.engine.agents.verifier import has_verifier
from geness.engine.approvals.attestations import ask_attestations
from geness.engine.checks.attempts import criteria_named, make_attempt
from geness.engine.checks.completion import check_completion, write_completion
from geness.engine.checks.criteria import CriterionStatus, criterion_statuses
from geness.engine.checks.proof import run_red
from geness.engine.checks.revisions import begin_renewal
from geness.engine.command.decorator import command
from geness.engine.memory.recall import lessons_for_failures
from geness.engine.task.begin import begin
from geness.engine.task.lease import take_turn
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.checks.evidence import Verdict
from geness.model.checks.proof import needs_proof
from geness.model.holds.criteria import evidence_notices
from geness.model.holds.documents import document_reasons
from geness.model.holds.hold import Verification
from geness.model.holds.table import notices_after_verify, reasons_after_verify, reasons_against_work
from geness.model.lifecycle import State
from geness.model.memory.retrieval import Told
from geness.model.result import Next, Result, require_none, unchanged
from geness.model.wording import phrase


@frozen
class Verified:
    tree: str
    criteria: tuple[CriterionStatus, ...]
    lessons: tuple[Told, ...] | None


def verify(workspace: Workspace, names: Sequence[str] = (), *, rerun: bool = False) -> Result[Verified]:
    task = take_turn(workspace)
    if task.state is State.COMPLETED:
        criteria_named(task.contract, names)
        if not begin_renewal(workspace, task):
            found = Verified(task.verified_tree, criterion_statuses(observe(workspace)), ())
            return Result(
                found, notices=(unchanged("task", phrase("Nothing has changed since the task was completed.")),)
            )
    verified = _verify(workspace, names, rerun=rerun)
    if workspace.task().is_renewing and not (verified.reasons or check_completion(workspace).reasons):
        write_completion(workspace)
        return evolve(
            verified,
            next=(
                Next(
                    "user",
                    "geness report",
                    phrase("The task is completed again. Commit {folder} again.", folder=task.folder),
                ),
            ),
        )
    return verified


def _verify(workspace: Workspace, names: Sequence[str], *, rerun: bool) -> Result[Verified]:
    before = begin(workspace, lifecycle.WORKING, "`verify`")
    if before.beyond_layout or any(document_reasons(before.task, before.written)):
        require_none(reasons_against_work(before))
    wanted = {item.id for item in criteria_named(before.contract, names) or before.contract.acceptance_criteria}
    due = [
        standing
        for standing in before.standings
        if standing.criterion.id in wanted and (rerun or standing.verdict is not Verdict.PASS)
    ]
    checks = [standing.criterion for standing in due if standing.method == "mechanical"]
    acting = [item.criterion for item in due if item.method == "observed" and (names or item.criterion.required)]
    verifies = has_verifier(workspace, before.task)
    attempt = make_attempt(workspace, checks, acting if verifies else ())
    after = observe(workspace)
    asked = ask_attestations(workspace, after, names, again=rerun, has_verifier=verifies)
    held = reasons_after_verify(after, Verification(wanted, asked, was_cut_short=bool(attempt.reasons)))
    return Result(
        Verified(after.work.tree, criterion_statuses(after), lessons_for_failures(workspace, after)),
        (*held, *asked.values(), *attempt.reasons),
        (*attempt.notices, *evidence_notices(after), *notices_after_verify(after)),
    )


def verify_red(workspace: Workspace, names: Sequence[str] = ()) -> Result[Verified]:
    before = begin(workspace, lifecycle.WORKING, "`verify`")
    require_none(document_reasons(before.task, before.written))
    criteria = criteria_named(before.contract, names) or list(filter(needs_proof, before.contract.acceptance_criteria))
    ran, after = run_red(workspace, criteria), observe(workspace)
    return Result(Verified(after.work.tree, criterion_statuses(after), ()), ran.reasons, next=ran.next)


@command("verify", changes=True)
@click.argument("criteria", metavar="[AC]...", nargs=-1)
@click.option("--rerun", is_flag=True, help="Also run the checks that have fresh, passing evidence.")
@click.option("--red", is_flag=True, help="Before the code changes: see the checks fail with the new tests.")
def cli(workspace: Workspace, criteria: tuple[str, ...], rerun: bool, red: bool) -> Result[Verified]:
    """Gather the evidence that is missing, stale or failed.

    It also compares the tree with the scope and the tests with what they were, and tries each check
    that has only ever passed on the old code. Manual and acting criteria come once all else passes.

    On a completed task whose files changed only in layout, it runs the checks and completes the task again.
    """
    return verify_red(workspace, criteria) if red else verify(workspace, criteria, rerun=rerun)
