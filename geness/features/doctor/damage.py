"""Finds damage in what Geness has stored. Derived files are made again; only a repair touches the rest."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from geness.engine.command.respond import naming_io_errors
from geness.engine.memory.lookup import open_memory
from geness.engine.task.documents import stale_projections, write_projections
from geness.engine.task.write_guard import guard_of, guard_path, guarded_task, write_guard
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.codes import Code
from geness.model.result import Reason, Refusal, Result
from geness.model.wording import counted
from geness.store import baselines, evidence, guards, home, salvage, sealed, stat_cache
from geness.store.comparisons import comparison_path
from geness.store.database import REPAIR

_Derived = Iterator[tuple[Path, Callable[[], object]]]


def examine_database(workspace: Workspace) -> str:
    salvage.examine(workspace.runtime)
    path = workspace.runtime.database.path
    return str(path) if path.exists() else "none yet"


def examine_files(workspace: Workspace) -> Result[str]:
    """Examines the baselines and the evidence of every task of the project, with a reason for each damaged file."""
    message = f"{{}} is not what Geness stored, so it does not count. `{REPAIR.run}` moves it aside."
    reasons = tuple(Reason(Code.STATE_CORRUPT, str(path), message.format(path)) for path in damaged_files(workspace))
    tasks = counted(len(workspace.runtime.task_ids()), "task")
    return Result(f"whole, for {tasks}", reasons, next=(REPAIR,) if reasons else ())


def damaged_files(workspace: Workspace) -> Iterator[Path]:
    runtime = workspace.runtime
    for task_id in runtime.task_ids():
        folder = runtime.task_folder(task_id)
        yield from baselines.damaged_files(folder, runtime.task(task_id).baseline_digest)
        for item in runtime.evidence(task_id):
            yield from evidence.damaged_files(folder, item)


def examine_derived(workspace: Workspace) -> Result[str]:
    """Makes each damaged derived file again, and reports any that it could not.

    That loses nothing, so it needs no permission.
    """
    notices, reasons = [], []
    for find in (_caches, _guard_copy, _memory_index, _projections):
        for path, remake in list(find(workspace)):
            try:
                with naming_io_errors():
                    remake()
                notices.append(Reason(Code.REPAIRED, str(path), f"{path} was not as it should be, and is made anew."))
            except Refusal as refused:
                message = f"{path} is not as it should be, and could not be made anew. {refused}"
                reasons.append(Reason(Code.STATE_CORRUPT, str(path), message))
    return Result(f"made {counted(len(notices), 'file')} anew" if notices else "sound", tuple(reasons), tuple(notices))


def _caches(workspace: Workspace) -> _Derived:
    runtime = workspace.runtime
    comparisons = (comparison_path(runtime.task_folder(task_id)) for task_id in runtime.task_ids())
    damaged = [path for path in comparisons if path.is_file() and not sealed.is_whole(path.read_bytes())]
    hashes = stat_cache.cache_path(runtime.folder, workspace.root)
    for path in (*damaged, *filter(stat_cache.is_damaged, [hashes])):
        yield path, partial(_discard, path)


def _discard(path: Path) -> None:
    with home.writing_in(path.parent):
        path.unlink(missing_ok=True)


def _guard_copy(workspace: Workspace) -> _Derived:
    if task := guarded_task(workspace):
        path = guard_path(workspace)
        if not guards.Listed(str(path)).agrees_with(str(workspace.root), guard_of(workspace, task)):
            yield path, partial(write_guard, workspace)


def _memory_index(workspace: Workspace) -> _Derived:
    def rebuild() -> None:
        with open_memory(workspace) as memory:
            memory.rebuild_index()

    try:
        with open_memory(workspace) as memory:
            is_damaged = memory.has_damaged_index()
    except Refusal:
        # Trouble with the log is the finding of another examination.
        return
    if is_damaged:
        yield memory.index_path, rebuild


def _projections(workspace: Workspace) -> _Derived:
    """Yields each generated document of the unfinished task that is out of date, with the way to write it again.

    An ended task's documents are the repository's by then, and may have been changed by a later commit.
    """
    task = workspace.find_task()
    if task and task.state not in lifecycle.ENDED:
        # A receipt that differs is reported as it stands, among the receipts.
        for name in (name for name in stale_projections(workspace) if name not in ("spec.md", "plan.md")):
            yield workspace.root / task.folder / name, partial(write_projections, workspace)
