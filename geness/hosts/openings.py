"""The commands that are let out of a host's sandbox, because they write the runtime."""

import os

from geness.model.shell_words import OPERATORS, tokens_of

# Never those that answer for the user, change the installation, or run code that no contract names.
LET_OUT = (
    "brief import contract plan impl verify done resume pause block reopen cancel adopt status log show lesson "
    "acquire-lease renew-lease release-lease write-checkpoint run-check write-documents query-memory"
).split()


def program_words(host: str, program: str) -> list[str] | None:
    """The program as a command must name it for the host's rules to match, or None where there is no way.

    Neither host matches a name that needs quotes. Codex matches one as an argument, and Claude Code a name with `~`.
    """
    if _is_plain(program):
        return [program]
    if host == "codex":
        return ["/usr/bin/env", program]
    home = os.path.expanduser("~").rstrip("/")
    return [f"~{program[len(home) :]}"] if program.startswith(f"{home}/") and _is_plain(program[len(home) :]) else None


def _is_plain(text: str) -> bool:
    return all(character.isalnum() or character in "/._-+@" for character in text)


def pinned(host: str, command: str, program: str) -> str | None:
    """A plain `geness` command with the installed path for its name, since the rules match only that."""
    name, _, rest = command.strip().partition(" ")
    if name not in ("geness", "gee"):
        return None
    tokens, is_whole = tokens_of(rest)
    is_plain = is_whole and tokens and tokens[0] in LET_OUT and OPERATORS.isdisjoint(tokens)
    words = program_words(host, program) if is_plain else None
    if words is None:
        return None
    return " ".join([words[0], *("'" + word.replace("'", "'\\''") + "'" for word in words[1:]), rest])
