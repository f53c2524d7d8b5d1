"""Which commits came from upstream, as opposed to being made in this repository."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from geness.worktree.git import Git, Repository

# How the reflog words the making of a commit.
_MADE_HERE = r"^(?:commit|cherry-pick|revert|am)\b|\((?:pick|squash|fixup|reword|edit|continue|merge)\)|: Merge made by"


class Arrival(NamedTuple):
    tip: str
    # Where it forks from what was here already, or None where they share nothing.
    fork: str | None
    # Paths in it that a commit made here touched: pushing work and pulling it back does not disown it.
    own_paths: frozenset[str]


def arrivals(repository: Repository, since: str | None) -> Iterator[Arrival]:
    """Yields the newest upstream commits that HEAD has gained after the commit `since`."""
    folder = repository.folder
    if repository.head in (None, since) and not repository.merging:
        return
    tips = ("HEAD", *repository.merging)
    known = [since] if since else []
    unknown = [f"^{commit}" for commit in known]
    # This fails where the baseline's commit has been rewritten and pruned; then nothing can be told.
    gained = Git(folder, "rev-list", "--parents", *tips, *unknown, "--").output_if_successful()
    made_here, pulled = _reflog(repository)
    if not gained or made_here is None:
        return
    parents = {commit: before for commit, *before in map(str.split, gained.decode().splitlines())}
    elsewhere = "".join(f"^{commit}\n" for commit in (*known, *pulled))
    local = Git(folder, "rev-list", *tips, "--stdin", "--not", "--remotes", "--", stdin=elsewhere).lines()
    upstream = parents.keys() - made_here - set(local)
    childless = upstream - {parent for commit in upstream for parent in parents[commit]}
    for tip in Git(folder, "merge-base", "--independent", *sorted(childless)).lines() if childless else ():
        fork = Git(folder, "merge-base", tip, *known).lines(ok=(0, 1)) if known else []
        own = "".join(f"{c}\n" for c in Git(folder, "rev-list", tip, *unknown, "--").lines() if c in made_here)
        options = ("--stdin", "-r", "-z", "-c", "--root", "--name-only", "--no-commit-id", "--relative")
        yield Arrival(tip, next(iter(fork), None), frozenset(Git(folder, "diff-tree", *options, stdin=own).names()))
        known.append(tip)


def _reflog(repository: Repository) -> tuple[set[str] | None, set[str]]:
    """Returns the commits that were made here (None where git keeps no log), and those that a pull brought."""
    options = ("--walk-reflogs", "--all", "HEAD", "--no-show-signature", "--format=%H %P%x00%gs", "--")
    entries = Git(repository.folder, "log", *options).lines()
    made_here: set[str] = set()
    pulled: set[str] = set()
    for entry in entries:
        commits, _, message = entry.partition("\0")
        commit, *parents = commits.split()
        action, _, detail = message.partition(": ")
        is_made_here = re.search(_MADE_HERE, f"{action}: {detail[:13]}")
        if is_made_here:
            made_here.add(commit)
        if action.startswith("pull") and not action.endswith(("(finish)", "(abort)")):
            pulled.update(parents[1:] if is_made_here else [commit])
    return made_here if entries else None, pulled
