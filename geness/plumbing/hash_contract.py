import click

from geness.engine.command.decorator import command
from geness.engine.task.written import contract_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model.formats.text import Text
from geness.model.result import Result
from geness.model.spec.digest import PROFILE, projection
from geness.plumbing.hash_json import Hashed, canonical_option, hashed


def hash_contract(workspace: Workspace, given: Text | None = None, *, canonical: bool = False) -> Result[Hashed]:
    return hashed(projection(contract_in(workspace, given)), PROFILE, canonical=canonical)


@command("hash-contract")
@click.argument("file", required=False)
@canonical_option
def cli(workspace: Workspace, file: str | None, canonical: bool) -> Result[Hashed]:
    """Give the digest of a contract.

    FILE is Markdown, TOML or JSON, and needs no project. Default: the task's spec.md.
    """
    return hash_contract(workspace, read_optional_file(file), canonical=canonical)
