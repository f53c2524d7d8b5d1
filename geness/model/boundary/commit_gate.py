"""Whether staged paths may be committed while a task is active."""

from collections.abc import Iterable, Iterator

from geness.model import scope
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.task import Task


def passes_by_name(task: Task, path: str, *, is_new: bool) -> bool:
    """Whether a staged path may be committed whatever its content is.

    Any other path passes only as a change that is not the task's.
    """
    return (
        scope.is_under([scope.TASKS_FOLDER, *task.set_aside], path)
        or (is_new and path == scope.PROJECT_FILE)
        or (task.is_approved and task.contract.execution.covers(path))
    )


def commit_reasons(task: Task, paths: Iterable[str]) -> Iterator[Reason]:
    """Yields a reason against committing each path. They are the task's own staged changes that do not pass by name."""
    execution = task.contract.execution
    for path in paths:
        if task.is_approved:
            outside = scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
            way_out = "Unstage it, or run `geness adopt` to ask the user."
            yield Reason(Code.OUT_OF_SCOPE, path, f"{outside}, and is staged. {way_out}")
        else:
            message = f"`{path}` is staged, but {task.slug} is {task.state} and has no approved contract."
            yield Reason(Code.WRONG_STATE, path, f"{message} Unstage it, or have the contract approved first.")
