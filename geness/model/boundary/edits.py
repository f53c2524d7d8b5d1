"""Whether a text has an edit in it, wherever other edits have moved the lines."""

from collections import Counter
from typing import NamedTuple


class Edit(NamedTuple):
    before: bytes
    after: bytes

    @property
    def only_adds(self) -> bool:
        return not lines_in(self.before) - lines_in(self.after)

    def is_new_in(self, text: bytes, since: bytes) -> bool:
        """Whether the text gained all the lines that the edit adds, and lost all that it removes."""
        before, after, then, now = map(lines_in, (*self, since, text))
        return before != after and after - before <= now - then and before - after <= then - now


def lines_in(text: bytes) -> Counter[bytes]:
    return Counter(filter(bytes.strip, text.splitlines()))
