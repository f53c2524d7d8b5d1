"""Whether a lesson's paths and a task's concern the same files. Either may be patterns."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from geness.model import scope
from geness.model.spec.contract import Execution


def touch(ours: Iterable[str], theirs: Sequence[str]) -> bool:
    return any(_overlap(one, other) for one in ours for other in theirs)


def touch_scope(paths: Iterable[str], execution: Execution) -> bool:
    return touch(
        (path for path in paths if not scope.matches(execution.forbidden_scope, path)), execution.allowed_scope
    )


def closeness(ours: Iterable[str], theirs: Sequence[str]) -> int:
    """Returns how exactly two lists of patterns name the same place: 0 if they are apart, more for a deeper match."""
    shared = (min(len(stem(one)), len(stem(other))) for one in ours for other in theirs if _overlap(one, other))
    return max(shared, default=-1) + 1


def stem(pattern: str) -> list[str]:
    """Returns the segments of a pattern before the first one with a wildcard."""
    return list(takewhile(lambda name: not _is_wild(name), scope.segments(pattern)))


def folder_of(pattern: str) -> str:
    return "/".join(takewhile(lambda name: not _looks_like_a_file(name), stem(pattern)))


def named_in(text: str) -> list[str]:
    words = (word.strip("./") for word in re.findall(r"[A-Za-z0-9_./@\[\]-]+", text))
    return [word for word in dict.fromkeys(words) if "/" in word or _looks_like_a_file(word)]


def _overlap(one: str, other: str) -> bool:
    ours, theirs = scope.segments(one), scope.segments(other)
    for left, right in zip(ours, theirs, strict=False):
        if "**" in left or "**" in right:
            pattern, path = (one, theirs) if "**" in left else (other, ours)
            # Anything may lie below a folder.
            is_file = not any(map(_is_wild, path)) and _looks_like_a_file(path[-1])
            return not is_file or scope.matches([pattern], "/".join(path))
        if left != right and not _names_overlap(left, right):
            return False
    return True


def _names_overlap(left: str, right: str) -> bool:
    if _is_wild(left) and _is_wild(right):
        ours, theirs = re.split(r"[*?]", left), re.split(r"[*?]", right)
        heads, tails = sorted((ours[0], theirs[0]), key=len), sorted((ours[-1], theirs[-1]), key=len)
        return heads[1].startswith(heads[0]) and tails[1].endswith(tails[0])
    return scope.matches([left], right) if _is_wild(left) else _is_wild(right) and scope.matches([right], left)


def _is_wild(name: str) -> bool:
    return "*" in name or "?" in name


def _looks_like_a_file(name: str) -> bool:
    return bool(re.search(r"\w\.[A-Za-z]\w{0,7}$", name))
