"""The bytes of the files that a completed task changed, from wherever they still are."""

from collections.abc import Collection

from geness.engine.workspace.context import Workspace
from geness.model.boundary.edits import Edit
from geness.model.boundary.manifest import ABSENT
from geness.model.task import Task
from geness.store.baselines import kept_bytes
from geness.worktree.versions import Version, in_git, on_disk


def bytes_of(workspace: Workspace, task: Task, wanted: Collection[Version]) -> dict[Version, bytes]:
    folder, found = workspace.runtime.task_folder(task.id), {}
    for path, content in wanted:
        held = b"" if content == ABSENT else kept_bytes(folder, content) or on_disk(workspace.root, path, content)
        if held is not None:
            found[path, content] = held
    missing = [version for version in wanted if version not in found]
    return found | (in_git(workspace.root, missing, task.created_at) if missing else {})


def edit_by(workspace: Workspace, task: Task, path: str) -> Edit | None:
    if not task.verified_changes.get(path) or path not in task.verified_before:
        return None
    before, after = (path, task.verified_before[path]), (path, task.verified_changes[path])
    found = bytes_of(workspace, task, [before, after])
    return Edit(found[before], found[after]) if before in found and after in found else None
