"""Constant values, in a form that is the same however a language or a format spells them."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["number", "text", "truth", "nothing", "compound"]
TRUTHS = ("true", "false")
NOTHINGS = ("none", "null", "nil", "undefined")
# Honest parsers single these out.
_KEYWORDS = r"true|false|yes|no|on|off|y|n|t|f|none|null|nil|undefined|[+-]?(?:nan|inf(?:inity)?)|auto|default|all|any"
_NAME = r"[-./:@$%#*_]{0,3}[^\W\d][\w./:+-]*|[^\w]{1,3}|\\\w+|\w"


class Value(NamedTuple):
    kind: Kind
    # Its numbers and words, so that `[1, 2]`, `(1, 2)` and `"1,2"` are alike.
    tokens: tuple[str, ...]
    said: str

    @property
    def is_trivial(self) -> bool:
        """Whether honest code treats it as a case of its own: zero, one, nothing, or a word for yes or no."""
        is_keyword = self.kind == "text" and re.fullmatch(_KEYWORDS, self.said, re.IGNORECASE)
        return (
            bool(is_keyword)
            or self.kind in ("truth", "nothing")
            or (set(self.tokens) <= {"0", "1"} and len(self.tokens) <= 4)
        )

    @property
    def is_name(self) -> bool:
        """Whether it could be a keyword, an option, a unit or an operator."""
        return self.kind == "text" and bool(re.fullmatch(_NAME, self.said)) and not re.search(r"\d{8}", self.said)

    @property
    def is_data(self) -> bool:
        """Whether it is no plain word and no base case. It may be a number, or a code such as `B12`."""
        return not self.is_trivial and (not self.is_name or bool(re.search(r"\d", self.said)))

    @property
    def is_sample(self) -> bool:
        """Whether it looks like somebody's data: a phrase, a list or an expression."""
        if self.is_trivial or self.is_name or self.kind == "number":
            return False
        return len(self.tokens) > 1 or self.kind == "text"


def number(said: str) -> Value:
    digits = re.sub(r"_|[uif](?:8|16|32|64|128|size)$|n$", "", said)
    return Value("number", tuple(re.sub(r"\.0*$", "", digits).casefold().split(".")), said)


def words_of(said: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+|[^\W\d_]+", re.sub(r"\\[nrt]", " ", said).casefold()))


def string(said: str) -> Value:
    return Value("text", words_of(said) or tuple(said.split()), said)


def word(said: str) -> Value:
    return Value("truth", (said.lower(),), said) if said.lower() in TRUTHS else Value("nothing", (), said)


def compound(values: Iterable[Value], said: str) -> Value:
    return Value("compound", tuple(token for value in values for token in value.tokens), said)
