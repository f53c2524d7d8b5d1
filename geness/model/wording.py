"""Small pieces of the sentences that Geness writes."""

import re
from collections.abc import Callable, Iterable

# Controls, bidirectional and zero-width marks, line separators, tag characters and undecodable bytes.
_HIDDEN = (
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
_EMOJI = "[\u2190-\u2bff\U0001f000-\U0001faff]"
# Arabic, Syriac, N'Ko, the scripts of India and Sri Lanka, Tibetan, Myanmar, Khmer and Mongolian.
_JOINING_SCRIPT = "[\u0620-\u0dff\u0f00-\u109f\u1780-\u18af]"
# Where one of those belongs to what is seen: in a joined emoji, in a word of such a script, and in three flags.
_SPELLING = (
    f"(?:(?<={_EMOJI})|(?<={_EMOJI}\ufe0f))\u200d(?={_EMOJI})"
    f"|(?<={_JOINING_SCRIPT})[\u200c\u200d]|[\u200c\u200d](?={_JOINING_SCRIPT})"
    "|(?<=\U0001f3f4)\U000e0067\U000e0062"
    "(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)

# `visible` lets no NUL through.
_SECOND_COLUMN = "\0"


def phrase(template: str, /, **fields: object) -> str:
    """Returns English that can be translated later, from wherever it was stored. The template is the catalogue's key.

    A field is never translated, unless its name says so. One named `own_…` holds Geness's own words, and one named
    `…_list` comes from `listed`.
    """
    return template.format(**fields) if fields else template


AND_MORE = phrase("{shown} and {count} more")


def visible(text: str) -> str:
    """Returns the text as one line in which nothing can hide, reorder text or drive a terminal."""
    return with_hidden_escaped(text, lambda hidden: hidden.encode("unicode_escape").decode())


def with_hidden_escaped(text: str, escape: Callable[[str], str], but: str = "") -> str:
    """Returns the text with an escape in place of each character that could hide, except those in `but`."""
    if text.isprintable() or not re.search(_HIDDEN, text):
        return text
    pattern = f"(?={_HIDDEN})(?:({_SPELLING})|{_HIDDEN})"
    return re.sub(pattern, lambda found: found[0] if found[1] or found[0] in but else escape(found[0]), text)


def visible_lines(text: str) -> list[str]:
    return [visible(line.expandtabs(4)) for line in text.split("\n")]


def folded(text: str, width: int) -> list[str]:
    """Wraps a text for a narrow screen, and returns its lines.

    A wrapped part is indented further than any line starts, so that none can pass for a new line.
    """
    lines = (wrapped(line, max(width, 30), " " * 8, breaks_words=True) for line in text.split("\n"))
    return [part for parts in lines for part in parts or [""]]


def wrapped(line: str, width: int, indent: str = "", *, breaks_words: bool = False) -> list[str]:
    """Wraps a line at spaces, by the columns that it takes in a terminal. `indent` goes before each later part."""
    from textwrap import wrap

    widened = _widened(line)
    # A word may be broken between a filler and its character, which then takes a column more on the next line.
    width -= breaks_words and widened != line
    parts = wrap(widened, width, subsequent_indent=indent, break_long_words=breaks_words, break_on_hyphens=False)
    return [part.replace(_SECOND_COLUMN, "") for part in parts]


def columns(text: str) -> int:
    """Returns how many columns of a terminal the text takes."""
    return len(_widened(text))


def padded(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def _widened(text: str) -> str:
    """Puts a filler before each wide character, so that the text's length is its width."""
    from unicodedata import east_asian_width

    return "".join(_SECOND_COLUMN * (east_asian_width(character) in "WF") + character for character in text)


def listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    shown = ", ".join(every[:most])
    return shown if len(every) <= most else phrase(AND_MORE, shown=shown, count=len(every) - most)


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
        return phrase("Did you mean `{choice}`?", choice=by_folded[close[0]])
    return (
        phrase("Use one of: {name_list}.", name_list=listed(by_folded.values(), 20))
        if by_folded
        else phrase("Remove it.")
    )


def as_argument(*names: str) -> str:
    """Returns names as a command's last arguments: quoted for the shell, and after `--` if one looks like an option."""
    from shlex import join

    return join(["--", *names] if any(map(looks_like_an_option, names)) else names)


def looks_like_an_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def as_sentence(text: str) -> str:
    """Returns someone's note with a full stop, so that a sentence of Geness's own can follow it."""
    return text if text.endswith((".", "?")) else f"{text}."
