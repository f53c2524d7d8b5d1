"""Finds the criteria that a task's `_Requirements: 1.1, 2.1-2.4_` means."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from geness.features.importing.kiro.words import ALL, COLON, REQUIREMENT
from geness.features.importing.source import Claim

# An id's letters and then its numbers, so that 1.10 sorts after 1.9.
Key = tuple[str, tuple[tuple[int, str], ...]]

_ID = r"(?:[A-Z]{1,8}-?){0,3}\d{1,4}(?:\.\d{1,4}){0,3}(?:[a-z](?![a-z]))?"
_RANGE = r" ?(?:[~\uff5e\u301c\u2013\u2014-]|\.\.\.?|through|to) ?"
_SPAN = re.compile(rf"(?<![A-Za-z\d.-])({_ID})(?:\.[x*])?(?:{_RANGE}({_ID}))?(?![A-Za-z\d%])")
_WORD = rf"(?i:{REQUIREMENT}|\breqs?\b\.?)"
_JOINT = r"(?:[,\uff0c、;/&+]|\band\b)"
_LIST = rf"(?:{_ID}(?:\.[x*])?(?: ?\([^()]{{0,80}}\))?(?:{_RANGE}| ?{_JOINT}{{1,2}} ?)?){{1,200}}+"
_LABEL = rf"(?:{_WORD}(?: [A-Za-z]{{2,10}})?|(?i:validates))"
# A line of its own may have words between the numbers. In a sentence, only the numbers right after the word count.
_LINE = re.compile(
    rf"(?:^|[_*(\[]{{1,2}})[^:\uff1a_*]{{0,12}}?{_LABEL}[*_]{{0,2}} ?{COLON}[*_ ]{{0,3}}(.*?)(?:_(?!\w)|\*\*|$)"
)
_MENTION = re.compile(rf"{_WORD}{COLON}? ?({_LIST})")
_BEFORE_WHOLE = re.compile(rf"(?:^|{_JOINT}|{_WORD}) ?$")
_EVERY = re.compile(rf"(?i){ALL}(?: ?{REQUIREMENT}|\W*$| ?[(\uff08])")
_OTHER_THINGS = re.compile(rf"(?i:propert(?:y|ies)|design|tasks?|sections?|§) ?{_LIST}")


def is_citation(text: str) -> bool:
    return bool(_LINE.match(text))


def spans(text: str) -> Iterator[tuple[str, str]]:
    """Yields the first and the last id of each range in a list. A single id is both."""
    text = _OTHER_THINGS.sub("…", text)
    for found in _SPAN.finditer(text):
        first, last = found[1], found[2] or found[1]
        # A bare number amid words, as in "phase 2", is no reference.
        if "." in found[0] or _BEFORE_WHOLE.search(text[max(0, found.start() - 20) : found.start()]):
            yield first, f"{first.rpartition('.')[0]}.{last}" if "." in first and last.isdecimal() else last


class Index:
    """Finds ids by the numbers that people cite them with."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        """Indexes the entries. Each is a pair: an id that may be cited, and an id that it stands for."""
        self._entries = sorted((key, name) for cited, name in entries if (key := _key(cited)))
        self._prefixes = dict.fromkeys(key[0] for key, _ in self._entries)

    def between(self, first: str, last: str) -> list[str]:
        low, high = _key(first), _key(last)
        if not (low and high):
            return []
        # Where all requirements are FR-1 and so on, tasks may leave the letters out.
        is_short = not low[0] and "" not in self._prefixes
        prefix = next((known for known in ("FR", "US", "AC") if is_short and known in self._prefixes), low[0])
        start = bisect_left(self._entries, (prefix, low[1]), key=lambda entry: entry[0])
        end = bisect_left(self._entries, (prefix, (*high[1], (10**4, ""))), key=lambda entry: entry[0])
        return [name for _, name in self._entries[start:end]]


class References:
    """Resolves citations against the claims of one spec."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._claims = {claim.id: claim for claim in claims}
        # A requirement's number finds its criteria, also those with ids of their own.
        apart = [(claim.group, claim.id) for claim in claims if not claim.id.startswith(f"{claim.group}.")]
        self._index = Index((*((claim.id, claim.id) for claim in claims), *apart))

    def cited(self, texts: Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Returns the ids of the criteria that the texts cite, and the citations that fit nothing or both files."""
        found: dict[str, None] = {}
        unclear: dict[str, None] = {}
        for citation in dict.fromkeys(c for text in texts for c in (*_LINE.findall(text), *_MENTION.findall(text))):
            ranges = dict.fromkeys(spans(citation))
            if not ranges and _EVERY.match(citation):
                found |= dict.fromkeys(self._claims)
            for first, last in ranges:
                names = self._index.between(first, last)
                is_ambiguous = len({self._claims[name].passage.file for name in names}) > 1
                found |= dict.fromkeys(() if is_ambiguous else names)
                unclear |= {end: None for end in (first, last) if is_ambiguous or not self._index.between(end, end)}
        return tuple(name for name in found if self._claims[name].is_criterion), tuple(unclear)


def _key(name: str) -> Key | None:
    found = re.fullmatch(
        r"(?:(?:REQ|BUG|FIX|KEEP)-?|R-?(?=\d))?([A-Z-]*)(\d{1,4}[a-zA-Z]?(?:[.-]\d{1,4}[a-z]?)*)", name
    )
    if not found:
        return None
    numbers = re.findall(r"(\d+)([a-zA-Z]?)", found[2])
    return found[1].replace("-", ""), tuple((int(number), letter.lower()) for number, letter in numbers)
