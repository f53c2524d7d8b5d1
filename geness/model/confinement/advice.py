"""From the output of a confined check that did not pass: the grant that it lacked."""

import re
from collections.abc import Collection, Iterator
from posixpath import normpath
from typing import NamedTuple

from geness.model.confinement.limits import Access, Limits, Places, is_within, parent_of
from geness.model.formats.readers import toml_value
from geness.model.wording import listed, phrase

_REFUSED = r"(?i)connection refused|ECONNREFUSED|ConnectionRefused|(?:could ?n[o']t|can't|failed to) connect"
_FORBIDDEN = r"(?i)not permitted|\bEPERM\b"
_UNWRITTEN = r"(?i)read-only file ?system|\bEROFS\b"
_UNREAD = r"(?i)permission denied|\bEACCES\b|no such file|\bENOENT\b"
_OFFLINE = (
    r"(?i)network is unreachable|name resolution|not resolve host|nodename nor servname|dial tcp: lookup|"
    r"\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND|ENOTCACHED|UnknownHostException)\b|dns error|NO_OFFLINE|"
    r"network (?:connectivity is|was|access) disabled|offline mode|--offline was specified"
)
_LOOPBACK_PORT = r"(?:localhost|127\.0\.0\.1|::1)[\]\"'),]*(?:[:/]| ?port[ =]| )(\d{1,5})\b"
_POSTGRES_SOCKET = r"\.s\.PGSQL\.(\d{1,5})\b"
_PATH = r"['\"`\u2018](~?/[^'\"`\u2019]+)['\"`\u2019]|(?<![\w./~'\"`\u2018])(~?/[^\s:'\"`,)]+)"


class Surroundings(NamedTuple):
    places: Places
    limits: Limits
    # The ports on which servers outside the check listen.
    listening: Collection[int]
    # Where the check may have been told a port: its command, and the values of its variables.
    told: str = ""


def advice_for(output: str, around: Surroundings) -> str:
    """Returns advice on the grant that a failed run lacked, or nothing if its output does not point at one."""
    lines = [line[:1000] for line in output[-200_000:].split("\n")]
    found = [*_about_ports(lines, around), *_about_paths(lines, around), *_about_the_network(lines, around.limits)]
    if not found and _matching(_UNWRITTEN, lines):
        found = [phrase("If it must write outside the project, add `needs.write` with that folder to the contract.")]
    return " ".join([phrase("It ran confined."), *found]) if found else ""


def _about_ports(lines: list[str], around: Surroundings) -> Iterator[str]:
    limits = around.limits
    if sockets := _ports_in(_POSTGRES_SOCKET, lines):
        grant = (
            ""
            if sockets <= {*limits.ports}
            else phrase("Add {grant} to the contract.", grant=_ports_grant(sockets, limits))
        )
        yield phrase(
            "It cannot reach PostgreSQL's socket file. Connect to the host `localhost`. {own_grant}", own_grant=grant
        ).strip()
        return
    if limits.network:
        return
    if idle := sorted(set(limits.ports) - set(around.listening)):
        yield phrase(
            "Nothing listens on port {name_list} of this machine. Start that server outside the check.",
            name_list=listed(map(str, idle)),
        )
    refused = _matching(_REFUSED, lines)
    named = _ports_in(_LOOPBACK_PORT, refused + _matching(_FORBIDDEN, lines)) - set(limits.ports)
    closed = set(around.listening) - set(limits.ports)
    # Python's own error names no port.
    mentioned = _ports_in(r"\b(\d{2,5})\b", [*lines, around.told]) & closed if refused and not named else set()
    if wanted := (named & closed) or mentioned:
        yield phrase(
            "To reach the server on port {port_list}, add {grant} to the contract.",
            port_list=_named(wanted),
            grant=_ports_grant(wanted, limits),
        )
    elif named:
        grant = _ports_grant(named, limits)
        yield phrase(
            "If port {port_list} is for a server outside the check, start it and add {grant} to the contract.",
            port_list=_named(named),
            grant=grant,
        )
    elif refused and closed:
        yield phrase(
            "If it needs a server of this machine (port {port_list}), add `needs.ports` with it to the contract.",
            port_list=_named(closed),
        )


def _about_paths(lines: list[str], around: Surroundings) -> Iterator[str]:
    places, limits = around.places, around.limits
    grants: dict[str, str] = {}
    shut: dict[str, None] = {}
    for line in _matching(f"{_UNWRITTEN}|{_FORBIDDEN[4:]}|{_UNREAD[4:]}", lines):
        # A program names itself first, and the file last.
        for quoted, bare in re.findall(_PATH, line)[-1:]:
            path = normpath(re.sub("^/+", "/", re.sub("^~", lambda _: places.users_home, quoted or bare)))
            is_unwritten = limits.access_at(path) is Access.READ and not re.search(_UNREAD, line)
            if is_unwritten and re.search(_FORBIDDEN, line) and not is_within(path, [places.users_home]):
                continue
            if limits.access_at(path) is Access.NONE or (is_unwritten and not places.can_be_granted(path)):
                shut[_shown(path, places)] = None
            elif is_unwritten:
                grants.setdefault(_shown(_folder_for(path, places), places), _shown(path, places))
    if grants:
        wanted = toml_value(list(grants)[:3])
        yield phrase(
            "To let it write {name_list}, add `needs.write = {wanted}` to the contract.",
            name_list=listed(grants.values(), 3),
            wanted=wanted,
        )
    if shut:
        yield phrase("It was kept from {name_list}, which no grant opens.", name_list=listed(shut, 3))


def _about_the_network(lines: list[str], limits: Limits) -> Iterator[str]:
    if not limits.network and _matching(_OFFLINE, lines):
        yield phrase(
            "It has no network. Download what it needs beforehand, or add `needs.network = true` to the contract."
        )


def _folder_for(path: str, places: Places) -> str:
    """Returns the folder to grant: the one that holds the path, unless that is as wide as the home."""
    is_file = "." in path.rpartition("/")[2][1:]
    return path if is_within(places.users_home, [parent_of(path)]) and not is_file else parent_of(path)


def _shown(path: str, places: Places) -> str:
    return f"~{path.removeprefix(places.users_home)}" if is_within(path, [places.users_home]) else path


def _matching(pattern: str, lines: list[str]) -> list[str]:
    return list(filter(re.compile(pattern).search, lines))


def _ports_in(pattern: str, lines: list[str]) -> set[int]:
    return {int(port) for port in re.findall(pattern, "\n".join(lines)) if 0 < int(port) < 65536}


def _named(ports: set[int]) -> str:
    return listed(map(str, sorted(ports)))


def _ports_grant(ports: set[int], limits: Limits) -> str:
    return f"`needs.ports = {sorted({*limits.ports, *sorted(ports)[:5]})}`"
