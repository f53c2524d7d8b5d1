import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.written import contract_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import as_given, read_optional_file
from geness.model.formats.text import Text
from geness.model.result import Next, Result
from geness.model.spec.contract_gate import contract_reasons
from geness.model.spec.digest import PROFILE, contract_digest
from geness.model.spec.ledger import request_entry


@frozen
class Checked:
    digest: str
    profile: str = PROFILE


def check_contract(workspace: Workspace, given: Text | None = None) -> Result[Checked]:
    contract = contract_in(workspace, given)
    task = workspace.find_task() if workspace.find_root() else None
    ledger = workspace.runtime.ledger(task.id) if task else [request_entry("")]
    reasons = tuple(contract_reasons(contract, ledger))
    again = (Next("agent", f"geness check-contract {as_given(given)}", "Complete it."),) if given and reasons else ()
    return Result(Checked(contract_digest(contract)), reasons, next=again)


@command("check-contract")
@click.argument("file", required=False)
def cli(workspace: Workspace, file: str | None) -> Result[Checked]:
    """Say whether a contract is complete.

    FILE is Markdown, TOML or JSON. Default: the task's spec.md.
    """
    return check_contract(workspace, read_optional_file(file))
