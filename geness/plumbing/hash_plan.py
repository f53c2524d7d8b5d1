import click

from geness.engine.command.decorator import command
from geness.engine.task.written import contract_in, plan_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model.formats.text import Text
from geness.model.result import Result
from geness.model.spec.digest import PROFILE, plan_projection
from geness.plumbing.hash_json import Hashed, canonical_option, hashed


def hash_plan(workspace: Workspace, given: Text | None = None, *, canonical: bool = False) -> Result[Hashed]:
    projection = plan_projection(plan_in(workspace, given), contract_in(workspace, None))
    return hashed(projection, PROFILE, canonical=canonical)


@command("hash-plan")
@click.argument("file", required=False)
@canonical_option
def cli(workspace: Workspace, file: str | None, canonical: bool) -> Result[Hashed]:
    """Give the digest of a plan under the task's contract.

    FILE is Markdown, TOML or JSON. Default: the task's plan.md.
    """
    return hash_plan(workspace, read_optional_file(file), canonical=canonical)
