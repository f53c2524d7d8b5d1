"""One language's catalogue: it fills a template, or finds the templates that an English text was made from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from geness.model.wording import AND_MORE, phrase

_FIELD = r"\{(\w+)\}"
# A template with few words of its own would otherwise match a user's text.
_SHAPES = {
    **dict.fromkeys(("count", "number", "start"), r"\d[\dA-F,]*"),
    **dict.fromkeys(("wrong", "dropped"), "`.*`"),
    "step": r"\S+",
    "own_limit": "(?:is larger|has more|nests more) than [^.]*",
    "own_kind": r"\w+",
    "slug": r"\S+",
    "own_who": "You|The user",
}
# Matching takes more than linear time, so a longer line is taken one sentence at a time.
_MOST_SENTENCES, _LONGEST_LINE = 12, 3_000


class _Match(NamedTuple):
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
        """`forms` has each template's translation, or one for each plural form. Only the `stored` ones are sought."""
        self.language = language
        self._forms = forms
        self._plural_form = plural_form
        self._literals = {template: re.split(_FIELD, template)[::2] for template in stored if "{" in template}

    def filled(self, template: str, fields: Mapping[str, object]) -> str:
        forms = self._forms.get(template) or [template]
        form = forms[self._plural_form(int(str(fields["count"]).replace(",", "")))] if forms[1:] else forms[0]
        return phrase(form, **{name: self._field(name, str(value)) for name, value in fields.items()})

    def retold(self, text: str) -> str:
        """Translates the first line. What follows that is quoted from a program or a file."""
        line, newline, quoted = text.partition("\n")
        core = line.strip()
        sentences = re.split(r"(?<=[.?:\"]) (?=\S)", core)
        is_short = len(sentences) <= _MOST_SENTENCES and len(core) <= _LONGEST_LINE
        readings = [self._best_reading(sentences)] if is_short else map(self._reading, sentences)
        parts = (part for reading in readings for part in reading.parts)
        told = " ".join(self.filled(template, fields).strip() if template else fields[""] for template, fields in parts)
        return line.replace(core, told, 1) + newline + quoted

    def _field(self, name: str, value: str) -> str:
        if name.startswith("own_"):
            return self.retold(value)
        if name.endswith("_list") and (found := _pattern(AND_MORE).fullmatch(value)):
            return self.filled(AND_MORE, found.groupdict())
        return value

    def _best_reading(self, sentences: Sequence[str]) -> _Match:
        """Groups the sentences into templates, since a message may join several, and a template may have several."""
        best = {0: _Match(0, ())}
        for start, end in sorted(combinations(range(len(sentences) + 1), 2), key=lambda span: span[::-1]):
            last = self._reading(" ".join(sentences[start:end]))
            reading = _Match(best[start].score + last.score, best[start].parts + last.parts)
            if end not in best or reading.score > best[end].score:
                best[end] = reading
        return best[len(sentences)]

    def _reading(self, text: str) -> _Match:
        if text in self._forms and text not in self._literals:
            return _Match(len(text), ((text, {}),))
        for template in sorted(self._candidates(text), key=self._spelt_out, reverse=True):
            if found := _pattern(template).fullmatch(text):
                return _Match(self._spelt_out(template), ((template, found.groupdict("")),))
        return _Match(0, ((None, {"": text}),))

    def _candidates(self, text: str) -> Iterable[str]:
        if len(text) > _LONGEST_LINE:
            return ()
        return (template for template, parts in self._literals.items() if all(part.strip() in text for part in parts))

    def _spelt_out(self, template: str) -> int:
        return sum(map(len, self._literals[template]))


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
