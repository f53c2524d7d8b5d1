"""The paths that a host's rules and a contract's grants name, as they are on the disk now."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from geness.hosts.confinement.guarded import resolved
from geness.model.confinement import rules
from geness.model.confinement.limits import Places, folders_above, is_within
from geness.model.confinement.rules import Rule, has_wildcard, values_of

_Parts = tuple[str, ...]
_NEVER_SEARCHED = ("/proc", "/sys", "/dev")


def with_rules(places: Places, in_force: Collection[Rule], needed: Sequence[str], project: str) -> Places:
    """Returns the places with the paths that the host's rules and the contract's grants open or deny.

    `needed` is `needs.write`. Where the check runs in a copy of `project`, the rules about that apply in the copy too.
    """
    searched = (places.users_home, project, *places.temporary)

    def matching(kind: str) -> list[str]:
        found = list(expanded(values_of(in_force, kind), searched))
        return [*found, *(places.root + path.removeprefix(project) for path in found if is_within(path, [project]))]

    writable = list(filter(os.path.exists, values_of(in_force, rules.WRITE)))
    granted = [os.path.normpath(Path(project, re.sub("^~(?=/|$)", lambda _: places.users_home, it))) for it in needed]
    within_reach = (project, *places.temporary, *resolved((*writable, *granted)))

    def opened(paths: Iterable[str]) -> list[str]:
        return resolved(path for path in paths if not _has_link_in(path, within_reach))

    return places._replace(
        writable=opened(writable),
        granted=opened(granted),
        readable=opened(filter(os.path.exists, matching(rules.READ))),
        read_only=resolved(matching(rules.DENY_WRITE)),
        unreadable=resolved(matching(rules.DENY_READ)),
    )


def expanded(patterns: Iterable[str], searched: Sequence[str]) -> Iterator[str]:
    """Yields the paths that match. `**` at the very top is sought only in `searched`, and never through a link."""
    states: dict[str, set[_Parts]] = {}
    for pattern in patterns:
        parts = tuple(filter(None, os.path.normpath(re.sub(r"(?:/\*\*)+/*$", "/", pattern)).split("/")))
        if parts:
            for folder in searched if parts[0] == "**" else ["/"]:
                states.setdefault(folder, set()).add(parts)
        else:
            # A check needs the top folder itself, and /bin is often only a link.
            tops = (f"/{name}" for name in os.listdir("/"))
            yield from (path for path in tops if path not in _NEVER_SEARCHED and not os.path.islink(path))
    for folder, rest in states.items():
        yield from _matches_below(folder.rstrip("/"), rest)


def _matches_below(top: str, patterns: set[_Parts]) -> Iterator[str]:
    waiting = [(top, patterns)]
    while waiting:
        folder, rests = waiting.pop()
        if () in rests:
            yield folder
            continue
        deep = {rest for rest in rests if rest[0] == "**"}
        entries = _entries(folder) if any(has_wildcard(rest[0]) for rest in rests) else {}
        below = {name: set(deep) for name, is_folder in entries.items() if deep and is_folder and name != ".git"}
        for rest in rests:
            first, *others = dropwhile("**".__eq__, rest)
            for name in fnmatch.filter(entries, first) if has_wildcard(rest[0]) else [first]:
                below.setdefault(name, set()).add(tuple(others))
        waiting += ((f"{folder}/{name}", rests) for name, rests in below.items())


def _entries(folder: str) -> dict[str, bool]:
    """Returns each name in the folder, with whether it is a folder itself."""
    with suppress(OSError):
        if folder not in _NEVER_SEARCHED:
            return {entry.name: entry.is_dir(follow_symlinks=False) for entry in os.scandir(folder or "/")}
    return {}


def _has_link_in(path: str, folders: Sequence[str], depth: int = 40) -> bool:
    """Whether the way to the path has a link in one of the folders, where the agent could have aimed it anywhere."""
    for link in filter(os.path.islink, (path, *folders_above(path))):
        place = os.path.realpath(os.path.dirname(link))
        target = os.path.join(place, os.readlink(link))
        if not depth or is_within(place, folders) or _has_link_in(target, folders, depth - 1):
            return True
    return False
