"""What a check leaves in the project: artifacts and a JUnit report."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from geness.worktree.hashing import file_sha256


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


def junit_counts(path: Path) -> tuple[int, int] | None:
    """How many tests were executed, and how many of those failed. None where it is no JUnit report."""
    from xml.etree import ElementTree

    executed = failed = 0
    element = None
    try:
        for _, element in ElementTree.iterparse(path):
            if element.tag == "testcase":
                results = {child.tag for child in element}
                executed += "skipped" not in results
                failed += bool(results & {"failure", "error"})
                element.clear()
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return None
    return (executed, failed) if element is not None and element.tag in ("testsuite", "testsuites") else None
