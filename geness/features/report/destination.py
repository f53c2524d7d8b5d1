"""Where a report may be written: never over other work, and never where it would disturb a task."""

import os
from pathlib import Path
from typing import Literal

from geness.engine.task.away import written_of
from geness.engine.task.trees import compare_tree, membership_of
from geness.engine.workspace.context import Workspace
from geness.features.report.review import MARKER
from geness.model import lifecycle, scope
from geness.model.codes import Code
from geness.model.result import Next, Reason, Refusal, refusal
from geness.model.task import Task
from geness.store import files
from geness.worktree.git import Git

Format = Literal["html", "markdown"]

_FORMATS: dict[str, Format] = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}


def format_of(given: str) -> Format:
    if found := _FORMATS.get(Path(given).suffix.lower()):
        return found
    raise _bad(given, "does not end in `.html` or `.md`. Name such a file, or leave `--output` out to print Markdown.")


def is_report(file: Path) -> bool:
    if file.suffix.lower() not in _FORMATS or not file.is_file():
        return False
    with file.open("rb") as existing:
        return MARKER.encode() in existing.read(200)


def write_report(workspace: Workspace, given: str, content: str) -> tuple[Reason, ...]:
    """Writes the report to the given file, and returns a notice where that is a new change to the project."""
    file = Path(os.path.realpath(workspace.folder / os.path.expanduser(given)))
    _require_free(workspace, given, file)
    if not file.is_relative_to(workspace.root):
        files.replace(file, content.encode())
        return ()
    path = file.relative_to(workspace.root).as_posix()
    is_outside = path.startswith(f"{scope.TASKS_FOLDER}/") or _is_ignored(workspace, path)
    for task in workspace.runtime.tasks(workspace.id):
        if task.state in lifecycle.UNFINISHED and _would_disturb(workspace, task, path, is_outside=is_outside):
            raise _disturbs(given, task)
    earlier = file.read_bytes() if file.exists() else None
    with workspace.tree_cache.changing():
        files.replace(file, content.encode())
    # An ignore rule that is newer than the task does not count for it, and only a look at the tree tells.
    if (active := workspace.active_task()) and _is_in_tree(workspace, active, path):
        with workspace.tree_cache.changing():
            file.unlink() if earlier is None else files.replace(file, earlier)
        raise _disturbs(given, active)
    message = (
        f"`{path}` is now a change that no task covers. Leave it out of the commit, or write it outside the project."
    )
    return () if is_outside else (Reason(Code.REPORT_IN_TREE, path, message),)


def _require_free(workspace: Workspace, given: str, file: Path) -> None:
    is_document = file.name.casefold() in scope.TASK_DOCUMENTS and file.parent.parent.match(scope.TASKS_FOLDER)
    if is_document or ".git" in file.parts or file.is_relative_to(workspace.home.resolve()):
        raise _bad(given, "is Geness's or git's own. Choose another place.")
    if not file.parent.is_dir():
        raise _bad(given, "is in a folder that does not exist. Make the folder first.")
    if os.path.lexists(file) and not file.is_file():
        raise _bad(given, "is not a plain file. Choose another name.")
    if file.is_file() and file.stat().st_size and not is_report(file):
        raise _bad(given, "exists, and is not an earlier report. Remove it, or choose another name.")


def _is_ignored(workspace: Workspace, path: str) -> bool:
    options = ("ls-files", "-z", "--cached", "--", path)
    if Git(workspace.root, *options).names():
        return False
    # `check-ignore` refuses the literal paths that every other call of git here asks for.
    asked = Git(workspace.root, "--no-literal-pathspecs", "check-ignore", "-q", "--no-index", "--", f"./{path}")
    return asked.output_if_successful() is not None


def _would_disturb(workspace: Workspace, task: Task, path: str, *, is_outside: bool) -> bool:
    contract = task.contract
    if scope.matches(contract.artifacts, path):
        return True
    is_forbidden = scope.matches(contract.execution.forbidden_scope, path)
    return not membership_of(workspace, contract, ()).leaves_out(path) and (is_forbidden or not is_outside)


def _is_in_tree(workspace: Workspace, active: Task, path: str) -> bool:
    work = compare_tree(workspace, active, written_of(workspace, active).governing(active))
    return work is not None and path in work.difference


def _disturbs(given: str, task: Task) -> Refusal:
    message = (
        f"`{given}` would count as a change under the unfinished task {task.slug}, and make its evidence stale. "
        f"Write the report outside the project, or in `{task.folder}/`."
    )
    return refusal(Code.INVALID_INPUT, given, message, Next("agent", "geness report --help"))


def _bad(given: str, problem: str) -> Refusal:
    return refusal(Code.INVALID_INPUT, given, f"`{given}` {problem}", Next("agent", "geness report --help"))
