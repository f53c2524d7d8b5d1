"""The words of a check's command, and which of them name tests."""

import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import join, normpath, relpath
from shlex import quote
from typing import NamedTuple

from geness.model.shell_words import OPERATORS, tokens_of, unquoted

# Options whose value picks tests by their names.
_BY_NAME = r"-[ktgf]|--?run|--f?grep|--test-?[nN]ame-?[pP]attern"
# After one of these, `test` is what the program is to do, and no folder.
_TAKES_A_VERB = ("go", "cargo", "npm", "yarn", "pnpm", "run", "make", "just", "deno", "bun", "mix", "dotnet")


class Word(NamedTuple):
    text: str
    # Where it is in the command.
    start: int
    end: int
    # What it would name as a path from the project's root, with `::` before a test. Empty where it cannot be one.
    place: str = ""
    # Whether it is a pattern for the names of tests, or the option that takes one.
    is_by_name: bool = False
    # The folder that the command has changed to.
    folder: str = ""

    def naming(self, place: str) -> str:
        """Returns the word that names another place, in this one's spelling and safe for a shell."""
        path, mark, test = place.partition("::")
        path = relpath(f"/{path}", f"/{self.folder}")
        start = "./" if self.text.startswith("./") or path.startswith("-") else ""
        return quote(start + path + "/..." * self.text.endswith("/...") + mark + test)


@lru_cache(maxsize=4096)
def words_in(command: str) -> tuple[Word, ...]:
    return tuple(_words(command))


def is_within(place: str, outer: str) -> bool:
    """Whether `outer` is the place itself, or a folder, file, class or test that has it."""
    return outer == "." or (place.startswith(outer) and place[len(outer) :][:1] in ("", "/", ":", "["))


def file_of(place: str) -> str:
    return place.partition("::")[0]


def leaf_of(place: str) -> str:
    """Returns the test's own name. It is empty for a file."""
    return place.rpartition("::")[2] if "::" in place else ""


def _words(command: str) -> Iterator[Word]:
    at, before, folder = 0, "", ""
    for token in tokens_of(command)[0]:
        start = command.index(token, at)
        at, text = start + len(token), unquoted(token)
        if re.fullmatch(_BY_NAME, before) or re.fullmatch(rf"(?s)(?:{_BY_NAME})(?:=.*)?", text):
            yield Word(text, start, at, is_by_name=True)
        elif token in OPERATORS or text[:1] in "-/" or (text == "test" and before in _TAKES_A_VERB):
            yield Word(text, start, at)
        elif before == "cd":
            folder = normpath(join(folder, text))
            yield Word(text, start, at)
        else:
            path, mark, test = text.partition("::")
            yield Word(text, start, at, normpath(join(folder, path.removesuffix("/..."))) + mark + test, folder=folder)
        before = text
