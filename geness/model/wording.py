"""Small pieces of the sentences that Geness writes."""

import re
from collections.abc import Iterable

# Controls, bidirectional and zero-width marks, line separators, tag characters and undecodable bytes.
_HIDDEN = (
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """One line in which nothing can hide, reorder text or drive a terminal."""
    if text.isprintable():
        return text
    return re.sub(_HIDDEN, lambda hidden: hidden[0].encode("unicode_escape").decode(), text)


def visible_lines(text: str) -> list[str]:
    return [visible(line.expandtabs(4)) for line in text.split("\n")]


def folded(text: str, width: int) -> list[str]:
    """For a narrow screen. A line goes on further in than any line starts, so no part can pass for a new one."""
    from textwrap import TextWrapper

    wrapper = TextWrapper(max(width, 30), subsequent_indent=" " * 8, break_on_hyphens=False)
    return [part for line in text.split("\n") for part in wrapper.wrap(line) or [""]]


def listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    shown = ", ".join(every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def shortened(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def suggestion(given: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(given.casefold(), by_folded, n=1, cutoff=0.7)
    if close:
        return f"Did you mean `{by_folded[close[0]]}`?"
    return f"Use one of: {listed(by_folded.values(), 20)}." if by_folded else "Remove it."
