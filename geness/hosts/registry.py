"""The one list of hosts. Standard library only, because the hook uses it."""

from geness.hosts.claude import CLAUDE_CODE
from geness.hosts.codex import CODEX
from geness.hosts.gemini import GEMINI_CLI

TYPE_CHECKING = False
if TYPE_CHECKING:
    from geness.hosts.interface import Host, Parts

KNOWN: "tuple[Host, ...]" = (CLAUDE_CODE, CODEX, GEMINI_CLI)
HOSTS = tuple(host.name for host in KNOWN)


def host_named(name: str) -> "Host":
    for host in KNOWN:
        if host.name == name:
            return host
    raise ValueError(f"{name} is not a host that Geness knows")


def parts_of(name: str) -> "Parts":
    from importlib import import_module

    parts: Parts = import_module(f"geness.hosts.{host_named(name).name}.parts").PARTS
    return parts
