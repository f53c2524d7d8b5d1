import click

from geness.engine.command.decorator import command
from geness.engine.task.documents import Documents, stale_projections, write_documents, write_projections
from geness.engine.workspace.context import Workspace
from geness.model.result import Result

# 0.1.0 offered these here.
__all__ = ["Documents", "cli", "stale_projections", "write_documents", "write_projections"]


@command("write-documents")
@click.option("--force", is_flag=True, help="Write them although a stash or another branch has newer ones.")
def cli(workspace: Workspace, force: bool) -> Result[Documents]:
    """Rebuild the task's documents from the database.

    A lost spec.md or plan.md comes back as it was last approved, or as a new draft.
    """
    return write_documents(workspace, force=force)
