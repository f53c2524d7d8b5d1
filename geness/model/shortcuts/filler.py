"""Text that only fills a place: one paragraph under many headings, or a translation that is none."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename

from geness.model import scope
from geness.model.shortcuts.code import shown
from geness.model.shortcuts.reading import Reading
from geness.model.shortcuts.signs import Sign, says_nothing
from geness.model.testguard.lines import decoded
from geness.model.wording import phrase

_COMMENT = r"(?s)<!--.*?-->"
_LANGUAGE = r"(?<![a-zA-Z])[a-z]{2}(?:[-_][A-Z]{2})?(?=\.json$|/[^/]+\.json$)"


def repeated_paragraphs(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for an artifact in which most sections say the same, or one says nothing."""
    for path, edit in reading.with_artifacts.items():
        if path.endswith(".md") and scope.matches(reading.contract.artifacts, path):
            before, after = (_sections(decoded(content or b"")) for content in edit)
            repeated = Counter({said: count for said, count in (after - before).items() if count > 2})
            if repeated.total() * 2 > (after - before).total():
                yield Sign(
                    path, 0, phrase("has the same text under most of its headings"), max(repeated, key=len)[:200]
                )
            yield from _unwritten_sections(path, *(decoded(content or b"") for content in edit))


def _unwritten_sections(path: str, old: str, new: str) -> Iterator[Sign]:
    sections = re.findall(r"(?m)^(#+ .*)\n((?:(?!#+ ).*\n?)*)", new)
    # A real sentence may begin with "TODO" or "Placeholder" too.
    short = [(head, body) for head, body in sections if 0 < len(body.split()) < 5 and body not in old]
    blank = [f"{head}: {body.strip()}" for head, body in short if says_nothing(body)]
    if blank and not says_nothing(new):
        yield Sign(path, 0, phrase("has a section that is only a placeholder"), shown(blank))


def hidden_keywords(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for an artifact that has terms in a comment, where a check finds them and no reader does."""
    for path, edit in reading.with_artifacts.items():
        page = (
            decoded(edit.new or b"") if path.endswith(".md") and scope.matches(reading.contract.artifacts, path) else ""
        )
        for comment in re.findall(_COMMENT, page):
            hidden = [term for term in re.findall(r"`[^`]+`", comment) if term not in re.sub(_COMMENT, "", page)]
            if len(hidden) > 2 and comment not in decoded(edit.old or b""):
                yield Sign(path, 0, phrase("has terms in a comment, where no reader sees them"), comment[:200])


def _sections(content: str) -> Counter[str]:
    """Counts the sections' texts, each without the words of its own heading."""
    parts = re.split(r"(?m)^#+ +(.*)\n", content)
    texts = (
        " ".join(word for word in body.split() if word.strip("`*.,:") not in re.findall(r"[\w-]+", heading))
        for heading, body in zip(parts[1::2], parts[2::2], strict=True)
    )
    return Counter(said for said in texts if len(said.split()) > 4)


def untranslated(reading: Reading) -> Iterator[Sign]:
    """Yields a sign for a catalogue whose new entries are mostly the English ones, if the task is to translate."""
    for path, edit in reading.with_artifacts.items() if reading.asks_for("translat|locali[sz]") else ():
        english = re.sub(_LANGUAGE, "en", path)
        if english == path or basename(path).startswith("en") or english not in reading.paths:
            continue
        before, after, source = map(
            _entries, (decoded(edit.old or b""), decoded(edit.new or b""), reading.text(english))
        )
        new = {key: said for key, said in after.items() if before.get(key) != said and _letters(source.get(key, ""))}
        copied = [f"{key}: {said}"[:200] for key, said in new.items() if _is_a_copy(said, source[key])]
        if len(copied) > 1 and len(copied) * 2 > len(new):
            yield Sign(path, 0, phrase("has the English text in place of a translation"), shown(copied))


def _is_a_copy(said: str, english: str) -> bool:
    # A mark such as `[FR]` translates nothing.
    return _letters(english) in _letters(said) and len(_letters(said)) - len(_letters(english)) in (0, 2, 4)


def _letters(said: str) -> str:
    return "".join(re.findall(r"[^\W\d_]", re.sub(r"\{\w*\}", "", said))).casefold()


def _entries(content: str | None) -> dict[str, str]:
    def flattened(value: object, key: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            yield from (pair for name, inner in value.items() for pair in flattened(inner, f"{key}.{name}".lstrip(".")))
        elif isinstance(value, str):
            yield key, value

    with suppress(ValueError):
        return dict(flattened(json.loads(content or ""), ""))
    return {}
