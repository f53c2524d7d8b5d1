"""What a task renamed, moved or gave new parameters in the source, which its tests have to follow."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from posixpath import basename
from typing import NamedTuple

from geness.model.languages.language import LARGEST_PARSED
from geness.model.languages.registry import language_of
from geness.model.testguard.roles import Role, role_of
from geness.model.testguard.signatures import Gained, gained_parameters

_DEFINITION = (
    r"(?m)^[ \t]*(?:[\w()]+ +)*?(?:def|class|function|func|fn|struct|enum|trait|type) +(?:\([^)]*\) *)?(\w+).*"
)
# An attribute, a constant at the top of a file, or one of Go's exported fields and constants.
_VALUE = (
    r"(?m)^(?:[ \t]+(?:self|this)\.(?=\w+ *=[^=])|(?:(?:export|pub|const|static|var|let) +)+"
    r"|(?=\w+ *[:=])|\t(?=[A-Z]\w*(?: |$)))(\w+)(.*)"
)
_COMMENT = r"(?m)^[ \t]*(?://|# ).*"
_MOST_DEFINITIONS = 2000


class Renames(NamedTuple):
    renamed: Mapping[str, str] = {}
    # Those that one changed file lost and another gained, with the path of that file.
    moved: Mapping[str, str] = {}
    grown: Mapping[str, Gained] = {}


def renames_in(edits: Mapping[str, tuple[bytes | None, bytes | None]]) -> Renames:
    """Returns the names that the edits renamed or moved in the source.

    A definition was renamed if a new one stands in its place, with the same head and first lines.
    """
    sources = [path for path in edits if role_of(path) in (None, Role.INLINE) and language_of(path)]
    sources = [path for path in sources if all(len(side or b"") <= LARGEST_PARSED for side in edits[path])]
    before, after = ({path: _definitions(edits[path][side]) for path in sources} for side in (0, 1))
    had, has = ({name for found in side.values() for name in found} for side in (before, after))
    renamed: dict[str, str] = {}
    moved: dict[str, str] = {}
    for path in sources:
        lost = [name for name in before[path] if name not in after[path]]
        fresh = [name for name in after[path] if name not in had]
        for name in lost[: _MOST_DEFINITIONS // (len(fresh) + 1)]:
            if name in has:
                homes = (other for other in sources if name in after[other] and name not in before[other])
                moved.update((name, home) for home in homes)
                continue
            alike = {new: SequenceMatcher(None, before[path][name], after[path][new]).ratio() for new in fresh}
            if alike and alike[best := max(alike, key=alike.__getitem__)] >= 0.75:
                renamed[name] = best
    values = _renamed_values([edits[path] for path in sources])
    changed = {path: edits[path] for path in sources}
    has_old_tests = any(role_of(path) in (Role.TESTS, Role.INLINE) and edits[path][0] for path in edits)
    return Renames(
        values | renamed, _moved_modules(changed) | moved, gained_parameters(changed) if has_old_tests else {}
    )


def _moved_modules(edits: Mapping[str, tuple[bytes | None, bytes | None]]) -> dict[str, str]:
    """Returns the new path of each file that went to another folder, by its name less the suffix."""
    came = {path: set(new.splitlines()) for path, (old, new) in edits.items() if old is None and new}
    gone = {path: set(old.splitlines()) for path, (old, new) in edits.items() if old and new is None}
    return {
        basename(old).partition(".")[0]: new
        for old, lines in gone.items()
        for new in came
        if basename(old) == basename(new) and 2 * len(lines & came[new]) >= len(lines)
    }


def _renamed_values(edits: Sequence[tuple[bytes | None, bytes | None]]) -> dict[str, str]:
    """Returns the constants and fields that are gone from the source, each with a new one that is declared alike."""
    texts = [[re.sub(_COMMENT, "", (side or b"").decode(errors="replace")) for side in edit] for edit in edits]
    had, has = ({word for pair in texts for word in re.findall(r"\w+", pair[side])} for side in (0, 1))
    renamed: dict[str, str] = {}
    for old, new in texts:
        lost, fresh = (_declared_only_in(content, others) for content, others in ((old, has), (new, had)))
        for value, names in lost.items():
            if len(names) == len(fresh.get(value, ())):
                renamed.update(zip(names, fresh[value], strict=True))
    return renamed


def _declared_only_in(content: str, others: Collection[str]) -> dict[str, list[str]]:
    """Returns the names that are none of the others, in order, by the rest of their declaration."""
    found: dict[str, list[str]] = {}
    for name, rest in re.findall(_VALUE, content):
        if name not in others:
            found.setdefault(" ".join(rest.split()), []).append(name)
    return found


def _definitions(source: bytes | None) -> dict[str, list[str]]:
    """Returns the first words of each definition in a file, by its name and without that."""
    content = (source or b"").decode(errors="replace")
    found = list(re.finditer(_DEFINITION, content))
    ends = [*(one.start() for one in found[1:]), len(content)]
    return {one[1]: re.findall(r"\w+", content[one.end(1) : end])[:60] for one, end in zip(found, ends, strict=False)}
