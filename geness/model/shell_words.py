"""Shell commands as words and operators. Standard library only, because the hook uses it."""

import re

_TOKEN = re.compile(
    r"""[ \t\r]+|\\\n|(?P<comment>\#[^\n]*)"""
    r"""|(?P<operator>&&|\|\||\|&|[;|()\n]|&(?!>))"""
    r"""|(?P<word>(?:\$\([^()]*\)|[<>]&|&>|\\.|'[^']*'|"(?:\\.|[^"\\])*+"|[^ \t\r\n;&|()'"\\])++)""",
    re.DOTALL,
)
_BEFORE_REDIRECTION = re.compile(r"""(?:\$\([^()]*\)|\\.|'[^']*'|"(?:\\.|[^"\\])*+"|[^>])*+""", re.DOTALL)
OPERATORS = frozenset({"&&", "||", "|&", ";", "|", "(", ")", "\n", "&"})


def tokens_of(command: str) -> tuple[list[str], bool]:
    """Returns a command's tokens, still quoted, and whether all of it was understood."""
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


def split_at_redirection(word: str) -> tuple[str, str]:
    """Splits a word before its first `>` that is not quoted. The second part is empty where there is none."""
    before = _BEFORE_REDIRECTION.match(word) if ">" in word else None
    return (word[: before.end()], word[before.end() :]) if before else (word, "")


def without_here_documents(command: str) -> str:
    """Returns the command without the bodies of its here-documents.

    With no line to end it, `<<` is taken for a shift or for quoted text, and hides nothing.
    """
    if "<<" not in command:
        return command
    lines = command.split("\n")
    last_seen = {line.strip(): at for at, line in enumerate(lines)}
    kept: list[str] = []
    end = None
    for at, line in enumerate(lines):
        if end is None:
            kept.append(line)
            names = re.findall(r"""(?<!<)<<-?\s*['"\\]?(\w[\w.-]*)""", line)
            end = next((name for name in reversed(names) if last_seen.get(name, 0) > at), None)
        elif line.strip() == end:
            end = None
    return "\n".join(kept)


def _inside_quotes(found: re.Match[str]) -> str:
    return found[1] or found[3] or re.sub(r'\\(["\\$`])', r"\1", found[2] or "")
