"""Moves the baseline, file by file, for content that came from git and not from the task."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from geness.model.boundary.manifest import ABSENT
from geness.model.boundary.tree import Baseline
from geness.worktree.git import Git, Repository, is_enabled, local_filters
from geness.worktree.hashing import Hasher, content_of
from geness.worktree.history import arrivals

KINDS = {"100644": "f", "100755": "x", "120000": "l"}
SUBMODULE = "160000"
_PATHS_PER_CALL = 500


class BlobChange(NamedTuple):
    path: str
    mode: str
    old: str | None
    new: str | None


def pulled_contents(
    repository: Repository, baseline: Baseline, hasher: Hasher, kept_bytes: Callable[[str], bytes | None]
) -> tuple[dict[str, str], dict[str, str | bytes]]:
    """Returns the contents that the baseline would have for the pulled files, had the task begun after the pull.

    The second result gives each such content's blob id or bytes.
    """
    root, since = repository.folder, baseline.commits.get("") or None
    moved: dict[str, str] = {}
    origins: dict[str, str | bytes] = {}
    for arrival in arrivals(repository, since):
        changes = [
            change
            for change in changes_between(root, arrival.fork, arrival.tip)
            if change.path not in arrival.own_paths
        ]
        ours = {change.path: change.new for change in changes_between(root, arrival.fork, since)} if since else {}
        dirty = set(baseline.dirty)
        theirs = [change for change in changes if change.path not in ours and change.path not in dirty]
        moved |= checked_out_contents(root, "", theirs, hasher)
        origins |= {moved[change.path]: change.new for change in theirs if change.new and change.path in moved}
        for change in changes:
            content, blob = baseline.files.get(change.path), ours.get(change.path)
            if content and (change.path in dirty or blob):
                own = read_blob(root, blob) if blob and change.path not in dirty else kept_bytes(content)
                if (both := merged_bytes(root, change, own)) is not None:
                    moved[change.path] = content_of(content[0], both)
                    origins[moved[change.path]] = both
    return moved, origins


def checked_out_since(repository: Repository, baseline: Baseline, hasher: Hasher, added: Collection[str]) -> set[str]:
    """Returns the added files that were only checked out from the baseline's commit.

    That happens when a sparse checkout is widened, or a submodule is filled in.
    """
    commit = baseline.commits.get("")
    if not (commit and baseline.is_partial and added):
        return set()
    wanted = set(added) - set(baseline.dirty)
    changes = [
        change
        for change in changes_between(repository.folder, None, commit)
        if change.path in wanted or (change.mode == SUBMODULE and f"{change.path}/" not in baseline.commits)
    ]
    committed = checked_out_contents(repository.folder, "", changes, hasher)
    return {path for path, content in hasher.contents(sorted(wanted)).items() if committed.get(path) == content}


def as_committed(root: Path, baseline: Baseline, hasher: Hasher, paths: Collection[str]) -> set[str]:
    """Returns the paths that git considers unchanged from the baseline's commit.

    It may check a file out with other line endings than the file had.
    """
    same = set()
    wanted = set(paths).difference(baseline.dirty)
    for at, commit in baseline.commits.items():
        if commit and any(path.startswith(at) for path in wanted) and (root / at).is_dir():
            changes = [change for change in changes_between(root / at, None, commit) if at + change.path in wanted]
            committed = checked_out_contents(root / at, at, changes, hasher)
            same |= {path for path, content in hasher.contents(committed).items() if committed[path] == content}
    return same


def unlike_the_index(repository: Repository, at: str, hasher: Hasher) -> list[str]:
    """Returns the changed files that `git status` keeps quiet about: skip-worktree, or assume-unchanged."""
    changes = []
    for entry in Git(repository.folder, "ls-files", "-z", "-v", "--stage").names():
        if entry[0] == "S" or entry[0].islower():
            header, _, path = entry.partition("\t")
            _, mode, blob, _ = header.split()
            if mode in KINDS and (repository.folder / path).exists():
                changes.append(BlobChange(path, mode, None, blob))
    indexed = checked_out_contents(repository.folder, at, changes, hasher) if changes else {}
    return [path for path, content in hasher.contents(indexed).items() if indexed[path] != content]


def not_checked_out(repository: Repository) -> set[str]:
    """Returns the paths that a sparse checkout leaves off the disk. They do not count as deleted."""
    if not is_enabled(repository.folder, "core.sparseCheckout", default=False):
        return set()
    return {name[2:] for name in Git(repository.folder, "ls-files", "-z", "-t").names() if name.startswith("S ")}


def changes_between(folder: Path, old: str | None, new: str) -> Iterator[BlobChange]:
    old = old or Git(folder, "hash-object", "-t", "tree", "--stdin", stdin="").lines()[0]
    # A submodule may not have the commit yet; it then has nothing to show.
    listing = Git(folder, "diff-tree", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules=none", old, new)
    fields = listing.names(ok=(0, 128))
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, before, after, _ = header.split()
        yield BlobChange(path, mode, before if before.strip("0") else None, after if after.strip("0") else None)


def checked_out_contents(folder: Path, at: str, changes: list[BlobChange], hasher: Hasher) -> dict[str, str]:
    """Returns each changed file's content hash, as git would check the file out.

    A file that is not so on disk gets a stand-in: its blob id.
    """
    present = hasher.contents(at + change.path for change in changes)
    plain = [change.path for change in changes if present.get(at + change.path, "l")[0] in "fx"]
    blobs = dict(zip(plain, _blob_ids(folder, plain), strict=True))
    trusts_modes = is_enabled(folder, "core.fileMode", default=True)
    contents = {}
    for change in changes:
        path = at + change.path
        if change.new is None:
            contents[path] = ABSENT
        elif change.mode == SUBMODULE:
            contents |= _submodule_contents(folder, at, change.path, change.old, change.new, hasher)
        elif (kind := KINDS.get(change.mode, "f")) == "l":
            contents[path] = content_of(kind, read_blob(folder, change.new))
        elif blobs.get(change.path) == change.new:
            contents[path] = kind + present[path][1:] if trusts_modes else present[path]
        else:
            contents[path] = "g" + change.new
    return contents


def _submodule_contents(folder: Path, at: str, name: str, old: str | None, new: str, hasher: Hasher) -> dict[str, str]:
    if not (folder / name / ".git").exists():
        return {}
    contents = checked_out_contents(
        folder / name, f"{at}{name}/", list(changes_between(folder / name, old, new)), hasher
    )
    # A pull does not update submodules, so a file counts as moved only once it has.
    present = hasher.contents(contents)
    return {path: content for path, content in contents.items() if present.get(path, ABSENT) == content}


def _blob_ids(folder: Path, paths: list[str]) -> Iterator[str]:
    for start in range(0, len(paths), _PATHS_PER_CALL):
        yield from Git(
            folder, "hash-object", "--", *paths[start : start + _PATHS_PER_CALL], blanked=local_filters(folder)
        ).lines()


def read_blob(folder: Path, blob: str) -> bytes:
    return Git(folder, "cat-file", "blob", blob).output()


def merged_bytes(folder: Path, change: BlobChange, ours: bytes | None) -> bytes | None:
    """Returns `ours` with the change merged into it, as for a file that both upstream and the user had changed.

    Returns None where they cannot be merged. A conflict is left for the user to adopt.
    """
    if ours is None or change.old is None or change.new is None or change.mode not in KINDS:
        return None
    return merged(ours, read_blob(folder, change.old), read_blob(folder, change.new))


def merged(ours: bytes, base: bytes, theirs: bytes, *, keeps_both: bool = False) -> bytes | None:
    """Returns the three-way merge of the versions. A conflict gives None, or both of its sides with `keeps_both`."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="geness-merge-") as scratch:
        versions = {"ours": ours, "base": base, "theirs": theirs}
        for name, version in versions.items():
            Path(scratch, name).write_bytes(version)
        return Git(
            Path(scratch), "merge-file", "--stdout", *(["--union"] if keeps_both else []), *versions
        ).output_if_successful()
