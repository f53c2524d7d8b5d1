"""`doctor --repair`: putting aside what is damaged and cannot be derived, so that work can go on."""

from collections.abc import Iterator

from geness.engine.command.respond import naming_io_errors
from geness.engine.memory.health import examine_memory, repair_memory
from geness.engine.task.away import written_of
from geness.engine.task.documents import write_documents
from geness.engine.task.write_guard import write_guard
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.features.doctor.damage import damaged_files
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.result import Reason, Refusal
from geness.model.wording import counted, listed
from geness.store.aside import Aside
from geness.store.salvage import salvage


def repair(workspace: Workspace) -> None:
    """Repairs the database, the stored files, the task's documents and the memory, in that order.

    Each step's notices are added as soon as it is done, since a later step may fail.
    """
    aside = Aside(workspace.runtime.folder, timestamp()[:10])
    for step in (_database, _files, _documents, _memory):
        with naming_io_errors():
            for notice in step(workspace, aside):
                workspace.notices.append(notice)


def _database(workspace: Workspace, aside: Aside) -> Iterator[Reason]:
    runtime = workspace.runtime
    saved = salvage(runtime, aside) if runtime.database.path.exists() else None
    if saved is None:
        return
    message = f"The damaged database is kept in {aside.folder}. The new one has {counted(len(saved), 'task')}."
    yield Reason(Code.REPAIRED, str(runtime.database.path), message)
    if lost := [folder for folder in sorted(runtime.folder.glob("tasks/*")) if folder.name not in saved]:
        message = (
            f"These tasks could not be saved: {listed(folder.name for folder in lost)}. Their documents and your code "
            "are as they were. To go on with one, start a task and give its old spec.md to `geness contract`."
        )
        yield Reason(Code.RECORD_LOST, "tasks", message)
    for folder in lost:
        aside.move(folder, folder.relative_to(runtime.folder))
    write_guard(workspace)


def _files(workspace: Workspace, aside: Aside) -> Iterator[Reason]:
    for path in list(damaged_files(workspace)):
        kept = aside.move(path, path.relative_to(workspace.runtime.folder))
        yield Reason(Code.REPAIRED, str(path), f"A damaged file was moved to {kept}.")


def _documents(workspace: Workspace, aside: Aside) -> Iterator[Reason]:
    """Writes a missing or unreadable spec.md or plan.md anew, with what was approved.

    An unreadable draft has no other copy, so it stays.
    """
    task = workspace.find_task()
    if task is None or task.state in lifecycle.ENDED:
        return
    written, folder = written_of(workspace, task), workspace.root / task.folder
    if written.way_back:
        return
    for name, problems, receipt in (
        ("spec.md", written.contract_problems, task.contract_receipt),
        ("plan.md", written.plan_problems, task.plan_receipt),
    ):
        if not problems or problems[0].code is Code.FORMAT_TOO_NEW:
            continue
        message = f"{task.folder}/{name} is written anew."
        if (folder / name).exists():
            if not (receipt and task.is_approved):
                continue
            message += (
                f" It has what was approved; the text that could not be read is {aside.copy(folder / name, name)}."
            )
            (folder / name).unlink()
        write_documents(workspace)
        yield Reason(Code.REPAIRED, f"{task.folder}/{name}", message)


def _memory(workspace: Workspace, _: Aside) -> Iterator[Reason]:
    """Repairs the project's memory if it is damaged. The damaged log is kept beside the new one."""
    try:
        is_sound = not examine_memory(workspace).notices
    except Refusal as refused:
        if refused.result.reasons[0].code is not Code.MEMORY_UNAVAILABLE:
            raise
        is_sound = False
    yield from () if is_sound else repair_memory(workspace).notices
