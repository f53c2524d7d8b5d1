"""The limits of one confined run, from Geness's own rules, the host's and the contract's. Paths are resolved."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class Access(StrEnum):
    NONE = auto()
    READ = auto()
    WRITE = auto()


class Limits(NamedTuple):
    root: str
    # From the outermost path inwards. The nearest one above a path decides.
    access: Mapping[str, Access]
    ports: Sequence[int] = ()
    network: bool = False

    def access_at(self, path: str) -> Access:
        return _access_at(self.access, path)

    def access_around(self, path: str) -> Access:
        return _access_at(self.access, parent_of(path))

    @property
    def pinned(self) -> list[str]:
        """The writable folders above a guarded path. Renaming one would move that path out of its rule."""
        guarded = (path for path, access in self.access.items() if access is not Access.WRITE)
        above = {folder for path in guarded for folder in folders_above(path)}
        return sorted(folder for folder in above if self.access_at(folder) is Access.WRITE)


class Places(NamedTuple):
    root: str
    users_home: str
    temporary: Sequence[str]
    # No setting and no grant lets a check write the first, or read the second.
    protected: Sequence[str] = ()
    secret: Sequence[str] = ()
    # What a check cannot start without: Geness's program, and the project of which it runs a scratch copy.
    essential: Sequence[str] = ()
    # Geness's tool caches for the project.
    caches: Sequence[str] = ()
    # From the host's settings.
    writable: Sequence[str] = ()
    readable: Sequence[str] = ()
    read_only: Sequence[str] = ()
    unreadable: Sequence[str] = ()
    # From `needs.write`.
    granted: Sequence[str] = ()

    def can_be_granted(self, path: str) -> bool:
        # A denial of the whole home is a fence with gates in it, not a secret.
        denied = (folder for folder in self.unreadable if not is_within(self.users_home, [folder]) or folder == path)
        return not is_within(path, (*self.protected, *self.secret, *self.read_only, *denied))


def access_in(places: Places) -> dict[str, Access]:
    shut = (*places.protected, *places.secret, *places.read_only)
    opened = [path for path in places.writable if not is_within(path, shut)]
    opened += filter(places.can_be_granted, places.granted)
    access = {"/": Access.READ}
    # It may lie in a temporary folder.
    if not is_within(places.users_home, (*opened, *places.unreadable)):
        access[places.users_home] = Access.READ
    access |= dict.fromkeys((*places.temporary, places.root, *opened), Access.WRITE)
    access |= dict.fromkeys(places.unreadable, Access.NONE)
    for path in sorted((*places.readable, *places.essential)):
        if _access_at(access, path) is Access.NONE and path not in access and not is_within(path, places.secret):
            access[path] = Access.READ
    for path in sorted((*places.protected, *places.read_only)):
        if _access_at(access, path) is Access.WRITE:
            access[path] = Access.READ
    access |= dict.fromkeys(places.caches, Access.WRITE) | dict.fromkeys(places.secret, Access.NONE)
    return {
        path: access[path]
        for path in sorted(access)
        if path == "/" or access[path] is not _access_at(access, parent_of(path))
    }


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder.rstrip('/')}/") for folder in folders)


def parent_of(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def folders_above(path: str) -> list[str]:
    """Returns the folders above a path, from the nearest outwards."""
    return [] if path == "/" else [parent_of(path), *folders_above(parent_of(path))]


def _access_at(access: Mapping[str, Access], path: str) -> Access:
    while path not in access:
        path = parent_of(path)
    return access[path]
