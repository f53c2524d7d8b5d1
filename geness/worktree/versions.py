"""Finds bytes in git by their recorded hash, however the user has committed, amended or rebased since."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from geness.model.boundary.manifest import ABSENT
from geness.worktree.git import Git
from geness.worktree.hashing import content_of
from geness.worktree.originals import as_checked_out, present_bytes, read_blobs

# A path, and its content.
Version = tuple[str, str]
_MOST_TRIED, _MOST_COMMITS = 40, 500


def is_blob_id(content: str) -> bool:
    """Whether the content is git's blob id, and not Geness's hash.

    A pulled file that was edited before Geness could hash it is known only by that id.
    """
    return content.startswith("g")


def on_disk(root: Path, path: str, content: str) -> bytes | None:
    """Returns the file's bytes, or None where it no longer has that content."""
    file = root / path
    if content == ABSENT:
        return None if os.path.lexists(file) else b""
    found = os.fsencode(os.readlink(file)) if file.is_symlink() else present_bytes(root, path)
    return found if found is not None and content_of(content[0], found) == content else None


def in_git(root: Path, wanted: Collection[Version], since: str) -> dict[Version, bytes]:
    """Returns the bytes of each wanted version that is in HEAD, in the index or in git's history.

    `since` is a time before any commit that changed these files for the task. Without one, the newest commits are
    searched first.
    """
    candidates = {path: [f"HEAD:./{path}", f":0:./{path}"] for path, _ in wanted if "\n" not in path}
    for path, blob in _blobs_in_history(root, candidates, since) if candidates else ():
        if path in candidates and blob not in candidates[path]:
            candidates[path].append(blob)
    named = [version for version in wanted if is_blob_id(version[1])]
    blobs = zip(named, read_blobs(root, (content[1:] for _, content in named)) if named else (), strict=True)
    found = {version: held for version, held in blobs if held is not None}
    wanted = [version for version in wanted if version not in named]
    for turn in range(_MOST_TRIED):
        missing = [item for item in wanted if item not in found and turn < len(candidates.get(item[0], ()))]
        if not missing:
            break
        for version, held in zip(
            missing, read_blobs(root, (candidates[path][turn] for path, _ in missing)), strict=True
        ):
            if (content := as_checked_out(held, version[1])) is not None:
                found[version] = content
    return found


def _blobs_in_history(root: Path, paths: Collection[str], since: str) -> Iterator[tuple[str, str]]:
    span = ("--reverse", f"--since={since}") if since else (f"--max-count={_MOST_COMMITS}",)
    commits = Git(root, "rev-list", "--all", "--reflog", "--full-history", *span, "--", *paths)
    listing = os.fsdecode(commits.output_if_successful() or b"")
    options = ("--stdin", "-r", "-z", "-m", "--root", "--no-renames", "--no-commit-id", "--relative")
    fields = Git(root, "diff-tree", *options, "--", *paths, stdin=listing).names(ok=(0, 128))
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        yield from ((path, blob) for blob in header.split()[2:4] if blob.strip("0"))
