"""A task's baseline on disk: the manifest, and the bytes that git does not have."""

import json
import zlib
from pathlib import Path

import attrs

from geness.model.digest import digest_of_bytes
from geness.model.tree import Baseline
from geness.store import home

# A larger file is compared by its hash alone.
LARGEST_KEPT = 16 * 1024 * 1024
_FORMAT = "geness.baseline/1"


def save_baseline(task_folder: Path, baseline: Baseline) -> str:
    fields = {"format": _FORMAT, **attrs.asdict(baseline, recurse=False)}
    content = json.dumps(fields, separators=(",", ":")).encode()
    digest = digest_of_bytes(content)
    home.write(_manifest_path(task_folder, digest), content)
    return digest


def load_baseline(task_folder: Path, digest: str) -> Baseline | None:
    """None where it is lost or is not what was recorded."""
    try:
        content = _manifest_path(task_folder, digest).read_bytes()
    except FileNotFoundError:
        return None
    if digest_of_bytes(content) != digest:
        return None
    fields = json.loads(content)
    del fields["format"]
    return Baseline(**fields)


def keep_bytes(task_folder: Path, content_id: str, content: bytes) -> None:
    home.write(task_folder / "bytes" / content_id[1:], zlib.compress(content, 1), durable=False)


def kept_bytes(task_folder: Path, content_id: str) -> bytes | None:
    try:
        return zlib.decompress((task_folder / "bytes" / content_id[1:]).read_bytes())
    except (FileNotFoundError, zlib.error):
        return None


def _manifest_path(task_folder: Path, digest: str) -> Path:
    return task_folder / f"baseline-{digest.removeprefix('sha256:')[:12]}.json"
