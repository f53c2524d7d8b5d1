"""The servers that listen on this machine now."""

import os
import re
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_LISTEN = "0A"


class Listeners(NamedTuple):
    ports: set[int]
    # Such as Docker's or tmux's. Being read-only does not stop a connection, and each is a way out.
    sockets: set[str]


def listeners() -> Listeners:
    found = _from_netstat() if sys.platform == "darwin" else _from_proc()
    return Listeners(found.ports, {os.path.realpath(path) for path in found.sockets if _is_socket(path)})


def read_netstat(table: str) -> Listeners:
    """Returns the listening ports and the Unix sockets in what `netstat -an` prints on macOS."""
    ports = re.findall(r"(?m)^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN\b", table)
    return Listeners(
        set(map(int, ports)), set(re.findall(r"(?m)^ *[0-9a-f]+ (?:stream|dgram) [^/\n]*(/.*?) *$", table))
    )


def _from_netstat() -> Listeners:
    with suppress(OSError, subprocess.TimeoutExpired):
        words = ["/usr/sbin/netstat", "-an"]
        return read_netstat(os.fsdecode(subprocess.run(words, capture_output=True, timeout=30, env={}).stdout))
    return Listeners(set(), set())


def _from_proc() -> Listeners:
    rows = [row.split() for name in ("tcp", "tcp6") for row in _rows(name)]
    ports = {int(row[1].rpartition(":")[2], 16) for row in rows if row[3] == _LISTEN}
    return Listeners(ports, {row.split(None, 7)[-1] for row in _rows("unix")})


def _rows(name: str) -> list[str]:
    with suppress(OSError):
        return list(filter(str.strip, os.fsdecode(Path("/proc/net", name).read_bytes()).split("\n")[1:]))
    return []


def _is_socket(path: str) -> bool:
    with suppress(OSError, ValueError):
        return path.startswith("/") and not path.startswith("/dev/") and stat.S_ISSOCK(os.stat(path).st_mode)
    return False
