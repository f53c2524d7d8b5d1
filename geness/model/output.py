"""What a check's output says: its failing lines, and a fingerprint of them."""

import hashlib
import re
from collections.abc import Iterable

_EXCERPT_LINES = 12
_LINE_LENGTH = 200
_TERMINAL_CODES = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\))"
_FAILING_LINE = (
    r"^E {2,}|^\s*(?:--- )?(?:FAIL(?:ED|URE)?|ERROR|not ok|panic:|error(?:\[\w+\])?:|[\u2715\u2716\u2717\u25cf] )"
    r"|\w(?:Error|Exception)\b|\bpanicked at\b|\berror:|\b[1-9]\d* (?:failed|failing)\b|\.\.\. FAILED"
    r"|^\s*(?:[Ee]xpected|[Rr]eceived|actual|left|right):|^\s+\S+_test\.go:\d+:"
)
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
    """A few lines that stand for the output: the summary of a pass, or the failing lines."""
    if passed:
        return "\n".join(_lines(output[-4000:])[-3:])
    lines = list(dict.fromkeys(_failing_lines(output)))
    if len(lines) > _EXCERPT_LINES:
        lines = [*lines[:4], "…", *lines[5 - _EXCERPT_LINES :]]
    return "\n".join(lines)


def failure_fingerprint(cause: str, output: str) -> str:
    """The same for the same failure, whatever its times, addresses, temporary paths and order."""
    text = "\n".join(_failing_lines(output))
    for pattern in _VOLATILE:
        text = re.sub(pattern, "", text)
    return fingerprint_of([cause, *sorted({" ".join(line.strip("= ").split()) for line in text.split("\n")})])


def met_confinement(output: str) -> bool:
    signs = ("read-only file system", "network is unreachable", "name resolution", "not resolve host", "not permitted")
    return any(map(output[-100_000:].lower().__contains__, signs))


def fingerprint_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:16]


def _lines(output: str) -> list[str]:
    return [line[:_LINE_LENGTH].rstrip() for line in output.split("\n") if line.strip(" \t-=")]


def _failing_lines(output: str) -> list[str]:
    lines = _lines(output)
    return list(filter(re.compile(_FAILING_LINE).search, lines)) or lines[-_EXCERPT_LINES:]
