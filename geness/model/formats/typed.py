"""Turns parsed JSON or TOML into typed values. Nothing is coerced, and no unknown key is dropped."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import AttributeValidationNote, IterableValidationNote

from geness.model.codes import Code
from geness.model.formats.text import invalid, line_after, mistake, with_newlines
from geness.model.result import Refusal, Result, refusal
from geness.model.wording import phrase, shortened, suggestion

T = TypeVar("T")
KeyPath = tuple[str | int, ...]

FORMAT_VERSION = 1
# Unicode's White_Space property, spelt out so that every runtime agrees on it.
_WHITE_SPACE = "[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+"
_MOST_MISTAKES = 20


class _Mistake(ValueError):
    def __init__(self, problem: str, key: str | None = None) -> None:
        super().__init__(problem)
        self.key = key


def structure(value: Any, kind: type[T], source: str, content: str = "", first_line: int = 1, within: str = "") -> T:
    """Returns a parsed value as a `kind`, or refuses it with the place of each mistake.

    `content` is the text that was parsed, in which a mistake's line is looked up. Failing that, `within` names the
    place.
    """
    try:
        return _converter.structure(value, kind)
    except (_Mistake, cattrs.BaseValidationError) as error:
        mistakes = islice(_mistakes(error, ()), _MOST_MISTAKES)
        reasons = (mistake(source, _place(path, content, first_line, within), problem) for path, problem in mistakes)
        raise Refusal(Result(None, tuple(reasons))) from None


def unversioned(value: Any, source: str) -> Any:
    """Returns the table without its optional `schema_version`, and refuses one that is newer than this program."""
    if not isinstance(value, dict):
        return value
    version = value.get("schema_version", FORMAT_VERSION)
    if type(version) is not int or version < 1:
        raise invalid(
            source,
            "key `schema_version`",
            phrase("it must be a whole number. Set it to {format_version}.", format_version=FORMAT_VERSION),
        )
    if version > FORMAT_VERSION:
        raise too_new(source, version, FORMAT_VERSION)
    return {key: item for key, item in value.items() if key != "schema_version"}


def too_new(source: str, version: int, known: int) -> Refusal:
    message = phrase(
        "{source} has format version {version}, and this Geness knows up to {known}. Upgrade Geness.",
        source=source,
        version=version,
        known=known,
    )
    return refusal(Code.FORMAT_TOO_NEW, source, message)


def _mistakes(error: BaseException, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    for note in getattr(error, "__notes__", ()):
        if isinstance(note, AttributeValidationNote):
            path = (*path, note.name)
        elif isinstance(note, IterableValidationNote):
            path = (*path, note.index)
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _mistakes(inner, path)
    elif isinstance(error, _Mistake):
        yield (*path, error.key) if error.key is not None else path, str(error)
    else:
        raise error


def _place(path: KeyPath, content: str, first_line: int, within: str) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    line = _line_of(path, content)
    start = f"line {line + first_line - 1}" if line else within
    if start and key:
        return phrase("{own_start}, key `{key}`", own_start=start, key=key)
    return phrase("key `{key}`", key=key) if key else start


def _line_of(path: KeyPath, content: str) -> int | None:
    """Returns the line of a key, by following its path through the text as far as its keys are found in order."""
    at = None
    for part, after in zip(path, (*path[1:], None), strict=False):
        if isinstance(part, str) and part:
            pattern = rf"""(?m)^[^#\n]*?(?<![\w-])({re.escape(part)})["']?[ \t]{{0,80}}+[=:.\]]"""
            start = content.rfind("\n", 0, at or 0) + 1
            places = [found.start(1) for found in re.compile(pattern).finditer(content, start)]
            is_table_array = isinstance(after, int) and f"[[{part}]]" in content
            skipped = after if is_table_array and isinstance(after, int) else 0
            at = places[skipped] if skipped < len(places) else at
    return None if at is None else line_after(content[:at])


def _expected(what: str, value: Any) -> _Mistake:
    names = {dict: phrase("a table"), list: phrase("a list"), type(None): "null", bool: str(value).lower()}
    return _Mistake(
        phrase(
            "it must be {own_what}, not {own_found}.",
            own_what=what,
            own_found=names.get(type(value)) or shortened(repr(value), 40),
        )
    )


def _string(value: Any, style: str) -> str:
    if not isinstance(value, str):
        raise _expected(phrase("text in quotes"), value)
    if not value.isprintable() and re.search("[\0\ud800-\udfff]", value):
        raise _Mistake(phrase("it has a NUL or half of a surrogate pair. Remove that character."))
    text = with_newlines(value) if style in ("verbatim", "command") else unicodedata.normalize("NFC", value)
    if style in ("prose", "name"):
        text = re.sub(_WHITE_SPACE, " ", text).strip(" ")
    if style in ("name", "command") and not text.strip():
        raise _Mistake(phrase("it is empty. Fill it in."))
    return text


def _annotated(value: Any, kind: Any) -> str | int:
    rule = get_args(kind)[1]
    if isinstance(rule, str):
        return _string(value, rule)
    if type(value) is not int or value not in rule:
        has_room = rule.stop > 2**32 and not (type(value) is int and value > 0)
        bounds = (
            phrase("of at least {start}", start=rule.start)
            if has_room
            else phrase("from {start} to {count}", start=rule.start, count=rule.stop - 1)
        )
        raise _expected(phrase("a whole number {own_bounds}", own_bounds=bounds), value)
    return value


def _boolean(value: Any, _: Any) -> bool:
    if not isinstance(value, bool):
        raise _expected(phrase("true or false, without quotes"), value)
    return value


def _choice(value: Any, kind: Any) -> str:
    if not isinstance(value, str):
        raise _expected(phrase("one of {names}", names=", ".join(get_args(kind))), value)
    if value not in get_args(kind):
        raise _Mistake(
            phrase(
                "{value} is not known. {own_hint}", value=f"{value[:40]!r}", own_hint=suggestion(value, get_args(kind))
            )
        )
    return value


def _list(value: Any, kind: Any) -> Any:
    if not isinstance(value, list):
        raise _expected(phrase("a list in square brackets"), value)
    items, mistakes, item_kind = [], [], get_args(kind)[0]
    for index, item in enumerate(value):
        try:
            items.append(_converter.structure(item, item_kind))
        except (_Mistake, ExceptionGroup) as error:
            error.add_note(IterableValidationNote(str(index), index, item_kind))
            mistakes.append(error)
            # cattrs would go on, and keep a traceback for each of half a million items.
            if len(mistakes) == _MOST_MISTAKES:
                break
    if mistakes:
        raise cattrs.IterableValidationError("list", mistakes, kind)
    return tuple(items)


def _table(value: Any, kind: Any) -> Any:
    if not isinstance(value, dict):
        raise _expected("a table", value)
    fields = {field.metadata.get("key", field.name): field for field in attrs.fields(kind)}
    mistakes: list[Exception] = [
        _Mistake(phrase("this key is not known. {own_hint}", own_hint=suggestion(key, fields)), shortened(key, 60))
        for key in [key for key in value if key not in fields][:_MOST_MISTAKES]
    ] or [
        _Mistake(phrase("this key is missing. Add it."), key)
        for key, field in fields.items()
        if field.default is attrs.NOTHING and key not in value
    ]
    items = {}
    for key, field in fields.items():
        try:
            if key in value:
                items[field.name] = _converter.structure(value[key], field.type)
        except (_Mistake, ExceptionGroup) as error:
            error.add_note(AttributeValidationNote(key, key, field.type))
            mistakes.append(error)
    if mistakes:
        raise cattrs.ClassValidationError(kind.__name__, mistakes, kind)
    return kind(**items)


def is_a(origin: object) -> Callable[[object], bool]:
    return lambda kind: get_origin(kind) is origin


# The base converter generates no code, which a command would pay for each time that it starts.
_converter = cattrs.BaseConverter()
_converter.register_structure_hook(bool, _boolean)
_converter.register_structure_hook_func(is_a(Annotated), _annotated)
_converter.register_structure_hook_func(is_a(Literal), _choice)
_converter.register_structure_hook_func(is_a(tuple), _list)
_converter.register_structure_hook_func(attrs.has, _table)
