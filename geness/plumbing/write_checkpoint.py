import click

from geness.engine.command.decorator import command
from geness.engine.task.changes import record, stale_revision
from geness.engine.task.lease import take_turn
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model.result import Result, unchanged
from geness.plumbing.acquire_lease import acquire_lease
from geness.plumbing.read_checkpoint import Checkpoint


def write_checkpoint(
    workspace: Workspace,
    *,
    note: str = "",
    expect_revision: int | None = None,
    operation_id: str | None = None,
) -> Result[Checkpoint]:
    task, runtime = take_turn(workspace), workspace.runtime
    with workspace.transaction():
        event = runtime.event_of(task.id, operation_id) if operation_id else None
        notices = (unchanged(operation_id, "This operation was done before."),) if event and operation_id else ()
        if event is None:
            acquire_lease(workspace).require()
            task = workspace.task()
            if expect_revision not in (None, task.revision):
                raise stale_revision(expect_revision or 0, task.revision)
            record(workspace, task, "note" if note else "checkpoint", note or "Checkpoint.", operation_id)
            event = runtime.events(task.id, 1)[0]
    written = Checkpoint(event.revision, event.state, event.at, event.summary if event.kind == "note" else None)
    return Result(written, notices=notices)


@command("write-checkpoint", changes=True)
@click.option("--note", metavar="TEXT", help="What whoever resumes should know.")
@click.option("--expect-revision", type=int, metavar="N", help="Hold unless the task's change counter is N.")
@click.option("--operation-id", metavar="ID", help="Makes a retry safe: a repeated ID gives the first result.")
def cli(
    workspace: Workspace, note: str | None, expect_revision: int | None, operation_id: str | None
) -> Result[Checkpoint]:
    """Raise the task's change counter (`revision`), with a note."""
    operation = words(operation_id, "--operation-id") or None
    return write_checkpoint(
        workspace, note=words(note, "--note"), expect_revision=expect_revision, operation_id=operation
    )
