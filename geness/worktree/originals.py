"""The bytes that files had before the task changed them."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from geness.model.boundary.tree import Baseline, Work
from geness.model.wording import phrase
from geness.worktree.git import Git, fetch_advice, filter_of, has_commit

# A larger file is compared by its hash alone.
LARGEST_READ = 16 * 1024 * 1024
_LARGEST_IN_WORDS = "16 MB"
_MOST_SEARCHED = 10


class Originals:
    def __init__(self, root: Path, baseline: Baseline, work: Work, kept_bytes: Callable[[str], bytes | None]) -> None:
        self._root, self._baseline, self._work, self._kept_bytes = root, baseline, work, kept_bytes
        self._read: dict[str, bytes | None] = {}

    def fetch(self, paths: Iterable[str]) -> None:
        """Reads the old bytes of these files ahead of `get`. Many at once cost no more than one."""
        asked: dict[str, dict[str, str]] = {}
        for path in (path for path in paths if self._work.before.get(path) and path not in self._read):
            content = self._work.before[path]
            origin = self._work.origins.get(content) or self._kept_bytes(content)
            self._read[path] = origin if isinstance(origin, bytes) else None
            if not isinstance(origin, bytes) and "\n" not in path:
                at = self._repository_of(path)
                asked.setdefault(at, {})[path] = origin or f"{self._baseline.commits[at]}:./{path[len(at) :]}"
        for at, names in asked.items():
            for path, blob in zip(names, read_blobs(self._root / at, names.values()), strict=False):
                self._read[path] = as_checked_out(blob, self._work.before[path])
                if self._read[path] is None and (blob or not has_commit(self._root / at, self._baseline.commits[at])):
                    self._read[path] = self._search(path, LARGEST_READ)

    def get(self, path: str) -> bytes | None:
        """Returns the bytes that a file had before the task. None where there was no such file, or they are lost."""
        if path not in self._work.changes:
            return present_bytes(self._root, path)
        self.fetch([path])
        return self._read.get(path)

    def whole(self, path: str) -> bytes | None:
        """Returns a changed file's old bytes as `get` does, but whatever their size.

        A scratch copy needs the bytes, and parses nothing.
        """
        found = self.get(path)
        return self._search(path, sys.maxsize) if found is None and self._work.before.get(path) else found

    def why_missing(self, path: str) -> str:
        """Returns why a file's old bytes cannot be had, to complete "What it was before is not at hand, since"."""
        at = self._repository_of(path)
        commit, is_dirty = self._baseline.commits[at], path in self._baseline.dirty
        if self.whole(path) is not None:
            return phrase("it is larger than {size}", size=_LARGEST_IN_WORDS)
        if is_dirty or not commit:
            return phrase(
                "it was not committed then, and Geness keeps no copy of a file over {size}", size=_LARGEST_IN_WORDS
            )
        if not has_commit(self._root / at, commit):
            return phrase(
                "the commit that the task began on ({commit}) was rewritten, and git has pruned it", commit=commit[:12]
            )
        if filter_of(self._root / at, path[len(at) :]):
            return phrase("git stores it through a filter, which Geness does not run")
        advice = fetch_advice(self._root / at) or ""
        return phrase("git no longer has that version") + f". {advice}".rstrip(". ")

    def _repository_of(self, path: str) -> str:
        return max((prefix for prefix in self._baseline.commits if path.startswith(prefix)), key=len)

    def _search(self, path: str, largest: int) -> bytes | None:
        """Searches git for a file's old bytes, and returns them if it finds them.

        It looks in the baseline's commit, in Git LFS, and in the commits that a rewritten history has in its place.
        """
        at, content = self._repository_of(path), self._work.before[path]
        folder, name = self._root / at, path[len(at) :]
        if "\n" in path or not folder.is_dir():
            return None
        newest = Git(folder, "rev-list", f"--max-count={_MOST_SEARCHED}", "--all", "--reflog", "--", name)
        commits = filter(None, [self._baseline.commits[at], *newest.lines(ok=(0, 128))])
        for version in [content[1:]] if content.startswith("g") else [f"{commit}:./{name}" for commit in commits]:
            blob = next(read_blobs(folder, [version], largest))
            if blob and lfs_digest(blob) == content[1:]:
                blob = _from_lfs(folder, content[1:], largest)
            if (found := as_checked_out(blob, content)) is not None:
                return found
        return None


def lfs_digest(blob: bytes) -> str | None:
    """Returns the SHA-256 of the file that a pointer of Git LFS stands for, or None for any other blob."""
    found = re.match(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n", blob[:200])
    return found[1].decode() if found else None


def _from_lfs(folder: Path, digest: str, largest: int) -> bytes | None:
    common = Git(folder, "rev-parse", "--git-common-dir").lines()[0]
    file = folder / common / "lfs" / "objects" / digest[:2] / digest[2:4] / digest
    return file.read_bytes() if file.is_file() and file.stat().st_size <= largest else None


def present_bytes(root: Path, path: str) -> bytes | None:
    file = root / path
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= LARGEST_READ else None
    except (OSError, ValueError):
        return None


def read_blobs(folder: Path, names: Iterable[str], largest: int = LARGEST_READ) -> Iterator[bytes | None]:
    names = list(names)
    sizes = Git(folder, "cat-file", "--batch-check=%(objectsize)", stdin="".join(f"{name}\n" for name in names))
    rows = (sizes.output_if_successful() or b"").split(b"\n")
    wanted = {name: int(size) for name, size in zip(names, rows, strict=False) if size.isdigit()}
    wanted = {name: size for name, size in wanted.items() if size <= largest}
    output = Git(folder, "cat-file", "--batch=", stdin="".join(f"{name}\n" for name in wanted)).output_if_successful()
    blobs, at = {}, 1
    for name, size in wanted.items() if output else ():
        blobs[name], at = (output or b"")[at : at + size], at + size + 2
    return map(blobs.get, names)


def as_checked_out(blob: bytes | None, content: str) -> bytes | None:
    """Returns git's copy of a file in the form that has this content hash, or None if no form has it.

    The forms differ only in the line endings that git converts. A content that is a blob id needs no comparing.
    """
    if blob is None or content.startswith("g"):
        return blob
    forms = (blob, blob.replace(b"\n", b"\r\n"))
    return next((form for form in forms if hashlib.sha256(form).hexdigest() == content[1:]), None)
