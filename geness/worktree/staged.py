"""What a commit would change, read from the index that git is about to commit."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from geness.model.boundary.manifest import ABSENT
from geness.model.boundary.tree import Baseline, is_anothers
from geness.model.task import Task
from geness.worktree.git import Git, Repository
from geness.worktree.hashing import Hasher, content_of
from geness.worktree.history import arrivals
from geness.worktree.upstream import (
    KINDS,
    SUBMODULE,
    BlobChange,
    changes_between,
    checked_out_contents,
    merged_bytes,
    pulled_contents,
    read_blob,
)


def staged_changes(repository: Repository, index: str | None) -> list[BlobChange]:
    """Returns the staged changes, with paths from the top level. A rename is a deletion and an addition."""
    top = repository.top_level
    head = repository.head or Git(top, "hash-object", "-t", "tree", "--stdin", stdin="").lines()[0]
    options = ("--cached", "-z", "--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index")
    fields = Git(top, "diff-index", *options, head, "--", index=index).names()
    changes = []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, old, new, status = header.split()
        # git itself refuses to commit a conflict.
        if status != "U":
            changes.append(BlobChange(path, mode, old if old.strip("0") else None, new if new.strip("0") else None))
    return changes


def staged_bytes(folder: Path, path: str, index: str | None) -> bytes | None:
    """Returns the staged bytes of a path below `folder`, or None where the index does not have it."""
    return Git(folder, "cat-file", "blob", f":0:./{path}", index=index).output_if_successful()


def tasks_own(
    repository: Repository,
    hasher: Hasher,
    task: Task,
    baseline: Baseline,
    kept_bytes: Callable[[str], bytes | None],
    changes: Sequence[BlobChange],
) -> Iterator[BlobChange]:
    """Yields the staged changes that the task answers for: not older than it, not from upstream and not adopted.

    Paths are below the repository's `folder`. A submodule's new commit stands for the files that it changes.
    """
    repository = repository._replace(merging=_merge_heads(repository))
    root = repository.folder
    pulled, _ = pulled_contents(repository, baseline, hasher, kept_bytes)

    def own(at: str, changes: Sequence[BlobChange]) -> Iterator[BlobChange]:
        files = [change for change in changes if change.mode != SUBMODULE]
        # Line endings and filters make a blob differ from the file that it was made of.
        checked_out = checked_out_contents(root / at, at, files, hasher)
        for change in files:
            path = at + change.path
            before = pulled.get(path, baseline.files.get(path, ABSENT))
            # git did not track it when the task began either, as after an earlier `rm --cached`.
            if change.new is None and path in baseline.untracked and os.path.lexists(root / path):
                continue
            forms = _forms(root / at, change, checked_out[path])
            if any(content == before or is_anothers(task, path, content) for content in forms):
                continue
            if not any(_is_part_of(root / at, change, *whole) for whole in accepted_versions(path, before)):
                yield change._replace(path=path)
        for change in changes:
            path = at + change.path
            if change.mode != SUBMODULE or change.new is None or change.new == baseline.commits.get(f"{path}/"):
                continue
            if not _is_upstreams(repository, baseline, path, change.new):
                inside = (
                    list(changes_between(root / path, change.old, change.new))
                    if (root / path / ".git").exists()
                    else []
                )
                yield from own(f"{path}/", inside) if inside else [change._replace(path=path)]

    def accepted_versions(path: str, before: str) -> Iterator[tuple[str, bytes | None]]:
        if path in baseline.dirty and before:
            yield before, kept_bytes(before)
        present = hasher.contents([path]).get(path, "l")
        if present[0] in "fx" and is_anothers(task, path, present):
            yield present, (root / path).read_bytes()

    return own("", changes)


def _forms(folder: Path, change: BlobChange, checked_out: str) -> Iterator[str]:
    """Yields each content that the staged version may have been recorded as."""
    yield checked_out
    if change.new:
        yield f"g{change.new}"
        yield content_of(KINDS.get(change.mode, "f"), read_blob(folder, change.new))


def _is_part_of(folder: Path, change: BlobChange, content: str, whole: bytes | None) -> bool:
    """Whether only some hunks of an accepted version are staged: merging them into it then changes nothing."""
    if whole is None or KINDS.get(change.mode) != content[0]:
        return False
    # git may have stored the file's CRLF as LF.
    versions = {whole, whole.replace(b"\r\n", b"\n")}
    return any(merged_bytes(folder, change, version) == version for version in versions)


def _is_upstreams(repository: Repository, baseline: Baseline, path: str, commit: str) -> bool:
    """Whether upstream has the submodule at this commit. A pull moves a submodule's commit without checking it out."""
    return any(
        Git(repository.folder, "rev-parse", "-q", "--verify", f"{arrival.tip}:./{path}").lines(ok=(0, 1)) == [commit]
        for arrival in arrivals(repository, baseline.commits.get("") or None)
    )


def _merge_heads(repository: Repository) -> tuple[str, ...]:
    with suppress(FileNotFoundError):
        lines = os.fsdecode((repository.git_dir / "MERGE_HEAD").read_bytes()).split()
        return tuple(line for line in lines if line.isalnum())
    return ()
