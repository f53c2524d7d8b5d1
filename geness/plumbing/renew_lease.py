from geness.model.codes import Code
from geness.model.lease import lease_reasons
from geness.model.result import Next, Result, refusal
from geness.plumbing.acquire_lease import Tenure
from geness.plumbing.changes import require_tenure
from geness.plumbing.clock import lease_time
from geness.plumbing.command import command
from geness.plumbing.workspace import Workspace


def renew_lease(workspace: Workspace) -> Result[Tenure]:
    with workspace.transaction():
        task = workspace.task()
        require_tenure(workspace, task)
        lease = workspace.runtime.lease(task.id)
        if lease.holder is None:
            message = "Nobody holds the lease, so there is nothing to renew."
            raise refusal(Code.LEASE_MISSING, "lease", message, Next("agent", "geness resume"))
        held = tuple(lease_reasons(lease, workspace.caller))
        if not held:
            workspace.runtime.save_lease(task.id, lease.held_by(workspace.caller, lease_time()))
    return Result(Tenure(lease.holder, lease.epoch), held)


@command("renew-lease")
def cli(workspace: Workspace) -> Result[Tenure]:
    """Show that the lease's holder is still at work."""
    return renew_lease(workspace)
