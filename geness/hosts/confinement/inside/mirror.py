"""Fills Geness's caches with links to the user's downloads. Its input is JSON.

It runs confined, since an earlier check may have left a link to anywhere in those caches, and since it must not copy
what the host denies.
"""

import fnmatch
import glob
import json
import os
import re
import shutil
import sys
from contextlib import suppress
from itertools import islice

_STAMP = ".geness-mirrored"


class Mirror:
    def __init__(self, users: str, own: str, layout: dict[str, list[str]], most: int) -> None:
        self._users, self._own, self._signs, self._most = users, own, layout["signs"], most
        self._is_whole, self._is_copied, self._is_skipped = (
            re.compile("|".join(map(fnmatch.translate, layout[key])) or "(?!)").match
            for key in ("whole", "copied", "skipped")
        )

    def renew(self) -> None:
        os.makedirs(self._own, exist_ok=True)
        signs = (path for sign in self._signs for path in glob.glob(f"{glob.escape(self._users)}/{sign}"))
        stamp = f"{self._users} {max((os.lstat(path).st_ctime_ns for path in signs), default=0)}"
        with suppress(OSError, ValueError), open(f"{self._own}/{_STAMP}") as last:
            if last.read() == stamp:
                return
        names = (name for _, folders, files in os.walk(self._users) for name in (*folders, *files))
        self._fill("", is_shallow=bool(self._most) and any(islice(names, self._most, None)))
        if self._signs:
            with open(f"{self._own}/{_STAMP}", "w") as file:
                file.write(stamp)

    def _fill(self, folder: str, *, is_shallow: bool = False) -> None:
        users, own = _entries(f"{self._users}/{folder}"), _entries(f"{self._own}/{folder}")
        # The user may have cleaned their cache since.
        for name in own.keys() - users.keys():
            if own[name].is_symlink() and not os.path.exists(own[name].path):
                os.unlink(own[name].path)
            elif own[name].is_dir(follow_symlinks=False) and not self._is_whole(folder + name):
                self._fill(f"{folder}{name}/")
        for name, entry in users.items():
            if not self._is_skipped(folder + name):
                # What cannot be read or made is simply not in the cache.
                with suppress(OSError):
                    self._add(folder + name, entry, own.get(name), is_shallow=is_shallow)

    def _add(self, path: str, entry: os.DirEntry[str], present: os.DirEntry[str] | None, *, is_shallow: bool) -> None:
        target = f"{self._own}/{path}"
        if present and present.is_symlink():
            return
        if entry.is_dir(follow_symlinks=False):
            if not (is_shallow or self._is_whole(path) or os.path.exists(f"{entry.path}/pyvenv.cfg")):
                if not present:
                    os.mkdir(target)
                self._fill(f"{path}/")
                return
        elif present and present.is_file() and present.stat().st_mtime < entry.stat().st_mtime:
            os.unlink(target)
            present = None
        if present:
            return
        if self._is_copied(path) and entry.is_file():
            shutil.copyfile(entry.path, target)
        else:
            os.symlink(entry.path, target)


def mirror_wheels(users: str, own: str, wanted: list[str]) -> None:
    """Mirrors the wanted wheels and their dependencies from the user's uv cache, as real folders of links.

    uv takes an unpacked wheel only from real folders, which cost too much to make for all that the user has.
    """
    for made, metadata in _wheels(own):
        if not os.path.exists(metadata):
            shutil.rmtree(made, ignore_errors=True)
    by_name: dict[str, list[tuple[str, str]]] = {}
    for folder, metadata in _wheels(users):
        name = os.path.basename(os.path.dirname(metadata)).partition("-")[0]
        by_name.setdefault(_normalised(name), []).append((folder, metadata))
    while wanted:
        for folder, metadata in by_name.pop(_normalised(wanted.pop()), ()):
            with suppress(OSError), open(metadata, errors="replace") as file:
                wanted += re.findall(r"(?m)^Requires-Dist: ([\w.-]+)(?!.*extra ==)", file.read())
                if not os.path.exists(target := own + folder.removeprefix(users)):
                    # So that no run finds half of one.
                    shutil.copytree(folder, staged := f"{own}/.wheel-{os.urandom(8).hex()}", copy_function=os.symlink)
                    os.renames(staged, target)


def _wheels(cache: str) -> list[tuple[str, str]]:
    found = glob.glob(f"{glob.escape(cache)}/archive-v*/*/*.dist-info")
    return [(os.path.dirname(about), f"{about}/METADATA") for about in found]


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        return {entry.name: entry for entry in os.scandir(folder)}
    except OSError:
        return {}


if __name__ == "__main__":
    given = json.load(sys.stdin)
    for users, own, layout in given["mirrors"]:
        with suppress(OSError, RecursionError):
            if layout["has_wheels"]:
                mirror_wheels(users, own, given["packages"])
            Mirror(users, own, layout, layout["most"]).renew()
