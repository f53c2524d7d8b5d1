"""Which host does what, under each profile."""

from collections.abc import Mapping, Sequence

from geness.hosts.caller import calling_hosts
from geness.hosts.registry import HOSTS

_NAMED = {
    "cross-model": {"verifier": "claude", "worker": "codex", "reviewer": "codex"},
    "claude-only": {"verifier": "claude", "worker": "claude"},
    "codex-only": {"verifier": "codex", "worker": "codex"},
}


def named_host(profile: str, role: str) -> str | None:
    return _NAMED.get(profile, {}).get(role)


def hosts_by_preference(role: str, environment: Mapping[str, str], last_worker: str | None) -> Sequence[str]:
    """Under `auto`: the work goes to the caller's own host, and is verified by the one that did not do it."""
    own = {last_worker} if last_worker else calling_hosts(environment)
    return sorted(HOSTS, key=lambda host: (host in own) == (role == "verifier"))


def must_delegate(profile: str, environment: Mapping[str, str]) -> bool:
    """A person in a terminal may do the work themselves, unless the profile is about who does it."""
    worker, callers = named_host(profile, "worker"), calling_hosts(environment)
    return worker is not None and worker not in callers and (bool(callers) or profile == "cross-model")
