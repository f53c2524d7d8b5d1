from geness.engine.command.decorator import command
from geness.engine.task.lease import Tenure, take_turn
from geness.engine.workspace.context import Workspace
from geness.model.lease import lease_reasons
from geness.model.result import Result, unchanged


def release_lease(workspace: Workspace) -> Result[Tenure]:
    task = take_turn(workspace)
    with workspace.transaction():
        lease = workspace.runtime.lease(task.id)
        if held := tuple(lease_reasons(lease, workspace.caller)):
            return Result(Tenure(lease.holder, lease.epoch), held)
        workspace.runtime.save_lease(task.id, lease.released())
    notices = () if lease.holder else (unchanged("lease", "The lease was free already."),)
    return Result(Tenure(None, lease.epoch), notices=notices)


@command("release-lease")
def cli(workspace: Workspace) -> Result[Tenure]:
    """Let another session write the task."""
    return release_lease(workspace)
