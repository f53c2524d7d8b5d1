"""What a check leaves in the project: artifacts and a JUnit report."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from geness.model.formats.text import text_of
from geness.model.shortcuts.signs import says_nothing
from geness.worktree.hashing import file_sha256

if TYPE_CHECKING:
    from geness.model.runners.reports import JUnitCase


class JUnitReport(NamedTuple):
    # Each as `file::class::name`.
    executed: list[str]
    failed: int


def artifact_digests(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """Returns the digest of each artifact that exists.

    A folder's digest covers the names and bytes of all its files.
    """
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


def artifact_files(root: Path, paths: Iterable[str]) -> list[str]:
    """Returns the artifacts that are files, and the files in those that are folders."""
    places = (place for path in paths for place in (root / path, *(root / path).rglob("*")))
    return sorted(place.relative_to(root).as_posix() for place in places if place.is_file())


def is_blank(place: Path) -> bool:
    """Whether the file, or each file in the folder, is empty or has only placeholder text such as "TODO"."""
    if place.is_dir():
        return all(map(is_blank, filter(Path.is_file, place.rglob("*"))))
    return (
        place.is_file()
        and place.stat().st_size < 4096
        and says_nothing(text_of(place.read_bytes(), errors="replace").content)
    )


def written_at(path: Path) -> int | None:
    return path.stat().st_ctime_ns if path.is_file() else None


def read_junit(path: Path) -> JUnitReport | None:
    """Returns the tests that a JUnit report says ran, and how many failed. None where the file is no such report."""
    from geness.worktree.junit import read_cases

    cases = read_cases([path])
    return None if cases is None else summed_up(cases)


def summed_up(cases: "Sequence[JUnitCase]") -> JUnitReport:
    # A file that could not be collected shows as a test, though none of its tests ran.
    executed = ["" if case.outcome == "broken" else "::".join(case[:3]) for case in cases if case.outcome != "skipped"]
    return JUnitReport(executed, sum(case.outcome in ("failed", "broken") for case in cases))
