"""The backend for Linux. A check gets mounts, processes and a loopback of its own."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from geness.hosts.confinement import stand_ins
from geness.hosts.confinement.inside import script
from geness.hosts.confinement.listeners import listeners
from geness.model.confinement.limits import Access, Limits, folders_above
from geness.model.wording import phrase

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# Yarn stops at one that it may not open.
_READ_AS_EMPTY = (".npmrc",)
_FIRST_UNPRIVILEGED_PORT = 1024


@contextmanager
def arguments(limits: Limits) -> Iterator[list[str]]:
    words = [*_mounts(limits), "--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
    words += ["--die-with-parent", "--new-session", "--chdir", limits.root]
    with ExitStack() as held:
        if limits.network:
            words += ["--"]
        elif not limits.ports:
            words += ["--unshare-net", "--"]
        else:
            from geness.hosts.confinement.relay import relay

            door = os.path.realpath(held.enter_context(relay(limits.ports)))
            if min(limits.ports) < _FIRST_UNPRIVILEGED_PORT:
                # Only the root of the check's own namespace can listen there.
                words += ["--uid", "0", "--gid", "0", "--cap-add", "CAP_NET_BIND_SERVICE"]
            words += ["--ro-bind", door, "/dev/door", "--unshare-net", "--"]
            words += [*script("listen"), "/dev/door", ",".join(map(str, limits.ports))]
        yield words


def remedy(cause: str) -> str:
    with suppress(OSError):
        is_denied = "Permission denied" in cause or "not permitted" in cause
        if is_denied and APPARMOR_SWITCH.read_text().strip() == "1":
            return phrase(
                "AppArmor keeps bubblewrap from making namespaces (`kernel.{name}` is 1). Give `bwrap` an AppArmor "
                "profile that allows `userns`.",
                name=APPARMOR_SWITCH.name,
            )
    return ""


def _mounts(limits: Limits) -> Iterator[str]:
    """Yields bubblewrap's mount options for the limits. Later mounts cover earlier ones."""
    absent, emptied = stand_ins.absent_paths(limits), []
    paths = {**dict.fromkeys(limits.pinned, Access.WRITE), **limits.access}
    for path in filter(_is_in_reach, sorted(paths)):
        access = paths[path]
        is_absent = path in absent
        if (is_absent and not stand_ins.is_file(path)) or (access is Access.NONE and os.path.isdir(path)):
            emptied.append(path)
            yield from ("--tmpfs", path)
        elif access is Access.NONE and os.path.basename(path) in _READ_AS_EMPTY and os.path.exists(path):
            yield from ("--dev-bind", "/dev/null", path)
        elif is_absent or (access is Access.NONE and os.path.exists(path)):
            yield from ("--ro-bind", "/dev/null", path)
        elif access is not Access.NONE:
            yield from ("--bind-try" if access is Access.WRITE else "--ro-bind-try", path, path)
        if path == "/":
            yield from ("--dev", "/dev", "--proc", "/proc")
    for path in sorted(listeners().sockets):
        if limits.access_at(path) is not Access.NONE and _is_in_reach(path):
            yield from ("--ro-bind", "/dev/null", path)
    for path in emptied:
        yield from ("--remount-ro", path)


def _is_in_reach(path: str) -> bool:
    """Whether the path can be reached from inside the namespace.

    There, root cannot enter another user's private folder: neither to mount in it, nor as the check.
    """
    if os.geteuid():
        return True
    groups = {os.getegid(), *os.getgroups()}
    for found in map(os.stat, filter(os.path.exists, folders_above(path))):
        if found.st_uid and not found.st_mode & (stat.S_IXGRP if found.st_gid in groups else stat.S_IXOTH):
            return False
    return True
