"""The renames that git sees, the oldest first. Where git cannot tell, as in a partial clone, there are none."""

import os
from pathlib import Path

from geness.worktree.git import Git

_OPTIONS = ("-M", "--diff-filter=R", "--name-status", "-z", "--relative", "--no-ext-diff", "--no-textconv")


def committed_renames(root: Path, tip: str, since: str, after: str = "") -> list[list[str]] | None:
    """Returns the committed renames up to `tip` as pairs of old and new path, or None if git failed.

    It looks at the commits from the day `since` on, and only at those after the commit `after` if that is given.
    """
    span = (f"--since={since[:10]} 00:00 +0000", f"{after}..{tip}" if after else tip)
    listing = Git(root, "log", "--reverse", "--format=", "--no-show-signature", *_OPTIONS, *span, "--")
    return _pairs(listing.output_if_successful())


def staged_renames(root: Path) -> list[list[str]]:
    return _pairs(Git(root, "diff", "--cached", *_OPTIONS, "--").output_if_successful()) or []


def _pairs(listing: bytes | None) -> list[list[str]] | None:
    fields = os.fsdecode(listing or b"").split("\0")
    return None if listing is None else [list(pair) for pair in zip(fields[1::3], fields[2::3], strict=False)]
