"""Where a path really leads, and whose workspace that is. Standard library only, because the hook uses it."""

import os

from geness.model.boundary.write_rule import Target
from geness.model.scope import PROJECT_FILE

_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/var/folders")
# These are no files where refs are kept in a reftable.
OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
# In order: `git am` shares its folder with one kind of rebase.
_OPERATION_FILES = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "git am",
    "rebase-apply": "rebase",
    **OPERATION_REFS,
}


def locate(resolved: str, root: str, home: str, *, is_free: bool, is_setting: bool) -> Target:
    """Returns a resolved path as the target of a write: where it is, and whether it is protected or scratch.

    `is_free` says that the host keeps its own notes there.
    """
    is_protected = is_setting or is_inside(resolved, home)
    if is_inside(resolved, root):
        path = resolved[len(root) :].lstrip("/") or "."
        return Target(path, is_protected, is_scratch=is_free)
    is_scratch = is_free or resolved == "/dev/null" or (is_temporary(resolved) and not top_level_of(resolved))
    return Target(resolved, is_protected, is_scratch=is_scratch)


def operation_in(git_dir: str) -> str | None:
    return next((name for marker, name in _OPERATION_FILES.items() if os.path.exists(f"{git_dir}/{marker}")), None)


def find_root(path: str) -> str | None:
    """Returns the root of the nearest project at or above the path, if there is one."""
    while not os.path.isfile(f"{path}/{PROJECT_FILE}"):
        # A worktree kept inside its main checkout is not part of that checkout's workspace.
        if path == (parent := os.path.dirname(path)) or is_linked_worktree(path):
            return None
        path = parent
    return path


def is_linked_worktree(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(f"{git_dir_of(folder)}/commondir")


def temporary_folders() -> list[str]:
    return list(dict.fromkeys(map(os.path.realpath, filter(None, (*_TEMPORARY_FOLDERS, os.environ.get("TMPDIR"))))))


def is_temporary(resolved: str) -> bool:
    return any(is_inside(resolved, folder) for folder in temporary_folders())


def is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def is_within_reach(path: str) -> bool:
    """Whether a sandboxed agent could write there, as it can in a project's `.venv/bin`."""
    here = os.getcwd()
    project, resolved = find_root(here) or here, os.path.realpath(path)
    return is_temporary(resolved) or (project != "/" and is_inside(resolved, project))


def trusted_folders() -> list[str]:
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not is_within_reach(folder)]


def trusted_program(name: str) -> str | None:
    paths = (f"{folder}/{name}" for folder in trusted_folders())
    return next((path for path in paths if os.access(path, os.X_OK) and not is_within_reach(path)), None)


def top_level_of(path: str) -> str | None:
    while path != "/":
        if os.path.lexists(f"{path}/.git"):
            return path
        path = os.path.dirname(path)
    return None


def git_dir_of(top_level: str | os.PathLike[str]) -> str:
    pointer = os.fsdecode(start_of(f"{top_level}/.git", 8192)).removeprefix("gitdir:").strip()
    return os.path.join(top_level, pointer or ".git")


def start_of(path: str, most: int) -> bytes:
    """Returns the first `most` bytes of a file.

    It returns no bytes for anything but a file that can be read, since opening a pipe would wait for ever.
    """
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(most)
