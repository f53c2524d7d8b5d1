"""Finding the repositories inside an ignored folder, where git does not look."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from geness.model.boundary.tree import is_dependency_or_build
from geness.worktree.membership import Membership
from geness.worktree.targets import git_dir_of, is_linked_worktree

# Every command looks, and an ignored folder may hold millions of files. The shallow ones come first.
_MOST_ENTRIES = 5000


def may_have_repositories(membership: Membership, folder: str) -> bool:
    return not (any(map(is_dependency_or_build, folder.split("/"))) or membership.leaves_out(f"{folder}/*"))


def repositories_in(root: Path, membership: Membership, folder: str) -> Iterator[str]:
    waiting, left = deque([folder]), _MOST_ENTRIES
    while waiting:
        path = waiting.popleft()
        place = f"{root}/{path}"
        if not may_have_repositories(membership, path) or os.path.islink(place):
            continue
        if os.path.isfile(f"{git_dir_of(place)}/HEAD"):
            if not is_linked_worktree(place):
                yield path
        elif left:
            with suppress(OSError), os.scandir(place) as listing:
                entries = list(islice(listing, left))
                left -= len(entries)
                waiting += sorted(f"{path}/{entry.name}" for entry in entries if entry.is_dir(follow_symlinks=False))
