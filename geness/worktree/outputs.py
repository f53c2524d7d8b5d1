"""What a check leaves in the project: artifacts and a JUnit report."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from geness.worktree.hashing import file_sha256


class JUnitReport(NamedTuple):
    # Each as `file::class::name`.
    executed: list[str]
    failed: int


def artifact_digests(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """Of those that exist. A folder's digest covers the names and bytes of all its files."""
    digests = {}
    for path in paths:
        place = root / path
        if place.is_file():
            digests[path] = "sha256:" + file_sha256(place)
        elif place.is_dir():
            files = sorted(file for file in place.rglob("*") if file.is_file())
            listing = "".join(f"{file_sha256(file)} {file.relative_to(place)}\0" for file in files)
            digests[path] = "sha256:" + hashlib.sha256(os.fsencode(listing)).hexdigest()
    return digests


def written_at(path: Path) -> int | None:
    return path.stat().st_ctime_ns if path.is_file() else None


def read_junit(path: Path) -> JUnitReport | None:
    """None where it is no JUnit report."""
    from xml.etree import ElementTree

    executed, failed, element = [], 0, None
    try:
        for _, element in ElementTree.iterparse(path):
            if element.tag == "testcase":
                results = {child.tag for child in element}
                failed += bool(results & {"failure", "error"})
                # A file that could not be collected shows as a test, though none of its tests ran.
                name = "::".join(element.get(part, "") for part in ("file", "classname", "name"))
                is_uncollected = any(child.get("message") == "collection failure" for child in element)
                executed += [] if "skipped" in results else ["" if is_uncollected else name]
                element.clear()
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None
    is_report = element is not None and element.tag in ("testsuite", "testsuites")
    return JUnitReport(executed, failed) if is_report else None
