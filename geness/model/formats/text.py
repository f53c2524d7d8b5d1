"""Text as its author saved it: the encoding, byte-order mark and line endings are kept."""

import codecs
import re
from typing import NamedTuple

from geness.model import limits
from geness.model.codes import Code
from geness.model.result import Reason, Refusal, Result

# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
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


def decode(raw: bytes, source: str, most: int = limits.DOCUMENT_BYTES) -> Text:
    if len(raw) > most:
        raise limits.exceeded(source, f"is larger than {most >> 20} MiB", "Shorten it, or split it.")
    if raw.startswith(_NOT_TEXT):
        raise invalid(source, "", "this is a word processor's file or a PDF. Save it as plain text, in UTF-8.")
    mark, encoding = next((pair for pair in _MARKS if raw.startswith(pair[0])), (b"", "utf-8"))
    # A tool that takes the first mark for text adds another.
    mark *= 2 if raw.startswith(mark * 2) else 1
    body = raw[len(mark) :]
    if not mark and re.match(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}", body):
        raise invalid(source, "", "it has NUL characters, like UTF-16 with no byte-order mark. Save it as UTF-8.")
    try:
        content = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = line_after(body[: error.start].decode(encoding, "replace"))
        raise invalid(source, f"line {line}", f"this is not {encoding.upper()}. Save the file as UTF-8.") from None
    if "\0" in content:
        line = line_after(content[: content.index("\0")])
        raise invalid(source, f"line {line}", "it has a NUL character. Save the file as UTF-8 text.")
    return Text(source, content, encoding, mark)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_after(text: str) -> int:
    return with_newlines(text).count("\n") + 1


def mistake(source: str, place: str, problem: str) -> Reason:
    return Reason(Code.INVALID_INPUT, source, f"{source}{', ' if place else ''}{place}: {problem}")


def invalid(source: str, place: str, problem: str) -> Refusal:
    return Refusal(Result(None, (mistake(source, place, problem),)))
