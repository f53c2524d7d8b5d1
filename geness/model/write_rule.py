"""Whether a caller may write a path now. Standard library only, so that a hook can afford it."""

from typing import NamedTuple

from geness.model import scope
from geness.model.codes import Code
from geness.model.lifecycle import WORKING, State


class Guard(NamedTuple):
    """What the rule needs to know of a workspace's active task."""

    state: State
    folder: str
    holder: str | None
    allowed: tuple[str, ...]
    forbidden: tuple[str, ...]
    set_aside: tuple[str, ...]
    # Set while spec.md or plan.md is not what was approved.
    shut_by: tuple[Code, str] | None


class Target(NamedTuple):
    """Where a path leads once its links are resolved. `path` is relative only inside the project."""

    path: str
    in_home: bool
    is_scratch: bool


def denial(guard: Guard | None, caller: str, target: Target) -> tuple[Code, str] | None:
    path = target.path
    if target.in_home:
        return Code.OUT_OF_SCOPE, f"`{path}` is Geness's own state. Only `geness` commands change it."
    if guard is None:
        return None
    is_writer = caller == guard.holder
    if path.startswith("/"):
        if target.is_scratch or not is_writer:
            return None
        return Code.OUT_OF_SCOPE, f"`{path}` is outside the task's project. Use a temporary folder instead."
    if scope.is_under(guard.set_aside, path):
        if not is_writer:
            return None
        return Code.OUT_OF_SCOPE, f"`{path}` is set aside for other work. Leave it."
    if guard.holder is None:
        return Code.LEASE_MISSING, "Nobody holds the task's lease. Run `geness resume` first."
    if not is_writer:
        return Code.LEASE_HELD, (
            f"Another session is working here. Ask the user to set `{path}` aside with `geness adopt PATH`, "
            "or run `geness resume --takeover`."
        )
    return None if scope.is_under([guard.folder], path) else _writers_denial(guard, path)


def _writers_denial(guard: Guard, path: str) -> tuple[Code, str] | None:
    if guard.shut_by:
        return guard.shut_by
    if guard.state not in WORKING:
        return Code.WRONG_STATE, (
            f"The task is {guard.state}; code may change only after `geness impl`. `geness status` gives the next step."
        )
    if scope.in_scope(guard.allowed, guard.forbidden, path):
        return None
    return Code.OUT_OF_SCOPE, (
        f"{scope.outside_because(guard.allowed, guard.forbidden, path)}. "
        "Leave it, or change the scope in spec.md and run `geness contract` to ask the user."
    )
