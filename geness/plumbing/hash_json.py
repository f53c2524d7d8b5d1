from typing import Any

import click
import rfc8785
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_file
from geness.model.formats.syntax import load_json
from geness.model.formats.text import Text, invalid
from geness.model.result import Result
from geness.model.spec import digest

canonical_option = click.option("--canonical", is_flag=True, help="Also give the RFC 8785 text that was hashed.")


@frozen
class Hashed:
    digest: str
    profile: str | None
    canonical: str | None


def hashed(value: Any, profile: str | None, *, canonical: bool) -> Result[Hashed]:
    content = digest.canonical(value)
    return Result(Hashed(digest.digest_of_bytes(content), profile, content.decode() if canonical else None))


def hash_json(text: Text, *, canonical: bool = False) -> Result[Hashed]:
    try:
        return hashed(load_json(text.content, text.source), None, canonical=canonical)
    except (rfc8785.IntegerDomainError, rfc8785.FloatDomainError) as error:
        problem = f"RFC 8785 cannot keep this number exactly ({error}). Write it as a string."
        raise invalid(text.source, "", problem) from None
    except (rfc8785.CanonicalizationError, UnicodeError):
        raise invalid(text.source, "", "a string has half of a surrogate pair. Remove that escape.") from None


@command("hash-json")
@click.argument("file")
@canonical_option
def cli(_: Workspace, file: str, canonical: bool) -> Result[Hashed]:
    """Give the RFC 8785 digest of any JSON."""
    return hash_json(read_file(file), canonical=canonical)
