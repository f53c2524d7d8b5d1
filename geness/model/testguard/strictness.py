"""How strict one assertion is, as far as its words tell, whichever library it is written with."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from geness.model.languages.language import text

_EQUALITY = r"[=!]==?|is|toBe|assertIs(?:None)?|assert_eq|eql?|(?i:\w*equals?|\w*nil|noerr(?:or)?)"
_RELATION = r"[<>]=?|in|(?i:\w*(?:contain|include|match|greater|less|raises|throw|reject|error)\w*)"
# An assertion that gains one of these accepts more.
_LENIENT = (
    r"or|\|\||round|any\w*|ANY|sorted|set|len|length|bool|type(?:of)?|isinstance|(?:Base)?Exception"
    r"|(?i:\w*(?:approx|almost|isclose|allclose|closeto|delta)\w*|(?:to)?(?:lower|upper)\w*|strip|trim\w*)"
)
_NEGATION = r"not|assert_ne|(?:assert|is)?[nN]ot[A-Z]\w*|assertIsNot\w*"
_DEMANDED = r"await|[A-Z]\w+(?:Error|Exception|Warning)|match"


class Strictness(NamedTuple):
    # 2 where it asks for equality, 1 for another relation, and 0 for mere truth. None where a helper decides.
    rank: int | None
    # Each lenient word, numbered so that a second one counts.
    lenient: frozenset[tuple[str, int]]
    demanded: frozenset[str]
    # Whether it asserts on a name or a call, and is not the same on both sides.
    can_fail: bool

    def keeps(self, old: "Strictness") -> bool:
        is_as_strict = self.rank is None or self.rank >= (2 if old.rank is None else old.rank)
        return (
            is_as_strict
            and self.lenient <= old.lenient
            and self.demanded >= old.demanded
            and self.can_fail >= old.can_fail
        )


def strictness_of(assertion: Node, leaves: Sequence[Node]) -> Strictness:
    """Reads an assertion from its tokens, which are the `leaves`."""
    said, tokens = text(assertion), list(map(text, leaves))

    def having(pattern: str) -> frozenset[str]:
        return frozenset(token for token in tokens if re.fullmatch(pattern, token))

    # Go says when a test fails, and the others when it passes.
    is_inverted = said.startswith("if ")
    gained = having(_LENIENT) - {"||"} | having("&&") if is_inverted else having(_LENIENT)
    lenient = frozenset((token, count) for token in gained for count in range(tokens.count(token)))
    is_negated = having(_NEGATION) or having("==" if is_inverted else "!==?")
    rank = 2 if having(_EQUALITY) and not is_negated else 1 if having(f"{_RELATION}|{_EQUALITY}") else 0
    is_a_helper = re.match(r"(?:await +)?_?(?:assert|check|verify|expect|must)(?!_(?:eq|ne)!)\w+[(!]", said)
    names = [text(leaf) for leaf in leaves[1:] if leaf.type == "identifier"]
    if is_a_helper:
        return Strictness(None, lenient - {(tokens[0], 0)}, having(_DEMANDED), bool(names))
    return Strictness(rank, lenient, having(_DEMANDED), bool(names) and not compares_with_itself(said))


def compares_with_itself(assertion: str) -> bool:
    """Whether an assertion has the same expression on both sides."""
    head = "".join(assertion[:400].partition("{\n")[0].split())
    return bool(
        re.match(r"(?:assert(?![.\w]*!?\()|if|[\w.]+!?\((?:t,)?)(.+?)(?:[=!]==?|,|\)\.to\w+\()\1(?:[),;{]|$)", head)
    )
