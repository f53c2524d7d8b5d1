import click

from geness.engine.command.decorator import command
from geness.engine.task.away import written_of
from geness.engine.task.written import contract_in, plan_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model.formats.text import Text
from geness.model.holds.documents import contract_change_reasons
from geness.model.result import Result
from geness.model.spec.digest import plan_digest
from geness.model.spec.plan_gate import plan_reasons
from geness.plumbing.check_contract import Checked


def check_plan(workspace: Workspace, given: Text | None = None) -> Result[Checked]:
    task = workspace.task()
    plan, contract = plan_in(workspace, given), contract_in(workspace, None)
    changed = contract_change_reasons(task, written_of(workspace, task))
    return Result(Checked(plan_digest(plan, contract)), (*changed, *plan_reasons(plan, contract)))


@command("check-plan")
@click.argument("file", required=False)
def cli(workspace: Workspace, file: str | None) -> Result[Checked]:
    """Say whether a plan fits the task's contract.

    FILE is Markdown, TOML or JSON. Default: the task's plan.md.
    """
    return check_plan(workspace, read_optional_file(file))
