"""The backend for macOS, which uses the system's `sandbox-exec`. In a profile, the last rule that matches decides."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from geness.hosts.confinement.listeners import Listeners, listeners
from geness.model.confinement.limits import Access, Limits, folders_above

PROGRAM = "/usr/bin/sandbox-exec"

# Not all of `kern.`, which has the variables of other processes.
_FACTS = (
    "hw. machdep. vm.loadavg net.routetable. sysctl. security.mac. kern.os kern.max kern.version kern.hostname "
    "kern.argmax kern.boottime kern.ngroups kern.usrstack kern.secure_kernel kern.tcsm_ kern.ipc. kern.proc.p"
).split()
# None of these starts a program, or reads the keychain or the clipboard.
_SERVICES = (
    "system.opendirectoryd.libinfo system.opendirectoryd.membership system.DirectoryService.libinfo_v1 "
    "system.notification_center system.logger logd bsd.dirhelper cfprefsd.daemon cfprefsd.agent "
    "PowerManagement.control FSEvents fonts"
).split()
_NETWORK_SERVICES = (
    "SecurityServer trustd trustd.agent ocspd networkd dnssd.service SystemConfiguration.configd "
    "SystemConfiguration.DNSConfiguration"
).split()
_START = """(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm user-preference-read pseudo-tty)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow system-socket (socket-domain AF_UNIX))"""
_DEVICES = """(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero")
  (literal "/dev/dtracehelper") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))"""


@contextmanager
def arguments(limits: Limits) -> Iterator[list[str]]:
    profile = Profile(limits, _outside())
    yield ["-p", profile.text, *(f"-D{name}={path}" for path, name in profile.parameters.items()), "--"]


class Profile:
    """The Seatbelt profile that keeps a check within its limits.

    `outside` has the servers that listen as the check starts, or is None where they are not known.
    """

    def __init__(self, limits: Limits, outside: Listeners | None) -> None:
        # Each path is a parameter, so that no name of a file is ever read as a rule.
        self.parameters: dict[str, str] = {}
        facts = " ".join(f'(sysctl-name-prefix "{name}")' for name in _FACTS)
        services = (*_SERVICES, *(_NETWORK_SERVICES if limits.network else ()))
        lookups = " ".join(f'(global-name "com.apple.{name}")' for name in services)
        rules = (_START, f"(allow sysctl-read {facts})", f"(allow mach-lookup {lookups})")
        self.text = "\n".join((*rules, *self._files(limits), _DEVICES, *self._network(limits, outside)))

    def _path(self, path: str, reach: str = "subpath") -> str:
        return f'({reach} (param "{self.parameters.setdefault(path, f"P{len(self.parameters)}")}"))'

    def _files(self, limits: Limits) -> Iterator[str]:
        for path, access in limits.access.items():
            yield f"({'deny' if access is Access.NONE else 'allow'} file-read* {self._path(path)})"
            yield f"({'allow' if access is Access.WRITE else 'deny'} file-write* {self._path(path)})"
        opened = (path for path, access in limits.access.items() if access is not Access.NONE)
        # To resolve a path, a program looks at each folder above it.
        for folder in sorted({folder for path in opened for folder in folders_above(path)}):
            if limits.access_at(folder) is Access.NONE:
                yield f"(allow file-read-metadata {self._path(folder, 'literal')})"
        # A link in the place of a writable folder would aim the next check's grant elsewhere.
        for folder in sorted(
            {*limits.pinned, *(path for path in limits.access if limits.access[path] is Access.WRITE)}
        ):
            yield f"(deny file-write-unlink {self._path(folder, 'literal')})"

    def _network(self, limits: Limits, outside: Listeners | None) -> Iterator[str]:
        yield '(allow network-bind (local ip "*:*"))'
        yield f'(allow network-inbound (local ip "{"*" if limits.network else "localhost"}:*"))'
        if outside:
            # A check shares the machine's loopback, so it may reach whatever was not listening before it started.
            yield '(allow network-outbound (remote tcp "localhost:*"))'
            for port in sorted(outside.ports):
                yield f'(deny network-outbound (remote tcp "localhost:{port}"))'
            for path in (path for path, access in limits.access.items() if access is Access.WRITE):
                yield f"(allow network-bind network-inbound (local unix-socket {self._path(path)}))"
                yield f"(allow network-outbound (remote unix-socket {self._path(path)}))"
            for path in sorted(outside.sockets):
                yield f"(deny network-outbound (remote unix-socket {self._path(path)}))"
        for port in limits.ports:
            yield f'(allow network-outbound (remote tcp "localhost:{port}"))'
        if limits.network:
            yield '(allow network-outbound (remote ip "*:*") (remote tcp "*:*"))'
            yield '(allow network-outbound (remote unix-socket (subpath "/private/var/run/mDNSResponder")))'
            yield "(allow system-socket)"


def _outside() -> Listeners | None:
    """Returns the servers that listen on this machine, or None where the list cannot be trusted.

    Geness opens a listener of its own as a test. A list that lacks it may lack others too.
    """
    with socket.create_server(("127.0.0.1", 0)) as own:
        found, port = listeners(), own.getsockname()[1]
    return found._replace(ports=found.ports - {port}) if port in found.ports else None
