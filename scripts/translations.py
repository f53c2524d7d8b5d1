"""Brings each catalogue in geness/locale up to date with the source. With a language's code, it starts a new one."""

import ast
import re
import sys
from collections.abc import Iterator
from io import BytesIO
from typing import get_args, get_type_hints

from babel import Locale
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from geness.engine.workspace.language import CATALOGUES, STORED
from geness.model.checks.evidence import Verdict
from geness.model.lifecycle import STAGES, State
from geness.model.memory.evaluator import Status
from geness.model.request import Answer, Kind
from geness.model.spec.ledger import Entry

SOURCE = CATALOGUES.parent
# Values of Geness's own that a sentence or a view may quote.
_NAMES = (
    *(*get_args(Kind), *get_args(Answer), *get_args(get_type_hints(Entry)["kind"]), *State, *Verdict, *Status, *STAGES),
    *"CLEAR HOLD ERROR acting manual verifier worker reviewer user policy baseline evidence".split(),
)
_HEADER = """\
# Geness in {language}. `scripts/translations.py` keeps the entries up to date.
# Say here who wrote the translation.
#"""
Key = str | tuple[str, str]


def template() -> Catalog:
    catalog = Catalog(project="Geness")
    for key, is_stored in (*((str(name), True) for name in _NAMES), *_in_code(), *_in_pages()):
        # A lone field has nothing to translate.
        if not re.fullmatch(r"\{\w+\}", str(key)):
            catalog.add(key, auto_comments=[STORED] if is_stored else [])
    return catalog


def _in_code() -> Iterator[tuple[Key, bool]]:
    """Yields each key, and whether its English may be stored. Babel's own reader misses a call inside an f-string."""
    for file in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Call(ast.Name("phrase" | "tr" as name), [ast.Constant(str(key))]):
                    yield key, name == "phrase"
                case ast.Call(ast.Name("counted"), [_, ast.Constant(str(noun))]):
                    yield (f"{{count}} {noun}", f"{{count}} {noun}s"), True


def _in_pages() -> Iterator[tuple[Key, bool]]:
    for file in sorted(SOURCE.rglob("*.html")):
        found = extract_from_file("jinja2.ext:babel_extract", file, {"tr": (1,)}, options={"silent": "false"})
        yield from ((key, False) for _, key, _, _ in found)


def update(language: str) -> None:
    file = CATALOGUES / f"{language}.po"
    header = _HEADER.format(language=Locale.parse(language).english_name)
    catalog = Catalog(language, header_comment=header, project="Geness", fuzzy=False)
    if file.exists():
        catalog = read_po(BytesIO(file.read_bytes()))
    catalog.update(template(), update_creation_date=False)
    for message in catalog:
        message.flags &= {"fuzzy"}
    write_po(written := BytesIO(), catalog, width=0, no_location=True, ignore_obsolete=True)
    # These would hold only Babel's placeholders, and a date that changes.
    file.write_bytes(
        re.sub(rb'(?m)^"(?:Project|Report|POT?-|Last-Tr|Language-Team|Generated).*\n', b"", written.getvalue())
    )
    left = [it for it in catalog if it.id and (it.fuzzy or not all(it.string if it.pluralizable else [it.string]))]
    print(f"{file.name}: {len(left)} to translate")


if __name__ == "__main__":
    for code in sys.argv[1:] or [file.stem for file in CATALOGUES.glob("*.po")]:
        update(code)
