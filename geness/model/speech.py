"""Puts text into the user's language. Whatever shows text to a person chooses that language with `speaking`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from geness.model.wording import phrase

if TYPE_CHECKING:
    from geness.model.translation import Translation

ENGLISH = "en"
_spoken: "ContextVar[Translation | None]" = ContextVar("spoken", default=None)


@contextmanager
def speaking(translation: "Translation | None") -> Iterator[None]:
    """Makes `tr` and `retold` use this translation. With None, and outside any such block, they give English."""
    before = _spoken.set(translation)
    try:
        yield
    finally:
        _spoken.reset(before)


def spoken_language() -> str:
    return translation.language if (translation := _spoken.get()) else ENGLISH


def tr(template: str, /, **fields: object) -> str:
    """Returns a sentence that is only shown, and never stored, in the user's language. `phrase` explains the fields."""
    translation = _spoken.get()
    return translation.filled(template, fields) if translation else phrase(template, **fields)


def retold(text: str) -> str:
    """Returns English that was made of `phrase`s in the user's language. Any other text in it stays as it is."""
    translation = _spoken.get()
    return translation.retold(text) if translation else text
