"""Whether a caller may write a path now. Standard library only, so that a hook can afford it."""

from collections.abc import Sequence

from geness.model import scope
from geness.model.lifecycle import WORKING, State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from geness.model.codes import Code

    class GitState(Protocol):
        """What the rule asks of git. It asks only about a write that would be denied, since an answer may run git."""

        root: str

        def is_busy(self) -> bool: ...
        def is_in_conflict(self) -> bool: ...
        def is_in_another_worktree(self) -> bool: ...


PROTECTED = "is Geness's state or a hook's settings, which only the user changes."


# These are plain classes because importing `typing` would add a third of a Python start to every write.
class Guard:
    """What the rules need to know of a workspace's task."""

    def __init__(
        self,
        *,
        state: State,
        folder: str,
        holder: str | None,
        allowed: Sequence[str],
        forbidden: Sequence[str],
        set_aside: Sequence[str],
        effects: Sequence[str],
        shut_by: "tuple[Code, str] | None",
    ) -> None:
        self.state = state
        self.folder = folder
        self.holder = holder
        self.allowed = allowed
        self.forbidden = forbidden
        self.set_aside = set_aside
        # Those that the approved steps declare.
        self.effects = effects
        # Set while spec.md or plan.md is not what was approved.
        self.shut_by = shut_by


class Target:
    """Where a path leads once its links are resolved. `path` is relative only inside the project."""

    def __init__(self, path: str, is_protected: bool, *, is_scratch: bool) -> None:
        self.path = path
        self.is_protected = is_protected
        self.is_scratch = is_scratch


def denial(
    guard: Guard | None, caller: str, target: Target, git: "GitState | None" = None
) -> "tuple[Code, str] | None":
    path = target.path
    if target.is_protected:
        return _denied("out_of_scope", f"`{path}` {PROTECTED}")
    if guard is None or guard.state is State.COMPLETED or target.is_scratch:
        return None
    is_writer = caller == guard.holder
    if guard.state is State.PAUSED and not is_writer:
        return None
    if path.startswith("/"):
        if not is_writer:
            return None
        outside = f"`{path}` is outside the task's project. Use a temporary folder instead."
        return _in_another_worktree(path, git) or _denied("out_of_scope", outside)
    if scope.is_under(guard.set_aside, path):
        if not is_writer:
            return None
        return _denied("out_of_scope", f"`{path}` is set aside for other work. Leave it.")
    if guard.holder is None:
        return _denied("lease_missing", "Nobody holds the task's lease. Run `geness resume` first.")
    if not is_writer:
        return _denied(
            "lease_held",
            f"Another session is working here. Ask the user to set `{path}` aside with `geness adopt PATH`, "
            "or run `geness resume --takeover`.",
        )
    denied = None if scope.is_under([guard.folder], path) else _writers_denial(guard, path, git)
    # Only an edit resolves a conflict. What the file comes to hold is still compared with the scope.
    if denied is None or (git and git.is_in_conflict()):
        return None
    return _in_another_worktree(path, git) or denied


def _in_another_worktree(path: str, git: "GitState | None") -> "tuple[Code, str] | None":
    if not (git and git.is_in_another_worktree()):
        return None
    return _denied(
        "out_of_scope",
        f"`{path}` is outside the task's project, in another git worktree. Your task lives in {git.root}, "
        "and only work there counts. Leave the other worktree and edit the task's own files; run subagents and "
        "background jobs without worktree isolation. Separate work needs a task of its own in that worktree.",
    )


def _writers_denial(guard: Guard, path: str, git: "GitState | None") -> "tuple[Code, str] | None":
    # Halfway through a rebase, the documents are those of an earlier commit.
    if guard.shut_by and not (git and git.is_busy()):
        return guard.shut_by
    if guard.state is State.PAUSED:
        return _denied(
            "wrong_state", "You paused the task. Tell the user why and end your turn, or run `geness resume`."
        )
    if guard.state not in WORKING:
        return _denied(
            "wrong_state",
            f"The task is {guard.state}; code may change only after `geness impl`. "
            "`geness status` gives the next step.",
        )
    if scope.in_scope(guard.allowed, guard.forbidden, path):
        return None
    return _denied(
        "out_of_scope",
        f"{scope.outside_because(guard.allowed, guard.forbidden, path)}. "
        "Leave it, or change the scope in spec.md and run `geness contract` to ask the user.",
    )


def _denied(code: str, message: str) -> "tuple[Code, str]":
    # Most writes are allowed, and defining the codes would be a tenth of the hook's time.
    from geness.model.codes import Code

    return Code(code), message
