"""JSON and TOML, read strictly and within the limits."""

import json
import re
from typing import Any

from geness.model import limits
from geness.model.formats.text import invalid, with_newlines
from geness.model.result import Refusal

# An unclosed string runs to the end, so that it is scanned only once.
_STRINGS_AND_COMMENTS = (
    r'"""(?:\\[\s\S]|[^\\])*?(?:"""|\\?\Z)|"(?:\\.|[^"\\\n])*+"?|'
    r"\'\'\'[\s\S]*?(?:\'\'\'|\Z)|'[^'\n]*+'?|#[^\n]*"
)
_LIKELY_CAUSES = (
    (r"^\s*(?:```|~~~)", "Remove the Markdown fence."),
    ("[\u2018\u2019\u201c\u201d]", 'Use straight quotes (") in place of typographic ones.'),
    ("\xa0", "Use plain spaces in place of no-break ones."),
    (r"^\s*(?://|/\*|#)", "Remove the comment."),
    (r",\s*}|^\s*[]}],?\s*$", "Look for a comma after the last item, and remove it."),
    (r"""= *"[^"]*\\[^"\\btnfru]""", "Put text with a backslash in 'single quotes'."),
)


def load_json(content: str, source: str, first_line: int = 1) -> Any:
    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise invalid(source, f"key `{key}`", "it appears twice in one object. Keep one.")
            found[key] = value
        return found

    def not_a_number(word: str) -> None:
        raise invalid(source, f"value `{word}`", "JSON has no such number. Use a finite one.")

    content = with_newlines(content)
    _refuse_deep_text(content, source)
    try:
        return json.loads(content, object_pairs_hook=table, parse_constant=not_a_number)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, column {error.colno})"
        raise _syntax_error(content, source, error.lineno, first_line, problem) from None
    except ValueError:
        raise invalid(source, "", "a number has too many digits. Write it as a string.") from None


def load_toml(content: str, source: str, first_line: int = 1) -> dict[str, Any]:
    import tomllib

    content = with_newlines(content)
    _refuse_deep_text(content, source)
    try:
        return tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = int(at[1]) if at else content.rstrip("\n").count("\n") + 1
        cause = str(error).partition(" (at ")[0].replace("Cannot overwrite a value", "A key is set twice")
        raise _syntax_error(content, source, line, first_line, f"this is not valid TOML ({cause})") from None
    except ValueError:
        raise invalid(source, "", "a number has too many digits. Use a smaller one.") from None


def _syntax_error(content: str, source: str, line: int, first_line: int, problem: str) -> Refusal:
    text = content.split("\n")[line - 1]
    fix = next((fix for pattern, fix in _LIKELY_CAUSES if re.search(pattern, text[:2000])), "Correct that line.")
    return invalid(source, f"line {line + first_line - 1}", f"{problem}. {fix}")


def _refuse_deep_text(content: str, source: str) -> None:
    """Measures nesting before a parser can spend its stack, or quadratic time, on it."""
    if content.count("[") + content.count("{") + content.count(".") <= limits.NESTING:
        return
    depth = dots = 0
    for mark in re.findall(r"[][{}.,=\n]", re.sub(_STRINGS_AND_COMMENTS, "", content)):
        depth += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if max(depth, dots) > limits.NESTING:
            raise limits.exceeded(source, f"nests more than {limits.NESTING} levels deep", "Flatten it.")
