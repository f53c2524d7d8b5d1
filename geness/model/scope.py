"""Scope patterns. Standard library only, because the write rule uses them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from geness.model.wording import phrase

GENESS_FOLDER = ".geness"
PROJECT_FILE = ".geness/project.json"
ATTRIBUTES_FILE = ".geness/.gitattributes"
TASKS_FOLDER = ".geness/tasks"
TASK_DOCUMENTS = ("interview.md", "spec.md", "plan.md", "run.md", "verification.md")


def segments(pattern: str) -> list[str]:
    return [segment for segment in _composed(pattern).split("/") if segment not in ("", ".")]


def pattern_problem(pattern: str) -> str | None:
    if not pattern.strip():
        return phrase("is empty")
    if pattern.startswith(("/", "~/")) or ".." in pattern.split("/"):
        return phrase("is not a path below the project root")
    return None


def misspelling(pattern: str) -> str | None:
    """Returns what in a pattern would be taken literally, and so match nothing without anyone noticing, or None."""
    if "\\" in pattern:
        return phrase("has a backslash, which neither separates folders nor escapes")
    return phrase("starts or ends with a space") if pattern != pattern.strip() else None


def matches(patterns: Iterable[str], path: str) -> bool:
    """Whether a pattern names the path, or a folder above it."""
    names = _composed(path).split("/")
    return any(_reaches(_parts(pattern), names) for pattern in patterns if pattern.strip())


def is_under(folders: Iterable[str], path: str) -> bool:
    """Whether the path is one of the folders, or below one. Unlike in `matches`, they are taken literally."""
    return any(f"{_composed(path)}/".startswith(f"{_composed(folder)}/") for folder in folders)


def is_reserved(path: str) -> bool:
    """Whether the path is in Geness's or git's own folder, which are outside every scope."""
    names = path.casefold().split("/")
    return names[0] == GENESS_FOLDER or ".git" in names


def in_scope(allowed: Iterable[str], forbidden: Iterable[str], path: str) -> bool:
    return not is_reserved(path) and matches(allowed, path) and not matches(forbidden, path)


def outside_because(allowed: Iterable[str], forbidden: Iterable[str], path: str) -> str:
    if is_reserved(path):
        return phrase("`{path}` is outside every scope", path=path)
    if matches(forbidden, path):
        return phrase("`{path}` is in `forbidden_scope`", path=path)
    if not allowed:
        return phrase("`{path}` is outside the scope (none yet)", path=path)
    return phrase("`{path}` is outside the scope ({names})", path=path, names=", ".join(f"`{one}`" for one in allowed))


def _composed(text: str) -> str:
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


@lru_cache(maxsize=4096)
def _parts(pattern: str) -> tuple[str, ...]:
    return tuple(segments(pattern))


def _reaches(parts: tuple[str, ...], names: list[str]) -> bool:
    if not any("**" in part for part in parts):
        return len(parts) <= len(names) and all(map(_name_matches, parts, names))
    return _crossing(parts, "/".join(names) + "/")


def _name_matches(part: str, name: str) -> bool:
    return _crossing((part,), name + "/") if "*" in part or "?" in part else part == name


def _crossing(parts: tuple[str, ...], path: str) -> bool:
    # Tracks every position that the pattern can have reached, so that no pattern can backtrack for ever.
    reached = {0}
    for token in re.findall(r"(?:^|(?<=/))\*\*+/|\*\*+|[*?]|[^*?]+", "".join(f"{part}/" for part in parts)):
        if not reached:
            return False
        if token == "?":
            reached = {at + 1 for at in reached if at < len(path) and path[at] != "/"}
        elif token == "*":
            reached = {end for at in reached for end in range(at, path.find("/", at) + 1)}
        elif token.startswith("**") and token.endswith("/"):
            reached |= {at + 1 for at in range(min(reached), len(path)) if path[at] == "/"}
        elif token.startswith("**"):
            reached = set(range(min(reached), len(path)))
        else:
            reached = {at + len(token) for at in reached if path.startswith(token, at)}
    return bool(reached)
