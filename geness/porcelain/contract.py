import click
from attrs import frozen

from geness.engine.agents.reviewer import review_contract
from geness.engine.approvals.submission import submit_contract
from geness.engine.checks.revisions import require_revision_for_amendment
from geness.engine.command.decorator import command
from geness.engine.guarantees.offer import Past
from geness.engine.memory.guards import add_guards
from geness.engine.task.begin import begin
from geness.engine.task.write_blocks import write_contract
from geness.engine.task.written import contract_in, plan_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model import lifecycle
from geness.model.approvals.terms import missing_program_notices
from geness.model.formats.text import Text
from geness.model.guarantees.recall import Earlier
from geness.model.result import Result, require_none, unchanged
from geness.model.spec.plan_gate import plan_reasons
from geness.plumbing.check_brief import check_brief
from geness.plumbing.check_contract import Checked, check_contract


@frozen
class Submitted(Checked):
    earlier_decisions: tuple[Earlier, ...] = ()


def contract(workspace: Workspace, given: Text | None = None) -> Result[Checked]:
    require_revision_for_amendment(workspace, workspace.task())
    task = begin(workspace, lifecycle.DRAFTING | lifecycle.APPROVED, "`contract`").task
    if given:
        write_contract(workspace, given)
    add_guards(workspace)
    checked = check_contract(workspace)
    if checked.data.digest == task.digests[0] and task.state in lifecycle.APPROVED:
        return Result(checked.data, notices=(unchanged("contract", "This contract is approved already."),))
    past, terms = Past(workspace), contract_in(workspace, None)
    require_none((*check_brief(workspace).reasons, *checked.reasons, *past.reasons_against(terms)))
    if review_contract(workspace):
        require_none(check_brief(workspace).reasons)
    # An invalid plan only stays off the card; the plan gate holds it later.
    plan_notices = tuple(plan_reasons(plan_in(workspace, None), terms))
    asked = submit_contract(workspace, checked.data.digest, past)
    notices = (*plan_notices, *missing_program_notices(workspace.task()))
    earlier = past.decisions_for(terms)
    return Result(Submitted(checked.data.digest, checked.data.profile, earlier), asked, notices if asked else ())


@command("contract", changes=True)
@click.argument("file", required=False)
def cli(workspace: Workspace, file: str | None) -> Result[Checked]:
    """Check the contract, and ask the user to approve it.

    The contract is the `toml geness:contract` block of the task's spec.md. A Markdown, TOML or JSON
    FILE replaces that block first. A valid plan in plan.md goes on the same card, and so do
    the guarantees of earlier tasks that its scope reaches.
    """
    return contract(workspace, read_optional_file(file))
