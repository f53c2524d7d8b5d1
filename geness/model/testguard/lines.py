"""Comparing by lines: the rule for languages that are not parsed, snapshot files, and the diffs for the card."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import unified_diff

from geness.model.formats.text import text_of
from geness.model.testguard.changes import Change
from geness.model.wording import phrase

_LONGEST_DIFF = 200
# Past this many lines that differ, finding the shortest diff takes too long.
_LONGEST_DIFFED = 3000
_DISABLES = (
    r"(?i)@(?:Disabled|Ignore)|\[(?:Ignore|Explicit)|\bskip|markTestSkipped|\bassume\w*\(|\bxfail|\bpending\b"
    r"|\b(?:return|exit)\b|\.only\b|^\s*(?:/\*|#if|=begin|__END__|'''|\"\"\"|try\b|if\s*\(?\s*(?:false|0)\b)"
)
_STARTS_A_TEST = (
    r"(?im)@test\b|\[(?:test|fact|theory)|\b(?:def|fn|func|function|void|sub|fun) +\w|^\s*(?:it|test\w*)[ (]"
)
_IDLE_LINE = r"\s*(?:// (?!Output|Unordered|\+build)[^*]*)?"
_SNAPSHOT_ENTRY = {".snap": r"(?m)^(?=exports\[)", ".snapshot": r"(?m)^(?=exports\[)", ".ambr": r"(?m)^(?=# name: )"}
# In these, a new entry may take the place of an old one.
SNAPSHOTS = tuple(_SNAPSHOT_ENTRY)


def decoded(source: bytes) -> str:
    return text_of(source, errors="backslashreplace").content.replace("\r\n", "\n")


def only_gained_lines(old: str, new: str) -> bool:
    """Whether no line is changed or removed, and none that is added to an old test plainly turns it off."""
    waiting = [line.rstrip() for line in reversed(old.split("\n")) if not re.fullmatch(_IDLE_LINE, line)]
    added: list[list[str]] = [[]]
    for line in (line.rstrip() for line in new.split("\n") if not re.fullmatch(_IDLE_LINE, line)):
        if waiting and line == waiting[-1]:
            waiting.pop()
            added += [[]] if added[-1] else []
        else:
            added[-1].append(line)
    hunks = ("\n".join(lines) for lines in added)
    return not waiting and not any(
        re.search(_DISABLES, hunk, re.MULTILINE) and not re.search(_STARTS_A_TEST, hunk) for hunk in hunks
    )


def only_gained_snapshots(path: str, old: str, new: str) -> bool:
    start = _SNAPSHOT_ENTRY.get(path[path.rfind(".") :])
    if start is None:
        return old == new
    before, after = ([entry.strip() for entry in re.split(start, content)] for content in (old, new))
    names = Counter(entry.partition("\n")[0].partition("] = ")[0] for entry in after)
    return set(before) <= set(after) and max(names.values()) == 1


def change_between(path: str, name: str, kind: str, old: str, new: str, reaches: Sequence[str] = ()) -> Change:
    lines = [phrase("(binary content)")] if "\0" in old + new else list(_diff(old, new))
    if len(lines) > _LONGEST_DIFF:
        lines[_LONGEST_DIFF:] = [
            phrase("… and {count} more lines: see `git diff`", count=f"{len(lines) - _LONGEST_DIFF:,}")
        ]
    content = hashlib.sha256(f"{old}\0{new}".encode("utf-8", "replace")).hexdigest()
    return Change(path, name, kind, "\n".join(line[:300] for line in lines), content, reaches)


def _diff(old: str, new: str) -> Iterator[str]:
    before, after = old.splitlines(), new.splitlines()
    start = next((at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    start = max((min(len(before), len(after)) if start is None else start) - 2, 0) if len(before) > 50 else 0
    window = slice(start, start + _LONGEST_DIFFED)
    for line in list(unified_diff(before[window], after[window], n=2, lineterm=""))[3:]:
        yield "…" if line.startswith("@@") else line
    if max(len(before), len(after)) > window.stop:
        yield phrase("… the rest is too long to compare here: see `git diff`")
