"""Finds a secret that a terminal, a runner or an encoder has wrapped over several lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

# What pytest, Docker Compose, a logger, a CI service and Python's `repr` put before each line.
_LABEL = r"(?: ?(?:E {3}|[\w.-]{1,40}[-_]\d +\||\[[^\]\n]{1,40}\]|\d{4}-\d\d-\d\dT[\d:.]{8,18}Z| {0,40}+b(?=['\"])))"
# Indents, borders, quotes, and the signs of a comment or a diff.
_FRAME = " \t\r'\"\\|│>#+-"
_BREAK = rf"[ \t\r'\"\\|│]{{0,200}}+\n{_LABEL}{{0,3}}+(?:[ \t'\"|│>#]|[-+] ){{0,200}}+"
# Six letters and digits that are no words and no number, as in any longer piece of a key.
_RANDOM = r"(?<![^\W_])(?=[^\W_]{6})(?!(?:[A-Z]?[a-z]{2,}+|[A-Z]++(?![a-z]))*+\d*+(?![^\W_]))"
# The rest of a value that has no shape of its own. Only a long line can have been wrapped.
WRAPPED_REST = rf"(?:(?<=.{{40}}){_BREAK}(?=[\w.~+/-]{{0,40}}?{_RANDOM})[\w.~+/-]++=*+)*+"
# Two ordinary words may meet to spell a shorter one.
_SHORTEST_WRAPPED = 8
# A key that has not matched after this many characters is known by how its pieces look.
_LONGEST_LEAST_KEY = 50

_Span = tuple[int, int]


class Keys(NamedTuple):
    """The patterns by which a key is known."""

    shape: str
    # What must hold where one begins inside a line.
    boundary: str
    start: str
    # The keys whose length is fixed, so that the next line cannot be their rest.
    whole: str


def without_wrapped_values(text: str, values: Sequence[str], mark: str) -> str:
    """Puts the mark in place of each line's piece of a value."""
    joined = _run_together(text) if values else ""
    sought = {bare for bare in map(_run_together, values) if len(bare) >= _SHORTEST_WRAPPED and bare in joined}
    if not sought:
        return text
    lines, unlabelled = text.split("\n"), _unlabelled(text).split("\n")
    starts = [0, *accumulate(len(_unframed(line)) for line in unlabelled)]
    pieces: dict[int, list[_Span]] = {}
    for found in (found for value in sought for found in re.finditer(re.escape(value), joined)):
        for number, piece in _by_line(found.span(), starts):
            pieces.setdefault(number, []).append(piece)
    for number, spans in pieces.items():
        line = lines[number]
        places = [at for at in range(len(line) - len(unlabelled[number]), len(line)) if line[at] not in _FRAME]
        lines[number] = _marked(line, [(places[start], places[end - 1] + 1) for start, end in spans], mark)
    return "\n".join(lines)


def without_wrapped_keys(text: str, keys: Keys, mark: str) -> str:
    """Puts the mark in place of each line's piece of a key."""
    shape, may_begin, is_whole = (
        re.compile(keys.shape),
        re.compile(keys.boundary).match,
        re.compile(keys.whole).fullmatch,
    )

    def keys_in(joined: str, starts: Sequence[int]) -> Iterator[re.Match[str]]:
        done = 0
        for at in (start.start() for start in re.finditer(keys.start, joined)):
            begins_a_line = starts[bisect_right(starts, at) - 1] == at
            if at >= done and (begins_a_line or may_begin(joined, at)) and (found := shape.match(joined, at)):
                done = found.end()
                yield from [found] if re.search(_RANDOM, found[0]) else ()

    def own_pieces(joined: str, found: re.Match[str], starts: Sequence[int]) -> Iterator[tuple[int, _Span]]:
        for number, (first, last) in _by_line(found.span(), starts):
            at = starts[number] + first
            if is_whole(joined, found.start(), at):
                return
            is_needed = at - found.start() < _LONGEST_LEAST_KEY and not shape.fullmatch(joined[found.start() : at])
            if is_needed or re.search(_RANDOM, joined[at : at + last - first]):
                yield number, (first, last)

    def redacted(chain: re.Match[str]) -> str:
        parts = re.split(f"({_BREAK})", chain[0])
        joined, starts = "".join(parts[::2]), [0, *accumulate(map(len, parts[::2]))]
        pieces: dict[int, list[_Span]] = {}
        for found in keys_in(joined, starts):
            for number, piece in own_pieces(joined, found, starts):
                pieces.setdefault(number, []).append(piece)
        for number, spans in pieces.items():
            parts[2 * number] = _marked(parts[2 * number], spans, mark)
        return "".join(parts)

    # The words that meet at line breaks. After a dot, what looks like a start is the next part of a JWT.
    return re.sub(rf"(?<![\w.-])[\w.-]++(?:(?:(?<=\.){_BREAK}|{_BREAK}(?!{keys.start}))[\w.-]++)++", redacted, text)


def _run_together(text: str) -> str:
    """Returns the text with no line breaks, and nothing that may stand around one."""
    return _unframed(_unlabelled(text)).replace("\n", "")


def _unlabelled(text: str) -> str:
    return re.sub(rf"\n{_LABEL}{{1,3}}+", "\n", text)


def _unframed(text: str) -> str:
    for character in _FRAME:
        text = text.replace(character, "")
    return text


def _by_line(span: _Span, starts: Sequence[int]) -> Iterator[tuple[int, _Span]]:
    """Yields each line that has some of the span, with its piece. A span within one line gives nothing."""
    first, last = (bisect_right(starts, at) - 1 for at in (span[0], span[1] - 1))
    for number in range(first, last + 1) if first < last else ():
        start, end = starts[number : number + 2]
        if start < end:
            yield number, (max(span[0], start) - start, min(span[1], end) - start)


def _marked(line: str, spans: Sequence[_Span], mark: str) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [line[done:start], mark] if start >= done else []
        done = max(done, end)
    return "".join([*parts, line[done:]])
