"""A task's baseline on disk: the manifest, and the bytes that git does not have."""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import attrs

from geness.model.boundary.manifest import Manifest
from geness.model.boundary.tree import Baseline
from geness.model.formats.typed import too_new
from geness.model.spec.digest import digest_of_bytes
from geness.store import home

_VERSION = 1


def save_baseline(task_folder: Path, baseline: Baseline) -> str:
    """Writes the baseline's manifest to a file, and returns its digest.

    The file has a line of JSON, then the paths separated by NULs, then their packed contents.
    """
    paths = os.fsencode("\0".join(baseline.files.paths))
    fields = attrs.asdict(baseline, recurse=False, filter=attrs.filters.exclude("files"))
    header = json.dumps({"schema_version": _VERSION, "path_bytes": len(paths), "baseline": fields})
    parts = [f"{header}\n".encode(), paths, baseline.files.packed]
    digest = digest_of_bytes(*parts)
    home.write(_manifest_path(task_folder, digest), b"".join(parts))
    return digest


def load_baseline(task_folder: Path, digest: str) -> Baseline | None:
    """Returns the baseline with this digest, or None if it is lost or is not what was recorded."""
    try:
        with _manifest_path(task_folder, digest).open("rb") as file:
            header = json.loads(line := file.readline())
            parts = [line, file.read(header["path_bytes"]), file.read()]
    except (FileNotFoundError, ValueError, TypeError, KeyError, OverflowError, MemoryError):
        return None
    if digest_of_bytes(*parts) != digest:
        return None
    if header["schema_version"] > _VERSION:
        raise too_new(str(_manifest_path(task_folder, digest)), header["schema_version"], _VERSION)
    _, paths, packed = parts
    return Baseline(files=Manifest(os.fsdecode(paths).split("\0") if paths else [], packed), **header["baseline"])


def keep_bytes(task_folder: Path, content_id: str, content: bytes) -> None:
    home.write(task_folder / "bytes" / content_id[1:], zlib.compress(content, 1), durable=False)


def kept_bytes(task_folder: Path, content_id: str) -> bytes | None:
    return _kept(task_folder / "bytes" / content_id[1:])


def damaged_files(task_folder: Path, digest: str) -> Iterator[Path]:
    """Yields the baseline's files that are damaged. A missing file does not count as damaged."""
    if (manifest := _manifest_path(task_folder, digest)).is_file() and load_baseline(task_folder, digest) is None:
        yield manifest
    yield from (path for path in sorted(task_folder.glob("bytes/[!.]*")) if _kept(path) is None)


def _kept(path: Path) -> bytes | None:
    """Returns a kept file's content, or None if it is gone or does not match its name, which is the content's hash."""
    try:
        content = zlib.decompress(path.read_bytes())
    except (FileNotFoundError, zlib.error):
        return None
    return content if digest_of_bytes(content) == f"sha256:{path.name}" else None


def _manifest_path(task_folder: Path, digest: str) -> Path:
    return task_folder / f"baseline-{digest.removeprefix('sha256:')[:12]}"
