from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.documents import Documents, stale_projections, write_documents, write_projections
from geness.plumbing.workspace import Workspace

# 0.1.0 offered these here.
__all__ = ["Documents", "cli", "stale_projections", "write_documents", "write_projections"]


@command("write-documents")
def cli(workspace: Workspace) -> Result[Documents]:
    """Rebuild the task's documents from the runtime.

    A lost spec.md or plan.md comes back as it was last approved, or as a new draft.
    """
    return write_documents(workspace)
