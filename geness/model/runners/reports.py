"""Reading what the probes wrote, and placing the tests of a JUnit report in their files."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from geness.model.runners.results import Outcome, Session, TestResult
from geness.model.wording import phrase

# The probes cannot import Geness, so what they report as trouble is listed here, for the catalogues.
TROUBLES = (
    phrase("{runner} ended before it had finished"),
    phrase("{runner} stopped before it had run every test"),
    phrase("{runner} could not build the tests"),
    phrase("{runner} also ran a program that failed and named no test"),
    phrase("{runner} also failed for another cause, such as coverage"),
    phrase("{runner} also found obsolete snapshots"),
    phrase("{runner} also met an error outside any test"),
    phrase("{runner} cannot be seen to meet its coverage thresholds while a test fails"),
)
_UNFINISHED = "ended before it had finished"


class JUnitCase(NamedTuple):
    file: str
    classname: str
    name: str
    outcome: Outcome


def read_session(report: str, roots: Sequence[str]) -> Session | None:
    """Reads a probe's report, which has one line from the runner's start and one from its end.

    `roots` are the paths by which the project is known.
    """
    start, _, end = report.partition("\n")
    try:
        runner = _printable(str(json.loads(start)["runner"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    try:
        said = json.loads(end)
        tests = [
            TestResult(_from_root(str(file), roots), _printable(str(name)), Outcome(outcome))
            for file, name, outcome in said["tests"]
        ]
        return Session(runner, tests, int(said["status"]), _printable(str(said["trouble"])), bool(said["whole"]))
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        return Session(runner, trouble=_UNFINISHED, is_whole=False)


def placed(cases: Iterable[JUnitCase], paths: Iterable[str], roots: Sequence[str]) -> list[TestResult]:
    """Returns the tests, each with its file among the project's `paths`. Most JUnit writers give only its class."""
    by_ending: dict[str, list[str]] = {}
    for path in paths:
        parts = path.rpartition(".")[0].split("/")
        by_ending[path] = [path]
        for start in range(len(parts)):
            by_ending.setdefault(".".join(parts[start:]), []).append(path)
    return [_placed(case, by_ending, roots) for case in cases]


def _placed(case: JUnitCase, by_ending: Mapping[str, Sequence[str]], roots: Sequence[str]) -> TestResult:
    # pytest names a module that it could not collect in place of a test.
    classname, name = map(
        _printable, (case.name, "") if case.outcome is Outcome.BROKEN else (case.classname, case.name)
    )
    given, parts = _from_root(case.file, roots), re.split(r"[.$\\]", classname)
    if classname in by_ending.get(classname, ()):
        return TestResult(classname, name, case.outcome)
    # Whole packages first, and then the class alone, since a folder need not be named for its package.
    spans = [*((0, end) for end in range(len(parts), 0, -1)), (len(parts) - 1, len(parts))]
    for start, end in spans:
        files = [file for file in by_ending.get(".".join(parts[start:end]), ()) if given in ("", file)]
        if len(files) == 1:
            return TestResult(files[0], "::".join(filter(None, [*parts[end:], name])), case.outcome)
    return TestResult(given, "::".join(filter(None, ["" if given else classname, name])), case.outcome)


def _from_root(path: str, roots: Sequence[str]) -> str:
    inside = (f"{path}/".removeprefix(f"{root}/") for root in roots if f"{path}/".startswith(f"{root}/"))
    return _printable(next((rest.rstrip("/") or "." for rest in inside), path.removeprefix("./")))


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
