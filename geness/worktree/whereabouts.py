"""Where git keeps other versions of a file: on branches, and in stashes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from geness.worktree.git import Git, Repository
from geness.worktree.originals import read_blobs

# The newest branches, and the newest stashes.
_MOST_SEARCHED = 50


class Kept(NamedTuple):
    content: bytes
    # For a stash, the branch that it was made on.
    branch: str | None
    stash: str | None = None


def committed_version(repository: Repository, path: str) -> bytes | None:
    return next(read_blobs(repository.folder, [f"HEAD:./{path}"]))


def kept_versions(repository: Repository, path: str) -> Iterator[Kept]:
    """Yields the file's versions on branches, then those in stashes, the newest of each first."""
    folder, most = repository.folder, _MOST_SEARCHED
    heads = Git(folder, "for-each-ref", "--sort=-committerdate", f"--count={most}", "--format=%(refname)", "refs/heads")
    stashes = Git(folder, "log", "-g", "--no-show-signature", f"-{most}", "--format=%H %gs", "refs/stash", "--")
    places = {ref: Kept(b"", ref.removeprefix("refs/heads/")) for ref in heads.lines()}
    for number, line in enumerate(stashes.lines(ok=(0, 128))):
        commit, _, subject = line.partition(" ")
        made_on = re.match(r"(?:WIP on|On) ([^ :]+):", subject)
        # The third parent has the untracked files.
        places |= dict.fromkeys((commit, f"{commit}^3"), Kept(b"", made_on and made_on[1], f"stash@{{{number}}}"))
    contents = read_blobs(folder, (f"{place}:./{path}" for place in places))
    return (kept._replace(content=held) for kept, held in zip(places.values(), contents, strict=True) if held)


def is_tracked(folder: Path, path: str) -> bool:
    return bool(Git(folder, "ls-files", "-z", "--", path).names())


def is_unmerged(folder: Path, path: str) -> bool:
    return bool(Git(folder, "ls-files", "-z", "--unmerged", "--", path).output_if_successful())
