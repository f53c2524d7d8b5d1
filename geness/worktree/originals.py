"""The bytes that files had before the task changed them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from geness.model.boundary.tree import Baseline, Work
from geness.worktree.git import Git

# A larger file is compared by its hash alone.
LARGEST_READ = 16 * 1024 * 1024


class Originals:
    def __init__(self, root: Path, baseline: Baseline, work: Work, kept_bytes: Callable[[str], bytes | None]) -> None:
        self._root, self._baseline, self._work, self._kept_bytes = root, baseline, work, kept_bytes
        self._read: dict[str, bytes | None] = {}

    def fetch(self, paths: Iterable[str]) -> None:
        """Many at once cost no more than one."""
        asked: dict[str, dict[str, str]] = {}
        for path in (path for path in paths if self._work.before.get(path) and path not in self._read):
            content = self._work.before[path]
            origin = self._work.origins.get(content) or self._kept_bytes(content)
            self._read[path] = origin if isinstance(origin, bytes) else None
            if not isinstance(origin, bytes) and "\n" not in path:
                at = max((prefix for prefix in self._baseline.commits if path.startswith(prefix)), key=len)
                asked.setdefault(at, {})[path] = origin or f"{self._baseline.commits[at]}:./{path[len(at) :]}"
        for at, names in asked.items():
            for path, blob in zip(names, read_blobs(self._root / at, names.values()), strict=False):
                self._read[path] = as_checked_out(blob, self._work.before[path])

    def get(self, path: str) -> bytes | None:
        """None where there was no such file, or its bytes cannot be had."""
        if path not in self._work.changes:
            return present_bytes(self._root, path)
        self.fetch([path])
        return self._read.get(path)


def present_bytes(root: Path, path: str) -> bytes | None:
    file = root / path
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= LARGEST_READ else None
    except (OSError, ValueError):
        return None


def read_blobs(folder: Path, names: Iterable[str]) -> Iterator[bytes | None]:
    names = list(names)
    sizes = Git(folder, "cat-file", "--batch-check=%(objectsize)", stdin="".join(f"{name}\n" for name in names))
    rows = (sizes.output_if_successful() or b"").split(b"\n")
    wanted = {name: int(size) for name, size in zip(names, rows, strict=False) if size.isdigit()}
    wanted = {name: size for name, size in wanted.items() if size <= LARGEST_READ}
    output = Git(folder, "cat-file", "--batch=", stdin="".join(f"{name}\n" for name in wanted)).output_if_successful()
    blobs, at = {}, 1
    for name, size in wanted.items() if output else ():
        blobs[name], at = (output or b"")[at : at + size], at + size + 2
    return map(blobs.get, names)


def as_checked_out(blob: bytes | None, content: str) -> bytes | None:
    """git's copy counts only if it is what was hashed, give or take the line endings that git converts."""
    if blob is None or content.startswith("g"):
        return blob
    forms = (blob, blob.replace(b"\n", b"\r\n"))
    return next((form for form in forms if hashlib.sha256(form).hexdigest() == content[1:]), None)
