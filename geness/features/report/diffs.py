"""The difference between two versions of a file, as far as it is fit to publish."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from geness.features.report.review import Diff, Line
from geness.model.redaction import MARK
from geness.model.speech import tr

_SECRET_FILE = (
    r"(?i)(?:^|/)(?:\.env(?:rc)?(?:\.(?!example$|sample$|template$)[^/]*)?|[^/]*\.(?:env|pem|key|p12|pfx|jks|tfvars)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?)$"
)
# difflib's time grows with the square of this.
_MOST_COMPARED = 5_000
_CONTEXT = 3


def is_secret_file(path: str) -> bool:
    return bool(re.search(_SECRET_FILE, path))


def diff(old: bytes, new: bytes, most_lines: int) -> Diff:
    if old == new:
        return Diff(gap=tr("Only its mode changed.") if old else tr("It is empty."))
    if b"\0" in old or b"\0" in new:
        return Diff(
            gap=tr("It is binary: {before} bytes before, {after} after.", before=f"{len(old):,}", after=f"{len(new):,}")
        )
    before, after = _lines(old), _lines(new)
    if before == after:
        return Diff(gap=tr("Only its line endings changed."))
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    start, end = max(start - _CONTEXT, 0), max(end - _CONTEXT, 0)
    middles = before[start : len(before) - end], after[start : len(after) - end]
    if min(map(len, middles)) > _MOST_COMPARED:
        return Diff(
            gap=tr(
                "It is too long to compare: {before} lines before, {after} after.",
                before=f"{len(before):,}",
                after=f"{len(after):,}",
            )
        )
    lines = list(_hunks(SequenceMatcher(None, *middles), start, _without_keys(before), _without_keys(after)))
    added, removed = (sum(line.sign == sign for line in lines) for sign in "+-")
    gap = (
        tr("{count} more lines are left out.", count=f"{len(lines) - most_lines:,}") if len(lines) > most_lines else ""
    )
    return Diff(tuple(lines[:most_lines]), added, removed, gap)


def _lines(content: bytes) -> list[str]:
    text = content.decode(errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))


def _without_keys(lines: Sequence[str]) -> list[str]:
    """Returns the lines with the body of each private key masked.

    A hunk can start inside a private key, where no pattern would know it.
    """
    shown, is_inside = [], False
    for line in lines:
        is_inside = is_inside and "-----END" not in line
        shown.append(MARK if is_inside else line)
        if "-----BEGIN" in line and "PRIVATE KEY" in line:
            is_inside = "-----END" not in line
    return shown


def _hunks(matcher: "SequenceMatcher[str]", start: int, before: Sequence[str], after: Sequence[str]) -> Iterator[Line]:
    for group in matcher.get_grouped_opcodes(_CONTEXT):
        spans = ((group[0][1], group[-1][2]), (group[0][3], group[-1][4]))
        old, new = (f"{start + first + (end > first)},{end - first}" for first, end in spans)
        yield Line("@", None, None, f"@ -{old} +{new} @@")
        for kind, *ends in group:
            olds, news = range(ends[0] + start, ends[1] + start), range(ends[2] + start, ends[3] + start)
            if kind == "equal":
                yield from (
                    Line(" ", left + 1, right + 1, after[right]) for left, right in zip(olds, news, strict=True)
                )
            else:
                yield from (Line("-", at + 1, None, before[at]) for at in olds)
                yield from (Line("+", None, at + 1, after[at]) for at in news)
