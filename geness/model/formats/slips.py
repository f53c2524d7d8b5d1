"""What most likely went wrong on a line that is not valid JSON or TOML, and how to mend it."""

import re
import unicodedata

from geness.model.wording import phrase

_STRING = r'"(?:\\.|[^"\\])*+"'
# In order. Each is sought in the line with its strings emptied, since anything may stand in those.
_IN_BOTH = (
    (r"^(?:<{7}|={7}|>{7}|\|{7})", phrase("Resolve the merge conflict.")),
    (r"^\s*(?:```|~~~)", phrase("Remove the Markdown fence.")),
    (r"\x1b\[", phrase("Remove the terminal's colour codes.")),
    ("[\u2018-\u201f\xab\xbb\u300c\u300d]", phrase('Use straight quotes (") in place of typographic ones.')),
    ("[\xa0\u202f]", phrase("Use plain spaces in place of no-break ones.")),
    ("[\u3000\uff01-\uff5e]", phrase("Use plain characters in place of full-width ones.")),
    (r"[:=]\s*+(?:True|TRUE|False|FALSE)\b", phrase("Write true and false in lower case.")),
)
_IN_ONE = {
    "JSON": (
        (r"^\s*(?:#|/\*)|//", phrase("Remove the comment.")),
        (r"[{\[,]\s*+'|^\s*'", phrase("Use double quotes in place of single ones.")),
        (r",\s*+[]}]|^\s*[]}],?\s*$", phrase("Look for a comma after the last item, and remove it.")),
        (r"^\w[^\"{}\[\]]*$", phrase("Remove the title, or other text outside the data.")),
    ),
    "TOML": (
        (r"^\s*(?://|/\*)", phrase("Remove the comment, or start it with #.")),
        (r",\s*+}", phrase("Look for a comma after the last item, and remove it.")),
        (r"^\s*[\w.-]+\s*:", phrase("Write `=` after the key, not a colon.")),
        (r"^[^=]*=\s*+(?!true\b|false\b)[^\W\d]", phrase("Put the text in quotes.")),
        (r"^\w[^=]*$", phrase("Write it as `key = value`. If it is a title or a note, start it with #.")),
    ),
}
_BACKSLASH = {
    "JSON": phrase("Write each backslash twice, and a path with /."),
    "TOML": phrase("Put text with a backslash in 'single quotes', and write a path with /."),
}


def likely_fix(line: str, syntax: str, complaint: str) -> str:
    """Returns advice on how to mend a line that does not parse. `complaint` is the parser's message."""
    if re.search(r"(?i)\\u?X*escape|unescaped '\\'|invalid hex value", complaint):
        return _BACKSLASH[syntax]
    bare = re.sub(_STRING, '""', line[:2000])
    if "control character" in complaint and "\t" in line and bare.count('"') % 2 == 0:
        return "Write a tab inside a text as \\t."
    if fix := next((fix for pattern, fix in _IN_BOTH if re.search(pattern, bare)), None):
        return fix
    if hidden := next((one for one in bare if one != "\t" and unicodedata.category(one) in ("Cc", "Cf")), None):
        return phrase("Remove the invisible character U+{number}.", number=f"{ord(hidden):04X}")
    return next((fix for pattern, fix in _IN_ONE[syntax] if re.search(pattern, bare)), phrase("Correct that line."))
