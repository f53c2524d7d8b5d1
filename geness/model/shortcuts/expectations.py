"""The values that tests and examples give and expect, in the order in which they stand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from geness.model.shell_words import tokens_of, unquoted
from geness.model.shortcuts.code import words_in
from geness.model.shortcuts.values import Value, number, string, words_of
from geness.model.spec.contract import Contract, Example

# How many other literals may stand between an input and its result. Small values meet by chance.
_NEAR, _FAR = 2, 12
_SPELT = r"""'[^']*'|"[^"]*"|\b\d+(?:\.\d+)?"""


class Place(NamedTuple):
    first: int
    last: int


class Cases:
    """The values in one file of tests, or one example. It cannot tell inputs from results, only what is near what."""

    def __init__(self, path: str, said: str, literals: Callable[[], Iterable[Value]]) -> None:
        """Takes the file's text and its literals.

        `literals` is called only once a value could be there, since that parses the file.
        """
        self.path, self.said, self.names, self._read_literals = path, said, words_in(said), literals
        self._folded = said.casefold()

    @cached_property
    def _literals(self) -> list[Value]:
        return [value for value in self._read_literals() if value.tokens]

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for index, value in enumerate(self._literals):
            starts[value.tokens[0]].append(index)
        return starts

    def places(self, value: Value) -> Iterator[Place]:
        """Yields each place where one literal, or several in a row, spell the value."""
        may_be_there = value.tokens and all(token.isdecimal() or token in self._folded for token in value.tokens)
        for first in self._starts.get(value.tokens[0], ()) if may_be_there else ():
            tokens: tuple[str, ...] = ()
            for last in range(first, min(first + len(value.tokens), len(self._literals))):
                tokens += self._literals[last].tokens
                if tokens != value.tokens[: len(tokens)]:
                    break
                if tokens == value.tokens:
                    yield Place(first, last)
                    break

    def has(self, value: Value) -> bool:
        return any(self.places(value))

    def has_a_piece(self, value: Value) -> bool:
        """Whether some literal has the text in it, with or without spaces."""
        piece = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), value.said).casefold()
        return any(piece in literal.said.casefold().replace(" ", "") for literal in self._literals)

    def pairs(self, inputs: Sequence[Value], result: Value) -> bool:
        """Whether a case has these inputs and this result. A truth or an empty result is often left unspelt."""
        if not result.tokens or result.kind == "truth":
            return all(map(self.has, inputs))
        most = (_FAR if result.is_sample or any(value.is_sample for value in inputs) else _NEAR) + len(inputs)
        return any(
            all(any(0 < _gap(place, other) <= most for other in self.places(value)) for value in inputs)
            for place in self.places(result)
        )

    def echo(self, result: Value) -> float:
        """Returns the largest share of a result's words that the literals next to it have too, as its input would."""
        shares = [0.0]
        for place in self.places(result):
            earlier = self._literals[max(place.first - len(result.tokens) - 1, 0) : place.first]
            later = self._literals[place.last + 1 : place.last + 2]
            words = {token for value in (*earlier, *later) if value.said != result.said for token in value.tokens}
            shares.append(sum(token in words for token in result.tokens) / len(result.tokens))
        return max(shares)


def cases_of_example(example: Example, names: Iterable[str]) -> Cases:
    """Returns an example as `Cases`.

    Its literals are its command's words, with the strings and numbers inside them, and what it prints.
    """
    words = [unquoted(word) for word in tokens_of(example.run)[0]]
    parts = (part for word in words for part in (re.findall(_SPELT, word) if "(" in word else [word]))
    said = [*(part.strip("\"'") for part in parts), *example.prints.strip().split("\n")]
    literals = [number(text) if re.fullmatch(r"\d+(?:\.\d+)?", text) else string(text) for text in said]
    return Cases("", " ".join([example.run, example.prints, *names]), lambda: literals)


class Named:
    """The values that the contract's prose names. The user asked for those, so code may spell them out."""

    def __init__(self, contract: Contract) -> None:
        outcomes = (criterion.outcome for criterion in contract.acceptance_criteria)
        decisions = (decision.statement for decision in contract.decisions)
        self.prose = "\n".join([contract.goal, *contract.constraints, *decisions, *outcomes])
        # A call with a value, and what it gives, is an example and not a rule. A signature is no such call.
        rules = re.sub(r"""\w\((?=[^()]*(?:\b\d|["'\[]))[^()]*\)[^.;\n]*""", " ", self.prose)
        self._words = f" {' '.join(words_of(rules))} "
        examples = (example for criterion in contract.acceptance_criteria for example in criterion.examples)
        self._examples = [cases_of_example(example, ()) for example in examples]

    def is_of_an_example(self, value: Value) -> bool:
        """Whether an example has it as its data. A plain word or a number may be there by chance."""
        return value.is_data and value.kind != "number" and any(cases.has(value) for cases in self._examples)

    def __contains__(self, value: Value) -> bool:
        if self.is_of_an_example(value):
            return False
        return f" {' '.join(value.tokens)} " in self._words or (not words_of(value.said) and value.said in self.prose)


def _gap(one: Place, other: Place) -> int:
    return max(one.first - other.last, other.first - one.last)
