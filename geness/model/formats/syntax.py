"""JSON and TOML, read strictly and within the limits."""

import json
import re
from collections.abc import Mapping
from typing import Any

from geness.model import limits
from geness.model.formats.text import invalid, with_newlines
from geness.model.result import Refusal
from geness.model.wording import phrase, shortened, with_hidden_escaped

# An unclosed string runs to the end, so that it is scanned only once.
STRINGS_AND_COMMENTS = (
    r'"""(?:\\[\s\S]|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*+"?|'
    r"\'\'\'[\s\S]*?(?:'{3,5}|\Z)|'[^'\n]*+'?|#[^\n]*"
)


def dump_json(value: object, **layout: Any) -> str:
    """Returns JSON in which text of every language stays readable, and hidden characters are escaped."""

    def escape(hidden: str) -> str:
        # A byte that is no text is left to whoever encodes this, since a stored file must not have its escape.
        return hidden if "\ud800" <= hidden <= "\udfff" else json.dumps(hidden)[1:-1]

    return with_hidden_escaped(json.dumps(value, ensure_ascii=False, **layout), escape, but="\n")


def dump_toml(table: Mapping[str, Any], *, multiline_strings: bool = False) -> str:
    """Returns TOML in which hidden characters are escaped."""
    import tomli_w

    return _escaped_for_toml(tomli_w.dumps(table, multiline_strings=multiline_strings))


def hides_nothing(toml: str) -> bool:
    return _escaped_for_toml(toml) == toml


def _escaped_for_toml(toml: str) -> str:
    def escape(hidden: str) -> str:
        return f"\\u{ord(hidden):04x}" if hidden <= "\uffff" else f"\\U{ord(hidden):08x}"

    return with_hidden_escaped(toml, escape, but="\t\r\n")


def load_json(content: str, source: str, first_line: int = 1, *, is_one_line: bool = False) -> Any:
    """Parses JSON that begins on `first_line` of its source. Where it `is_one_line`, every error names that line."""
    named = f"{source}, line {first_line}" if is_one_line else source

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise invalid(named, f"key `{shortened(key, 60)}`", phrase("it appears twice in one object. Keep one."))
            found[key] = value
        return found

    def not_a_number(word: str) -> None:
        raise invalid(named, f"value `{word}`", phrase("JSON has no such number. Use a finite one."))

    content = with_newlines(content)
    _refuse_deep_text(content, named)
    try:
        return json.loads(content, object_pairs_hook=table, parse_constant=not_a_number)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.partition(' (')[0].removesuffix(' at')}, column {error.colno}"
        raise _syntax_error(content, source, error.lineno, first_line, "JSON", cause) from None
    except ValueError:
        raise invalid(named, "", phrase("a number has too many digits. Write it as a string.")) from None


def load_toml(content: str, source: str, first_line: int = 1) -> dict[str, Any]:
    import tomllib

    content = with_newlines(content)
    _refuse_deep_text(content, source)
    try:
        return tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"\(at line (\d+), column \d+\)$", str(error))
        line = int(at[1]) if at else content.rstrip("\n").count("\n") + 1
        cause = str(error).partition(" (at ")[0].replace("Cannot overwrite a value", phrase("A key is set twice"))
        raise _syntax_error(content, source, line, first_line, "TOML", shortened(cause, 200)) from None
    except ValueError:
        raise invalid(source, "", phrase("a number has too many digits. Use a smaller one.")) from None


def _syntax_error(content: str, source: str, line: int, first_line: int, syntax: str, cause: str) -> Refusal:
    from geness.model.formats.slips import likely_fix

    fix = likely_fix(content.split("\n")[line - 1], syntax, cause)
    return invalid(
        source,
        f"line {line + first_line - 1}",
        phrase("this is not valid {syntax} ({own_cause}). {own_fix}", syntax=syntax, own_cause=cause, own_fix=fix),
    )


def _refuse_deep_text(content: str, source: str) -> None:
    """Refuses text that nests too deeply, before a parser can spend its stack, or quadratic time, on it."""
    if content.count("[") + content.count("{") + content.count(".") <= limits.NESTING:
        return
    # The depth inside each bracket that is open. Each dot of a TOML key is a level too.
    depths, dots, in_key = [0], 0, 0
    for mark in re.findall(r"[][{}.,=\n]", re.sub(STRINGS_AND_COMMENTS, "", content)):
        if mark in "[{":
            depths.append(depths[-1] + in_key + 1)
        elif mark in "]}" and len(depths) > 1:
            depths.pop()
        dots, in_key = dots + 1 if mark == "." else 0, dots if mark == "=" else 0
        if max(depths[-1], dots) > limits.NESTING:
            raise limits.exceeded(
                source, phrase("nests more than {count} levels deep", count=limits.NESTING), phrase("Flatten it.")
            )
