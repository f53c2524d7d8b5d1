"""What a check's output says: its failing lines, and a fingerprint of them."""

import hashlib
import re
from collections.abc import Iterable

from geness.model.runners.table import RUNNERS, of_any_runner

_EXCERPT_LINES = 12
_LINE_LENGTH = 200
_TERMINAL_CODES = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]{0,2000}+(?:\x07|\x1b\\)|[()][0-~]|[78=>])"
_LONGEST_COMPARED = 1000
_COUNTS_FAILURES = r"\b[1-9]\d* (?:failed|failing)\b"
_FAILING_LINE = of_any_runner(
    lambda runner: runner.failing_line,
    r"^\s*(?:--- )?(?:FAIL(?:ED|URE)?|ERROR|not ok|panic:|error(?:\[\w+\])?:|[\u2715\u2716\u2717\u25cf] )",
    r"\w(?:Error|Exception)\b|\berror:|^\s*(?:[Ee]xpected|[Rr]eceived|actual|left|right):",
    _COUNTS_FAILURES,
)
# Linters and compilers quote the code around a finding, where a name may well end in "Error".
_QUOTED_SOURCE = r"\s*>?\s*\d*\s*[|\u2502]"
_LINTERS_LINE = r"^\s*--> \S+:\d|^\S+:\d+:\d+: |^[A-Z]{1,6}\d{3,4} |^Found \d+ "
_PASSING_LINE = of_any_runner(lambda runner: runner.passing_line, r"^\s*(?:ok\b|PASS\b|[\u2713\u2714] )")
_PASSING_LOGS = "(?m)" + of_any_runner(lambda runner: runner.passing_logs)
# In order, because the later patterns would break up what the earlier ones look for.
_VOLATILE = (
    r"(?:/private)?(?:/tmp|/var/tmp|/var/folders|\$TMPDIR)/[^\s'\":]*",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-fA-F]{6,}\b",
    r"\b\d{4}[-/]\d\d[-/]\d\d(?:T|\b)|(?<!\d)\d?\d:\d\d:\d\d(?:[.,]\d+)?",
    r"\b\d+(?:\.\d+)? ?(?:[mn\u00b5]?s|secs?|seconds?)\b|duration_ms:? [\d.]+|\b1\d{9}(?:\d{3}|\d{9}|\.\d+)?\b",
    r"(?i)\b(?:pid|process|port|seed|line)[ =:]+\d+|(?<=\w):\d+(?::\d+)?\b|(?<=' )\(\d+\)(?= panicked)",
    r"\b\d+ (?:passed|passing|skipped|deselected|warnings?|total)\b,?",
)


def plain(output: str) -> str:
    return re.sub(_TERMINAL_CODES, "", output).replace("\r\n", "\n").replace("\r", "\n")


def excerpt(output: str, *, passed: bool) -> str:
    """Returns a few lines that stand for the output: the summary of a pass, or the failing lines."""
    if passed:
        return "\n".join(_lines(output[-4000:])[-3:])
    lines = list(dict.fromkeys(_failing_lines(output)))
    if len(lines) > _EXCERPT_LINES:
        lines = [*lines[:4], "…", *lines[5 - _EXCERPT_LINES :]]
    return "\n".join(lines)


def failure_fingerprint(cause: str, output: str, command: str = "", detail: str = "") -> str:
    """Returns a hash that is the same for the same failure.

    It ignores times, addresses, temporary paths, order and passing tests. A failed test that a runner names is the same
    under any command. Other output may be empty or could be any check's, so there the command counts too.
    """
    output = "\n".join(line[:_LONGEST_COMPARED].rstrip() for line in output.split("\n"))
    lines = _failed_tests(output) if cause in ("exit_code", "report") else []
    if lines:
        return fingerprint_of(["tests", *_steady(lines)])
    lines = [line for line in output.split("\n") if line.strip(" \t-=") and not re.search(_PASSING_LINE, line)]
    # Where a run was cut off is chance.
    ending = [] if cause in ("timeout", "signal") else lines[-_EXCERPT_LINES:]
    lines = list(filter(re.compile(_FAILING_LINE).search, lines)) or ending
    unmet = detail if cause in ("output", "artifact", "example") else ""
    return fingerprint_of([cause, " ".join(command.split()), unmet, *_steady(lines)])


def counts_failures(output: str) -> bool:
    """Whether a runner's summary in the output says that tests ran and failed."""
    return bool(re.search(_COUNTS_FAILURES, output))


def met_confinement(output: str) -> bool:
    signs = ("read-only file system", "network is unreachable", "name resolution", "not resolve host", "not permitted")
    return any(map(output[-100_000:].lower().__contains__, signs))


def fingerprint_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:16]


def _lines(output: str) -> list[str]:
    return [line[:_LINE_LENGTH].rstrip() for line in output.split("\n") if line.strip(" \t-=")]


def _failing_lines(output: str) -> list[str]:
    lines = _lines(output)
    said = [line for line in lines if not re.match(_QUOTED_SOURCE, line)]
    failing, findings = (list(filter(re.compile(sign).search, said)) for sign in (_FAILING_LINE, _LINTERS_LINE))
    return failing or findings or lines[-_EXCERPT_LINES:]


def _failed_tests(output: str) -> list[str]:
    """Returns the names of the tests that failed and what each said, or nothing if no known runner names one."""
    found = []
    output = re.sub(_PASSING_LOGS, "", output)
    for names, messages in (patterns for runner in RUNNERS for patterns in runner.failures):
        if failed := re.findall(names, output, re.MULTILINE):
            said = ("".join(filter(None, match.groups())) for match in re.finditer(messages, output, re.MULTILINE))
            found += [*failed, *(line for text in said for line in text.split("\n"))]
    return found


def _steady(lines: Iterable[str]) -> list[str]:
    text = "\n".join(lines)
    for pattern in _VOLATILE:
        text = re.sub(pattern, "", text)
    return sorted({" ".join(line.strip("= ").split()) for line in text.split("\n")} - {""})
