"""Pointing the tools of a confined check at Geness's caches for the project."""

import fnmatch
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template

from geness.hosts.confinement.inside import script
from geness.model.confinement import caches
from geness.model.confinement.caches import Cache, Layout
from geness.model.confinement.limits import Places, is_within

_IS_MAC = sys.platform == "darwin"
_PATIENCE_SECONDS = 300


class ToolCaches:
    """The environment that points a check's tools at Geness's caches, and the links to the user's downloads."""

    def __init__(
        self, folder: str, places: Places, project: str, command: str, environment: Mapping[str, str], *, online: bool
    ) -> None:
        self._folder, self._places, self._project, self._online = folder, places, project, online
        self._files, self._words = list(_files_near_the_top(project)), _words_in(command)
        # These tell which tools the check may use.
        self._names = self._words | set(map(os.path.basename, self._files))
        home = places.users_home
        users = environment.get("XDG_CACHE_HOME") or f"{home}/.cache"
        self._known = {
            name: value for name, value in (_go_settings(home, environment) | dict(environment)).items() if value
        }
        self._known |= {"CACHES": f"{home}/Library/Caches" if _IS_MAC else users}
        self._known |= {"DATA": f"{home}/Library" if _IS_MAC else f"{home}/.local/share"}
        if "GOPATH" in self._known:
            self._known["GOPATH"] = self._known["GOPATH"].partition(":")[0]
        self.environment = dict(environment)
        # The user's own is hidden, and pnpm would warn of that on every start.
        if "npm_config_userconfig" not in map(str.lower, environment):
            self.environment["npm_config_userconfig"] = os.devnull
        # The user's folder, Geness's, and how one mirrors the other.
        self._mirrors: list[tuple[str, str, Layout]] = []
        self._taken: set[str] = set()
        for cache in caches.CACHES:
            self._take_over(cache)
        self._take_over_others(os.path.realpath(users))

    def fill(self, wrapper: Sequence[str]) -> None:
        """Links the user's downloads into Geness's caches, from inside the confinement.

        A failure is no error: the cache is then only cold.
        """
        jobs = [(users, own, layout._asdict()) for users, own, layout in self._mirrors]
        manifests = (file for name in caches.PYTHON_MANIFESTS for file in fnmatch.filter(self._files, f"*/{name}"))
        packages = self._words.union(caches.BUILD_PACKAGES, *(_words_in(_text_of(file)) for file in manifests))
        with suppress(subprocess.TimeoutExpired):
            if jobs:
                subprocess.run(
                    [*wrapper, *script("mirror")],
                    cwd=self._places.root,
                    env=self.environment,
                    input=json.dumps({"mirrors": jobs, "packages": list(packages)}).encode(),
                    capture_output=True,
                    timeout=_PATIENCE_SECONDS,
                )

    def with_users_paths(self, output: str) -> str:
        """Returns the output with the paths of Geness's caches replaced by those of the user's.

        A write through a link fails at Geness's path, but it is the user's that `needs.write` must name.
        """
        for users, own, _ in self._mirrors:
            output = output.replace(f"{own}/", f"{users}/")
        return output

    def _take_over(self, cache: Cache) -> None:
        users, own = self._users_folder(cache), f"{self._folder}/{cache.folder}"
        is_used = not self._names.isdisjoint(cache.marks)
        self._taken.add(users)
        if not self._online:
            self.environment = {**cache.offline, **self.environment}
        if (cache.works_read_only and not is_used) or self._is_best_left(cache, users, own):
            return
        if cache.fills_modules and os.path.isdir(f"{self._project}/node_modules"):
            is_used = is_used and not self._words.isdisjoint(caches.NODE_INSTALLS)
        linked = _store_of_modules(self._project) if cache is caches.PNPM_STORE else ""
        if linked and is_used and self._places.root != self._project:
            # A scratch copy's node_modules is its own, so pnpm may make that anew without asking.
            self.environment |= caches.PNPM_MAY_REINSTALL
            users, linked = users if is_within(linked, [own]) else linked, ""
        if linked and not is_within(linked, [own]):
            # With any other store, pnpm wants to remove node_modules.
            own = linked
        elif self._is_open(users):
            # It is named all the same, so that a new XDG_CACHE_HOME does not move it.
            own = users
        elif cache.layout and is_used and (os.path.isdir(users) or os.path.isdir(own)):
            self._mirrors.append((users, own, cache.layout))
        for name, value in cache.variables.items():
            self.environment[name] = value.format(own, users=users, given=self.environment.get(name, "")).strip()

    def _take_over_others(self, users: str) -> None:
        if self._is_open(users):
            return
        own = self.environment["XDG_CACHE_HOME"] = f"{self._folder}/xdg"
        with suppress(OSError):
            for entry in os.scandir(users):
                path = os.path.realpath(entry.path)
                is_left_out = entry.name in caches.STARTS_EMPTY or path in self._taken
                if entry.is_dir() and not is_left_out and not is_within(self._folder, [path]):
                    self._mirrors.append((path, f"{own}/{entry.name}", caches.OTHER))

    def _is_open(self, users: str) -> bool:
        is_in_project = is_within(users, [self._project]) and not is_within(self._places.users_home, [self._project])
        return is_in_project or (is_within(users, self._places.granted) and self._places.can_be_granted(users))

    def _is_best_left(self, cache: Cache, users: str, own: str) -> bool:
        """Whether the tool does better with the user's folder, read-only."""
        if cache is caches.CARGO:
            # With its sources at another path, cargo builds every dependency again, now and on the user's next run.
            return not self._online and not any(_crates_to_unpack(self._project, users, own))
        if cache is caches.YARN:
            # Later versions record where their cache is in the project's own files.
            return ".yarnrc.yml" in self._names
        # Maven's script splits its options at every space.
        return cache is caches.MAVEN and bool(re.search(r"\s", own))

    def _users_folder(self, cache: Cache) -> str:
        found = []
        for place in cache.places:
            with suppress(KeyError):
                path = re.sub("^~", lambda _: self._places.users_home, Template(place).substitute(self._known))
                found.append(os.path.realpath(os.path.join(self._project, path)))
                if not place.startswith("$CACHES") or os.path.isdir(found[-1]):
                    break
        return found[-1]


def _files_near_the_top(project: str) -> Iterator[str]:
    for above, folders, files in os.walk(project):
        yield from (f"{above}/{name}" for name in files)
        is_deep = len(Path(above).relative_to(project).parts) == 2
        folders[:] = (name for name in folders if not (is_deep or name.startswith(".") or name == "node_modules"))


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"[\w.-]+", text))


def _go_settings(home: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Returns what `go env -w` has stored."""
    folder = (
        f"{home}/Library/Application Support" if _IS_MAC else environment.get("XDG_CONFIG_HOME") or f"{home}/.config"
    )
    return dict(re.findall(r"(?m)^(GO\w+)=(.*)$", _text_of(environment.get("GOENV") or f"{folder}/go/env")))


def _crates_to_unpack(project: str, users: str, own: str) -> Iterator[str]:
    """Yields the project's crates that are downloaded, but that cargo could not use without writing."""
    unpacked = {path.name for path in Path(users).glob("registry/src/*/*")}
    packed = {path.stem for home in (users, own) for path in Path(home).glob("registry/cache/*/*.crate")} - unpacked
    locked = re.findall(r'(?m)^name = "(.*)"\nversion = "(.*)"', _text_of(f"{project}/Cargo.lock"))
    yield from packed.intersection(map("-".join, locked)) if locked else packed


def _store_of_modules(project: str) -> str:
    """Returns the store from which pnpm installed the project's node_modules, if it did."""
    found = re.search(
        r"""(?m)^\s*"?storeDir"?: ["']?(/.*)/v\d+["']?,?$""", _text_of(f"{project}/node_modules/.modules.yaml")
    )
    return found[1] if found and found[1].isprintable() else ""


def _text_of(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path):
            return Path(path).read_text(errors="replace")
    return ""
