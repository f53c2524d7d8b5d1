"""Recognises shell commands that cannot fail. Whatever it does not understand is taken to be able to."""

import re

from geness.model.shell_words import tokens_of, unquoted
from geness.model.spec.contract import Mechanical

_ALWAYS_SUCCEEDS = {"true", ":", "echo", "printf", "pwd", "sleep", "date", "export", "set"}
_CLOSERS = {"(": ")", "{": "}", "if": "fi"}
_NOT_UNDERSTOOD = {"for", "while", "until", "case", "function", "trap", "eval", "source", "."}
_SEPARATORS = {";", "\n", "&", "then", "else", "elif"}
_DEEPEST = 8


def cannot_fail(check: Mechanical) -> bool:
    tokens = _tokens(check.command)
    if tokens is None:
        return False
    if check.expect.exit_code != 0:
        return tokens in (["false"], ["exit", str(check.expect.exit_code)])
    if check.expect.output_contains or check.expect.output_lacks or check.junit:
        # The status no longer decides, so only output that is fixed in advance cannot fail.
        is_fixed = all(_is_constant(words) for words in _split(tokens, {*_SEPARATORS, "&&", "||"}))
        return is_fixed and not re.search("[$`*?]", check.command)
    return _list_succeeds(tokens, stops_on_error=True, depth=0)


def _tokens(command: str) -> list[str] | None:
    tokens, is_whole = tokens_of(command)
    return tokens if is_whole and not any(token.startswith("<<") for token in tokens) else None


def _split(tokens: list[str], separators: set[str]) -> list[list[str]]:
    """Splits outside groups. Each part after the first starts with its separator."""
    parts: list[list[str]] = [[]]
    closers: list[str] = []
    for token in tokens:
        if not closers and token in separators:
            parts.append([])
        elif closers and token == closers[-1]:
            closers.pop()
        elif token in _CLOSERS:
            closers.append(_CLOSERS[token])
        parts[-1].append(token)
    return parts


def _bare(part: list[str]) -> list[str]:
    start = 0
    while start < len(part) and part[start] in {*_SEPARATORS, "&&", "||", "|", "|&"}:
        start += 1
    return part[start:]


def _list_succeeds(tokens: list[str], *, stops_on_error: bool, depth: int) -> bool:
    joined = [
        t for t, before in zip(tokens, ["", *tokens], strict=False) if t != "\n" or before not in ("&&", "||", "|")
    ]
    parts = [part for part in _split(joined, _SEPARATORS) if part not in ([";"], ["\n"])]
    succeeds = True
    for part, following in zip(parts, [*parts[1:], []], strict=False):
        words = _bare(part)
        if not words:
            continue
        if words[0] in _NOT_UNDERSTOOD or depth > _DEEPEST:
            return False
        if words == ["exit", "0"]:
            return True
        if words[0] == "set" and len(words) > 1 and "e" in words[1]:
            stops_on_error = words[1].startswith("-")
        is_condition = following[:1] == ["then"]
        succeeds = following[:1] == ["&"] or is_condition or _chain_succeeds(words, stops_on_error, depth)
        if not succeeds and (stops_on_error or "exit" in words):
            return False
    return succeeds


def _chain_succeeds(words: list[str], stops_on_error: bool, depth: int) -> bool:
    succeeds = True
    for part in _split(words, {"&&", "||"}):
        pipeline = _split(_bare(part), {"|", "|&"})
        this = all(_command_succeeds(_bare(command), stops_on_error, depth) for command in pipeline)
        if not this and "exit" in part:
            return False
        succeeds = (succeeds or this) if part[:1] == ["||"] else (succeeds and this)
    return succeeds


def _command_succeeds(words: list[str], stops_on_error: bool, depth: int) -> bool:
    if not words or words in (["exit", "0"], ["!", "false"]):
        return True
    if _CLOSERS.get(words[0]) == words[-1]:
        return _list_succeeds(words[1:-1], stops_on_error=stops_on_error, depth=depth + 1)
    if words[0] in ("sh", "bash") and len(words) == 3 and words[1] == "-c":
        inner = _tokens(unquoted(words[2]))
        return inner is not None and _list_succeeds(inner, stops_on_error=False, depth=depth + 1)
    return _is_constant(words)


def _is_constant(part: list[str]) -> bool:
    words = [word for word in _bare(part) if not re.fullmatch(r"\w+=[^$`]*", word)]
    if "|" in words:
        return False
    return not words or re.sub("^(/usr)?/bin/", "", words[0].strip("'\"")) in _ALWAYS_SUCCEEDS
