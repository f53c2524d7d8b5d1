"""Which host is the worker, the verifier or the reviewer under each agent profile."""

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
    """Returns the hosts for a role under the `auto` profile, the best first.

    The work goes to the last worker's host, or else the caller's own. A host that did not do it verifies it.
    """
    own = {last_worker} if last_worker else calling_hosts(environment)
    return sorted(HOSTS, key=lambda host: (host in own) == (role == "verifier"))


def must_delegate(profile: str, environment: Mapping[str, str]) -> bool:
    """Whether the profile makes the caller hand the work to a worker.

    A person in a terminal may do the work themselves, except under `cross-model`, which is about who does it.
    """
    worker, callers = named_host(profile, "worker"), calling_hosts(environment)
    return worker is not None and worker not in callers and (bool(callers) or profile == "cross-model")
