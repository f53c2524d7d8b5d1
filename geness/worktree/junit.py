"""A check's JUnit reports: one file, a folder of them, or those that a pattern names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from geness.model import scope
from geness.model.runners.reports import JUnitCase, placed
from geness.model.runners.results import Outcome, TestResult

_NO_SOURCES = frozenset({"node_modules", "target", "build", "obj", "__pycache__", "venv"})
_NOT_SOURCE = (".xml", ".txt", ".class", ".html", ".json", ".md")
_REPORT_TAGS = ("testsuite", "testsuites")


def stamps(root: Path, pattern: str) -> dict[Path, int]:
    """Returns when each file that may be a report was last written."""
    found: dict[Path, int] = {}
    for path in sorted(_named(root, pattern)) if pattern else ():
        with suppress(OSError):
            found |= {path: path.stat().st_ctime_ns} if path.is_file() else {}
    return found


def read_cases(paths: Iterable[Path]) -> list[JUnitCase] | None:
    """Returns the test cases in the JUnit reports among the files, and passes over other files.

    Returns None where no file is a report, or where one is cut off: its failures would go unseen.
    """
    from xml.etree import ElementTree

    cases, has_report = [], False
    for path in paths:
        is_report = False
        try:
            with path.open("rb") as file:
                for event, element in ElementTree.iterparse(file, ("start", "end")):
                    if not (is_report := is_report or element.tag in _REPORT_TAGS):
                        break
                    if (event, element.tag) == ("end", "testcase"):
                        marks = {child.tag: child.get("message", "") for child in element}
                        names = (element.get(part, "") for part in ("file", "classname", "name"))
                        cases.append(JUnitCase(next(names), next(names), next(names), _outcome(marks)))
                        element.clear()
        except (OSError, ElementTree.ParseError, LookupError, ValueError):
            if is_report:
                return None
        has_report |= is_report
    return cases if has_report else None


def in_their_files(root: Path, cases: Sequence[JUnitCase]) -> list[TestResult]:
    words = {word for case in cases for word in f"{case.classname} {case.name}".translate(_BREAKS).split()}
    sources = (path for path in _files(root, root, _NO_SOURCES) if not path.endswith(_NOT_SOURCE))
    paths = [path for path in sources if path.rpartition("/")[2].partition(".")[0] in words]
    return placed(cases, paths, [str(root), os.path.realpath(root)])


_BREAKS = str.maketrans("./$\\", "    ")


def _outcome(marks: dict[str, str]) -> Outcome:
    if marks.keys() & {"failure", "error"}:
        return Outcome.BROKEN if "collection failure" in marks.values() else Outcome.FAILED
    return Outcome.SKIPPED if "skipped" in marks else Outcome.PASSED


def _named(root: Path, pattern: str) -> Iterator[Path]:
    fixed = root.joinpath(*takewhile(lambda part: not set(part) & set("*?"), scope.segments(pattern)))
    if not os.path.isdir(fixed):
        yield root / pattern
        return
    # A folder of reports has logs too.
    is_any_name = pattern.rstrip("/").endswith("*") or "*" not in pattern.rpartition("/")[2]
    for path in _files(root, fixed, frozenset({"node_modules"}), hidden=True):
        if (path.lower().endswith(".xml") or not is_any_name) and scope.matches([pattern], path):
            yield root / path


def _files(root: Path, folder: Path, left_out: frozenset[str], *, hidden: bool = False) -> Iterator[str]:
    for above, folders, names in os.walk(folder):
        kept = (name for name in folders if name not in left_out and name != ".git")
        folders[:] = [name for name in kept if hidden or not name.startswith(".")]
        yield from (f"{above}/{name}".removeprefix(f"{root}/") for name in names)
