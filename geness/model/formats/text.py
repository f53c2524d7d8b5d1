"""Text as its author saved it: the encoding, byte-order mark and line endings are kept."""

import codecs
import json
import re
from typing import NamedTuple

from geness.model import limits
from geness.model.codes import Code
from geness.model.result import Reason, Refusal, Result
from geness.model.wording import phrase

# RTF, .docx and .odt, .doc, PDF.
_NOT_TEXT = (b"{\\rtf1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")


class Text(NamedTuple):
    source: str
    content: str
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def line_ending(self) -> str:
        first = re.search(r"\r\n?|\n", self.content)
        return first[0] if first else "\n"

    def encoded(self) -> bytes:
        return self.mark + self.content.encode(self.encoding)


def text_of(raw: bytes, source: str = "", errors: str = "strict") -> Text:
    """Turns a saved file into text: UTF-8, unless a byte-order mark names another encoding."""
    found = json.detect_encoding(raw)
    # The byte order is spelt out, so that an edit keeps it. A guess from NULs alone would misread binary data.
    encoding = f"{found}-{'le' if raw[0] == 0xFF else 'be'}" if found in ("utf-16", "utf-32") else "utf-8"
    marked = raw.decode(encoding, errors)
    content = marked.lstrip("\ufeff")
    return Text(source, content, encoding, marked[: len(marked) - len(content)].encode(encoding))


def unmarked(raw: bytes) -> bytes:
    """Drops the byte-order mark from a file that its reader, such as git or a parser, takes for UTF-8 anyway."""
    return raw.removeprefix(codecs.BOM_UTF8)


def decode(raw: bytes, source: str, most: int = limits.DOCUMENT_BYTES) -> Text:
    """Turns a file that someone wrote into text, or refuses it with the cause and the way out."""
    if len(raw) > most:
        raise limits.exceeded(
            source, phrase("is larger than {count} MiB", count=most >> 20), phrase("Shorten it, or split it.")
        )
    if raw.startswith(_NOT_TEXT):
        raise invalid(source, "", phrase("this is a word processor's file or a PDF. Save it as plain text, in UTF-8."))
    if re.match(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}", raw):
        raise invalid(
            source, "", phrase("it has NUL characters, like UTF-16 with no byte-order mark. Save it as UTF-8.")
        )
    try:
        text = text_of(raw, source)
    except UnicodeDecodeError as error:
        place = phrase("line {count}", count=line_after(raw[: error.start].decode(error.encoding, "replace")))
        raise invalid(
            source, place, phrase("this is not {encoding}. Save the file as UTF-8.", encoding=error.encoding.upper())
        ) from None
    if "\0" in text.content:
        line = line_after(text.content.partition("\0")[0])
        raise invalid(source, f"line {line}", phrase("it has a NUL character. Save the file as UTF-8 text."))
    return text


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_after(text: str) -> int:
    return with_newlines(text).count("\n") + 1


def mistake(source: str, place: str, problem: str) -> Reason:
    where = phrase("{source}, {own_place}:", source=source, own_place=place) if place else f"{source}:"
    return Reason(Code.INVALID_INPUT, source, f"{where} {problem}")


def invalid(source: str, place: str, problem: str) -> Refusal:
    return Refusal(Result(None, (mistake(source, place, problem),)))
