"""Which tests are the task's own: those that it added or changed."""

from collections.abc import Iterator, Mapping, Sequence

from geness.model.languages.language import Unit, UnparsedError
from geness.model.languages.registry import language_of
from geness.model.runners.results import Choice
from geness.model.testguard.outline import Outline
from geness.model.testguard.roles import Role, is_collected, role_of


def own_tests(versions: Mapping[str, tuple[bytes | None, bytes | None]]) -> Choice:
    """`versions` has each changed test file as it was and as it is. With no test among them, the choice is empty."""
    found = {path: _own_in(path, old, new) for path, (old, new) in versions.items() if new is not None}
    return {path: names for path, names in found.items() if names is not None}


def _own_in(path: str, old: bytes | None, new: bytes) -> tuple[str, ...] | None:
    language, role = language_of(path), role_of(path)
    if language is None or role not in (Role.TESTS, Role.INLINE):
        return None
    whole = () if is_collected(path) else None
    try:
        before, after = (Outline(language, source or b"", inline=role is Role.INLINE) for source in (old, new))
    except UnparsedError:
        return whole
    known = {(case.name, before.bytes_of(case.unit)) for case in before.cases}
    changed = [case for case in after.cases if (case.name, after.bytes_of(case.unit)) not in known]
    # A changed helper or table may be what makes an old test ask for more.
    if not changed or not set(_helpers(before, before.top.members)) <= set(_helpers(after, after.top.members)):
        changed = after.cases
    names = tuple(sorted({case.unit.name for case in changed}))
    if not names:
        return whole
    return names if all(name.isidentifier() for name in names) else ()


def _helpers(outline: Outline, units: Sequence[Unit]) -> Iterator[bytes]:
    for unit in units:
        if unit.kind == "group":
            yield from _helpers(outline, unit.members)
        elif unit.kind != "test" and not unit.value:
            yield outline.bytes_of(unit)
