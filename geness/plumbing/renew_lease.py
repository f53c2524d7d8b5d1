from geness.engine.command.decorator import command
from geness.engine.task.lease import Tenure, renew_lease
from geness.engine.workspace.context import Workspace
from geness.model.result import Result


@command("renew-lease")
def cli(workspace: Workspace) -> Result[Tenure]:
    """Show that the lease's holder is still at work."""
    return renew_lease(workspace)
