"""Chooses the user's language, and reads its catalogue from `geness/locale/`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from geness.model.formats.text import invalid
from geness.model.result import Refusal
from geness.model.speech import ENGLISH
from geness.model.wording import suggestion
from geness.store import home
from geness.store.guards import home_path

if TYPE_CHECKING:
    from geness.model.translation import Translation

CATALOGUES = Path(__file__).parents[2] / "locale"
# The comment on an entry whose English may be stored, and so must be recognised when it is read again.
STORED = "stored"


def users_translation(environment: Mapping[str, str]) -> "Translation | None":
    """Returns the translation into the user's language, or None for English."""
    setting = ""
    # Each command refuses bad settings itself, and that refusal must still be shown.
    with suppress(Refusal, OSError):
        setting = home.load_config(Path(home_path(environment))).language
    return translation_for(setting, environment)


def translation_for(setting: str, environment: Mapping[str, str]) -> "Translation | None":
    """Returns the translation that the setting names, else the locale's. It is None for English."""
    language = next((name for name in (setting, *_of_locale(environment)) if _is_known(name)), ENGLISH)
    return None if language == ENGLISH else read_translation(language)


def require_known(language: str, source: str) -> None:
    if language and not _is_known(language):
        known = [ENGLISH, *sorted(file.stem for file in CATALOGUES.glob("*.po"))]
        raise invalid(source, "key `language`", f"`{language}` is not known. {suggestion(language, known)}")


@cache
def read_translation(language: str) -> "Translation":
    from gettext import c2py

    import polib

    from geness.model.translation import Translation

    catalogue = polib.pofile(str(CATALOGUES / f"{language}.po"), encoding="utf-8")
    entries = {
        key: entry for entry in catalogue.translated_entries() for key in (entry.msgid, entry.msgid_plural) if key
    }
    forms = {key: [form for _, form in sorted(it.msgstr_plural.items())] or [it.msgstr] for key, it in entries.items()}
    stored = [key for key, entry in entries.items() if entry.comment == STORED]
    rule = catalogue.metadata["Plural-Forms"].partition("plural=")[2].rstrip("; ")
    return Translation(language, forms, stored, c2py(rule))


def _is_known(language: str) -> bool:
    return language == ENGLISH or (language.isidentifier() and (CATALOGUES / f"{language}.po").is_file())


def _of_locale(environment: Mapping[str, str]) -> list[str]:
    """Returns the languages that the locale asks for, in gettext's order: `ko_KR.UTF-8` gives `ko_KR` and `ko`."""
    locale = next(filter(None, map(environment.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "C")
    wanted = [] if locale in ("C", "POSIX") else [*environment.get("LANGUAGE", "").split(":"), locale]
    return [re.split(end, name)[0] for name in wanted for end in ("[.@]", "[-_.@]")]
