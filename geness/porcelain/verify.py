from collections.abc import Sequence

import click
from attrs import frozen

from geness.model import gates, lifecycle
from geness.model.evidence import Verdict
from geness.model.result import Result, require_none
from geness.plumbing.attempts import criteria_named, make_attempt
from geness.plumbing.attestations import ask_attestations
from geness.plumbing.begin import begin
from geness.plumbing.command import command
from geness.plumbing.criteria import CriterionStatus, criterion_statuses
from geness.plumbing.observe import observe
from geness.plumbing.workspace import Workspace


@frozen
class Verified:
    tree: str
    criteria: tuple[CriterionStatus, ...]


def verify(workspace: Workspace, names: Sequence[str] = (), *, rerun: bool = False) -> Result[Verified]:
    before = begin(workspace, lifecycle.WORKING, "`verify`")
    if changed := tuple(gates.document_reasons(before.task, before.written)):
        require_none((*changed, *gates.scope_reasons(before)))
    wanted = {item.id for item in criteria_named(before.contract, names) or before.contract.acceptance_criteria}
    due = [
        standing.criterion
        for standing in before.standings
        if standing.method == "mechanical"
        and standing.criterion.id in wanted
        and (rerun or standing.verdict is not Verdict.PASS)
    ]
    attempt = make_attempt(workspace, due)

    after = observe(workspace)
    asked = ask_attestations(workspace, after, names, again=rerun)
    unproven = (reason for reason in gates.evidence_reasons(after) if reason.subject in wanted - asked.keys())
    return Result(
        Verified(after.work.tree, criterion_statuses(after)),
        (
            *gates.document_reasons(after.task, after.written),
            *gates.scope_reasons(after),
            *unproven,
            *asked.values(),
            *attempt.reasons,
        ),
        (*attempt.notices, *gates.evidence_notices(after), *gates.step_reasons(after.task)),
    )


@command("verify", changes=True)
@click.argument("names", metavar="[AC]...", nargs=-1)
@click.option("--rerun", is_flag=True, help="Also run the checks that have fresh, passing evidence.")
def cli(workspace: Workspace, names: tuple[str, ...], rerun: bool) -> Result[Verified]:
    """Gather the evidence that is missing, stale or failed.

    It also compares the tree with the scope. Once all else passes, manual and acting criteria go to
    the user.
    """
    return verify(workspace, names, rerun=rerun)
