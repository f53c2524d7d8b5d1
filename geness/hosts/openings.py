"""Naming the program so that a host's rules let its command out of the sandbox."""

from geness.hosts.common import LET_OUT
from geness.hosts.registry import host_named
from geness.model.shell_words import OPERATORS, tokens_of


def program_words(host: str, program: str) -> list[str] | None:
    return host_named(host).program_words(program)


def pinned(host: str, command: str, program: str) -> str | None:
    """Returns a plain `geness` command with the installed path for its name, since a host's rules match only that.

    Returns None for a command that the rules would not let out.
    """
    name, _, rest = command.strip().partition(" ")
    if name not in ("geness", "gee"):
        return None
    tokens, is_whole = tokens_of(rest)
    is_plain = is_whole and tokens and tokens[0] in LET_OUT and OPERATORS.isdisjoint(tokens)
    words = program_words(host, program) if is_plain else None
    if words is None:
        return None
    return " ".join([words[0], *("'" + word.replace("'", "'\\''") + "'" for word in words[1:]), rest])
