"""A task's baseline on disk: the manifest, and the bytes that git does not have."""

import json
import os
import zlib
from pathlib import Path

import attrs

from geness.model.digest import digest_of_bytes
from geness.model.manifest import Manifest
from geness.model.tree import Baseline
from geness.store import home

_FORMAT = "geness.baseline/1"


def save_baseline(task_folder: Path, baseline: Baseline) -> str:
    """A line of JSON, the paths with a NUL between each two, and their packed contents."""
    paths = os.fsencode("\0".join(baseline.files.paths))
    fields = attrs.asdict(baseline, recurse=False, filter=attrs.filters.exclude("files"))
    header = json.dumps({"format": _FORMAT, "path_bytes": len(paths), "baseline": fields})
    parts = [f"{header}\n".encode(), paths, baseline.files.packed]
    digest = digest_of_bytes(*parts)
    home.write(_manifest_path(task_folder, digest), b"".join(parts))
    return digest


def load_baseline(task_folder: Path, digest: str) -> Baseline | None:
    """None where it is lost or is not what was recorded."""
    try:
        with _manifest_path(task_folder, digest).open("rb") as file:
            header = json.loads(line := file.readline())
            parts = [line, file.read(header["path_bytes"]), file.read()]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None
    if digest_of_bytes(*parts) != digest:
        return None
    _, paths, packed = parts
    return Baseline(files=Manifest(os.fsdecode(paths).split("\0") if paths else [], packed), **header["baseline"])


def keep_bytes(task_folder: Path, content_id: str, content: bytes) -> None:
    home.write(task_folder / "bytes" / content_id[1:], zlib.compress(content, 1), durable=False)


def kept_bytes(task_folder: Path, content_id: str) -> bytes | None:
    try:
        return zlib.decompress((task_folder / "bytes" / content_id[1:]).read_bytes())
    except (FileNotFoundError, zlib.error):
        return None


def _manifest_path(task_folder: Path, digest: str) -> Path:
    return task_folder / f"baseline-{digest.removeprefix('sha256:')[:12]}"
