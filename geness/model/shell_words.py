"""Shell commands as words and operators. Standard library only, because the hook uses it."""

import re

_TOKEN = re.compile(
    r"""[ \t]+|\\\n|(?P<comment>\#[^\n]*)"""
    r"""|(?P<operator>&&|\|\||\|&|[;|()\n]|&(?!>))"""
    r"""|(?P<word>(?:\$\([^()]*\)|[<>]&|&>|\\.|'[^']*'|"(?:\\.|[^"\\])*+"|[^\s;&|()'"\\])++)""",
    re.DOTALL,
)
OPERATORS = frozenset({"&&", "||", "|&", ";", "|", "(", ")", "\n", "&"})


def tokens_of(command: str) -> tuple[list[str], bool]:
    """The tokens, still quoted, and whether all of the command was understood."""
    tokens: list[str] = []
    at, is_whole = 0, True
    while at < len(command):
        found = _TOKEN.match(command, at)
        if found is None:
            # An unclosed quote. What follows on its line is no command.
            at, is_whole = command.find("\n", at + 1) % (len(command) + 1), False
            continue
        if token := found["operator"] or found["word"]:
            tokens.append(token)
        at = found.end()
    return tokens, is_whole


def unquoted(word: str) -> str:
    if not ("'" in word or '"' in word or "\\" in word):
        return word
    return re.sub(r"""'([^']*)'|"((?:\\.|[^"\\])*+)"|\\(.)""", _inside_quotes, word, flags=re.DOTALL)


def without_here_documents(command: str) -> str:
    kept: list[str] = []
    end = None
    for line in command.split("\n") if "<<" in command else [command]:
        if end is None:
            kept.append(line)
            opening = "<<" in line and re.search(r"""(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)""", line)
            end = opening[1] if opening else None
        elif line.strip() == end:
            end = None
    return "\n".join(kept)


def _inside_quotes(found: re.Match[str]) -> str:
    return found[1] or found[3] or re.sub(r'\\(["\\$`])', r"\1", found[2] or "")
