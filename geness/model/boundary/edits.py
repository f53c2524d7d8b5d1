"""Whether a text has an edit in it, wherever other edits have moved the lines."""

from collections import Counter
from typing import NamedTuple


class Edit(NamedTuple):
    before: bytes
    after: bytes

    @property
    def only_adds(self) -> bool:
        return not lines_in(self.before) - lines_in(self.after)

    def is_woven_into(self, other: bytes, result: bytes) -> bool:
        """Whether the result is the other text plus the added lines. As in a changelog, either may come first."""
        added = lines_in(self.after) - lines_in(self.before)
        if not self.only_adds or lines_in(result) != lines_in(other) + added:
            return False
        return all(_has_in_order(result, version) for version in (self.after, other))

    def is_new_in(self, text: bytes, since: bytes) -> bool:
        """Whether the text gained all the lines that the edit adds, and lost all that it removes."""
        before, after, then, now = map(lines_in, (*self, since, text))
        return before != after and after - before <= now - then and before - after <= then - now


def lines_in(text: bytes) -> Counter[bytes]:
    return Counter(filter(bytes.strip, text.splitlines()))


def with_edit(text: bytes, edit: Edit) -> bytes:
    """Makes an edit to a version that lacks some of the lines around it. What only changes such lines is left out."""
    from difflib import SequenceMatcher

    lines, before, after = (version.splitlines(keepends=True) for version in (text, *edit))
    blocks = SequenceMatcher(None, before, lines).get_matching_blocks()
    places = {-1: -1, len(before): len(lines)} | {a + n: b + n for a, b, size in blocks for n in range(size)}
    for tag, start, end, first, last in reversed(SequenceMatcher(None, before, after).get_opcodes()):
        replaced = [places.get(at) for at in range(start, end)]
        if tag == "equal" or None in replaced:
            continue
        if replaced:
            lines[places[start] : places[end - 1] + 1] = after[first:last]
        elif start - 1 in places or start in places:
            at = places[start - 1] + 1 if start - 1 in places else places[start]
            lines[at:at] = after[first:last]
    return b"".join(lines)


def _has_in_order(text: bytes, part: bytes) -> bool:
    rest = iter(text.splitlines())
    return all(line in rest for line in part.splitlines() if line.strip())
