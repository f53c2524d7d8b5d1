"""Empty stand-ins for absent guarded paths. They exist while a check runs, since a mount needs something to cover."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from geness.hosts.confinement.guarded import PROJECT_FILES
from geness.model.confinement.limits import Access, Limits, folders_above


def absent_paths(limits: Limits) -> list[str]:
    """Returns the read-only paths that are not there, and that a check could otherwise create."""
    read_only = (path for path, access in limits.access.items() if access is Access.READ)
    absent = (path for path in read_only if not os.path.lexists(path) and limits.access_around(path) is Access.WRITE)
    return [path for path in absent if _can_be_made(path)]


def is_file(path: str) -> bool:
    """Whether the path's stand-in is a file. Any other is a folder, which git does not see while it is empty."""
    return os.path.basename(path) in PROJECT_FILES


@contextmanager
def leaving_no_stand_in(limits: Limits) -> Iterator[None]:
    made = {path for absent in absent_paths(limits) for path in (absent, *folders_above(absent))}
    made = {path for path in made if not os.path.lexists(path)}
    try:
        yield
    finally:
        for path in sorted(made, reverse=True):
            with suppress(OSError):
                if os.path.isdir(path):
                    os.rmdir(path)
                elif os.stat(path).st_size == 0:
                    os.unlink(path)


def _can_be_made(path: str) -> bool:
    nearest = next(filter(os.path.lexists, folders_above(path)))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK)
