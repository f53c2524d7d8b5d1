"""What a command is given: files, and words on the command line."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from geness.hosts.caller import host_variables
from geness.hosts.places import credentials
from geness.model import limits
from geness.model.codes import Code
from geness.model.formats.text import Text, decode, invalid, with_newlines
from geness.model.result import refusal
from geness.model.scope import pattern_problem
from geness.model.wording import as_argument

if TYPE_CHECKING:
    from geness.engine.workspace.context import Workspace

_STDIN = "stdin"


def read_file(name: str, most: int = limits.DOCUMENT_BYTES) -> Text:
    if name == "-":
        return decode(sys.stdin.buffer.read(most + 1) if sys.stdin else b"", _STDIN, most)
    _refuse_credentials(name)
    try:
        with open(name, "rb") as file:
            return decode(file.read(most + 1), name, most)
    except OSError as error:
        raise invalid(name, "", f"it cannot be read ({error.strerror}). Give the path of a file.") from None


def as_given(text: Text) -> str:
    """Returns the FILE argument that gives this text again."""
    return as_argument("-" if text.source == _STDIN else text.source)


def _refuse_credentials(name: str) -> None:
    # This command may have been let out of a sandbox that keeps these from the agent.
    if host_variables(os.environ) and _holds_credentials(Path(os.path.realpath(name))):
        raise invalid(name, "", "it is in a folder of credentials, which Geness does not read. Give another file.")


def _holds_credentials(path: Path) -> bool:
    # /proc has the environment of every process, with its keys.
    return any(path.is_relative_to(place) for place in (*credentials(os.environ), "/proc"))


def read_optional_file(name: str | None) -> Text | None:
    return None if name is None else read_file(name)


def words(argument: str | None, name: str) -> str:
    """Returns a command-line argument as UTF-8 text, whatever the locale."""
    return with_newlines(decode(os.fsencode(argument or ""), name).content).strip()


def from_root(workspace: "Workspace", given: str, *, may_be_root: bool = True) -> str:
    """Turns a path that was given from the caller's folder into one from the project's root."""
    folder, name = os.path.split(os.path.normpath(workspace.folder / given))
    path = os.path.relpath(os.path.join(os.path.realpath(folder), name), workspace.root)
    if pattern_problem(path) or (path == "." and not may_be_root):
        raise refusal(Code.INVALID_INPUT, given, f"`{given}` is not a file or folder below the project root. Name one.")
    return path
