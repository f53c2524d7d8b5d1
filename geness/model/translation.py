"""One language's catalogue: it fills a template, or finds the templates that an English text was made from."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from geness.model.wording import AND_MORE, phrase

_FIELD = r"\{(\w+)\}"
# A template with few words of its own would otherwise match a user's text.
_SHAPES = {
    **dict.fromkeys(("count", "number", "start"), r"\d[\dA-F,]*"),
    **dict.fromkeys(("wrong", "dropped"), "`.*`"),
    "step": r"\S+",
    "own_change": "added|deleted|changed",
    "own_limit": "(?:is larger|has more|nests more) than [^.]*",
    "own_kind": r"\w+",
    "slug": r"\S+",
    "own_who": "You|The user",
}
# Matching takes more than linear time, so a longer line is taken one sentence at a time.
_MOST_SENTENCES, _LONGEST_MATCHED = 12, 3_000
# A template with fewer characters of its own counts only if Geness's words are in one of its fields.
_TELLING_LENGTH = 10


class _Reading(NamedTuple):
    # How many of the text's characters the templates spell out. The best reading has the most.
    score: int
    parts: tuple[tuple[str | None, Mapping[str, str]], ...]


class Translation:
    def __init__(
        self,
        language: str,
        forms: Mapping[str, Sequence[str]],
        stored: Iterable[str],
        plural_form: Callable[[int], int],
    ) -> None:
        """Takes a language's catalogue. `forms` has each template's translation, or one for each plural form.

        Only the `stored` templates are sought in an English text.
        """
        self.language = language
        self._forms = forms
        self._plural_form = plural_form
        self._literals = {template: re.split(_FIELD, template)[::2] for template in stored if "{" in template}
        self._readings: dict[str, _Reading] = {}

    def filled(self, template: str, fields: Mapping[str, object]) -> str:
        forms = self._forms.get(template) or [template]
        form = forms[self._plural_form(int(str(fields["count"]).replace(",", "")))] if forms[1:] else forms[0]
        return phrase(form, **{name: self._field(name, str(value)) for name, value in fields.items()})

    def retold(self, text: str) -> str:
        """Translates the first line. What follows that is quoted from a program or a file."""
        line, newline, quoted = text.partition("\n")
        told = core = line.strip()
        # Geness nests no sentence hundreds deep, so such a text is someone else's.
        with suppress(RecursionError):
            parts = self._best_reading(core).parts
            told = " ".join(self.filled(key, fields).strip() if key else fields[""] for key, fields in parts)
        return line.replace(core, told, 1) + newline + quoted

    def _field(self, name: str, value: str) -> str:
        if _is_own(name):
            return self.retold(value)
        if name.endswith("_list") and (found := _pattern(AND_MORE).fullmatch(value)):
            return self.filled(AND_MORE, found.groupdict())
        return value

    def _best_reading(self, text: str) -> _Reading:
        """Groups the sentences into templates, since a message may join several, and a template may have several."""
        sentences = re.split(r"(?<=[.?:\"]) (?=\S)", text)
        if len(sentences) > _MOST_SENTENCES:
            each = list(map(self._as_one, sentences))
            return _Reading(sum(one.score for one in each), tuple(part for one in each for part in one.parts))
        best = [_Reading(0, ())]
        for end in range(1, len(sentences) + 1):
            pairs = ((best[start], self._as_one(" ".join(sentences[start:end]))) for start in range(end))
            joined = (_Reading(first.score + last.score, first.parts + last.parts) for first, last in pairs)
            best.append(max(joined, key=lambda reading: reading.score))
        return best[-1]

    def _as_one(self, text: str) -> _Reading:
        """Returns the best reading of the text as a single template, or else as words that stay."""
        if text not in self._readings:
            # Noted first, so that a field which holds the whole text is not read again without end.
            self._readings[text] = _Reading(0, ((None, {"": text}),))
            readings = (self._readings[text], *self._matches(text))
            self._readings[text] = max(readings, key=lambda reading: reading.score)
        return self._readings[text]

    def _matches(self, text: str) -> Iterator[_Reading]:
        if text in self._forms and "{" not in text:
            yield _Reading(len(text), ((text, {}),))
            return
        for template, literals in self._literals.items() if len(text) <= _LONGEST_MATCHED else ():
            if all(part.strip() in text for part in literals) and (found := _pattern(template).fullmatch(text)):
                fields = found.groupdict("")
                own = [self._best_reading(value.strip()).score for name, value in fields.items() if _is_own(name)]
                spelt_out = sum(map(len, literals))
                if spelt_out >= _TELLING_LENGTH or any(own) or not own:
                    yield _Reading(spelt_out + sum(own), ((template, fields),))


def _is_own(field: str) -> bool:
    return field.startswith("own_")


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pieces, seen = [], set()
    for at, piece in enumerate(re.split(_FIELD, template)):
        value = _SHAPES.get(piece, ".*?")
        pieces.append(
            re.escape(piece) if at % 2 == 0 else f"(?P={piece})" if piece in seen else f"(?P<{piece}>{value})"
        )
        seen |= {piece} if at % 2 else set()
    # A last field may be empty, and the space before it stripped.
    return re.compile(re.sub(r"(?<=[.?:])\\ (\(\?P<\w+>\.\*\?\))$", r"(?: \1)?", "".join(pieces)))
