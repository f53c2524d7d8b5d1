"""Where a path that someone wants to write really leads. Standard library only, like the write rule."""

import os

from geness.model.write_rule import Target

_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/var/folders", "/dev/null")


def locate(path: str, root: str, home: str) -> Target:
    resolved = os.path.realpath(path)
    in_home = _is_inside(resolved, home)
    if _is_inside(resolved, root):
        return Target(os.path.relpath(resolved, root), in_home, is_scratch=False)
    temporary = filter(None, (*_TEMPORARY_FOLDERS, os.environ.get("TMPDIR")))
    is_temporary = any(_is_inside(resolved, os.path.realpath(folder)) for folder in temporary)
    return Target(resolved, in_home, is_scratch=is_temporary and not _is_in_a_repository(resolved))


def _is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _is_in_a_repository(path: str) -> bool:
    while path != "/":
        if os.path.lexists(f"{path}/.git"):
            return True
        path = os.path.dirname(path)
    return False
