"""Which tests are the task's own: those that it added or changed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from geness.model.languages.language import Unit, UnparsedError
from geness.model.languages.registry import can_share_code, language_of
from geness.model.runners.results import Choice, Results
from geness.model.testguard.outline import Case, Outline
from geness.model.testguard.roles import Role, is_collected, role_of

Versions = Mapping[str, tuple[bytes | None, bytes | None]]


def own_tests(versions: Versions) -> Choice:
    """Returns the tests that the task added or changed, by file. The choice is empty if there are none.

    `versions` has each changed test file as it was and as it is.
    """
    found = {path: _own_in(path, old, new) for path, (old, new) in versions.items() if new is not None}
    return {path: names for path, names in found.items() if names is not None}


def words_in_own_tests(versions: Versions, command: str, results: Results) -> set[str]:
    """Returns the words of a check's command, and of what the task added to the tests that it ran, but for imports."""
    ran = "\n".join(test.name for test in results.tests)
    files = {test.file for test in results.tests}
    is_placed = bool(files) and "" not in files
    texts = [re.sub(r"\S*/\S*|\S+\.(?:py|[cm]?[jt]sx?|go|rs)\b", "", command)]
    for path, (old, new) in versions.items():
        if new and not (is_placed and is_collected(path) and path not in files):
            texts += (added.decode(errors="replace") for added in _added_to(path, old or b"", new, ran))
    return set(re.findall(r"[\w$]+", "\n".join(texts)))


def _added_to(path: str, old: bytes, new: bytes, ran: str) -> set[bytes]:
    language, is_inline = language_of(path), role_of(path) is Role.INLINE
    with suppress(UnparsedError):
        if language:
            before, after = (Outline(language, source, inline=is_inline) for source in (old, new))
            changed = _changed_cases(before, after)
            cases = [case for case in changed if case.unit.name.strip("'\"`") in ran] or changed
            helpers = set(_helpers(after, after.top.members)) - set(_helpers(before, before.top.members))
            return helpers | {after.bytes_of(case.unit) for case in cases}
    return set(new.splitlines()) - set(old.splitlines())


def _changed_cases(before: Outline, after: Outline) -> list[Case]:
    known = {(case.name, before.bytes_of(case.unit)) for case in before.cases}
    return [case for case in after.cases if (case.name, after.bytes_of(case.unit)) not in known]


def _own_in(path: str, old: bytes | None, new: bytes) -> tuple[str, ...] | None:
    language, role = language_of(path), role_of(path)
    if language is None or role not in (Role.TESTS, Role.INLINE):
        return None
    whole = () if is_collected(path) else None
    try:
        before, after = (Outline(language, source or b"", inline=role is Role.INLINE) for source in (old, new))
    except UnparsedError:
        return whole
    changed = _changed_cases(before, after)
    # A changed helper or table may be what makes an old test ask for more.
    if not changed or not set(_helpers(before, before.top.members)) <= set(_helpers(after, after.top.members)):
        changed = after.cases
    names = tuple(sorted({case.unit.name for case in changed}))
    if not names:
        return whole
    if can_share_code(path, ".js"):
        return names if all(_has_plain_title(after, case) for case in changed) else ()
    return names if all(name.isidentifier() for name in names) else ()


def _has_plain_title(outline: Outline, case: Case) -> bool:
    title = case.unit.name
    is_literal = re.match(rf"\w+\(\s*(['\"`]){re.escape(title)}\1", outline.bytes_of(case.unit).decode())
    return bool(is_literal and title) and not re.search(r"\\|\$\{|\n", title)


def _helpers(outline: Outline, units: Sequence[Unit]) -> Iterator[bytes]:
    for unit in units:
        if unit.kind == "group":
            yield from _helpers(outline, unit.members)
        elif unit.kind != "test" and not unit.value:
            yield outline.bytes_of(unit)
