from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.lease import Tenure, renew_lease
from geness.plumbing.workspace import Workspace


@command("renew-lease")
def cli(workspace: Workspace) -> Result[Tenure]:
    """Show that the lease's holder is still at work."""
    return renew_lease(workspace)
