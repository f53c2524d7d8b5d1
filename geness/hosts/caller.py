"""Who is calling, as the environment tells it."""

from collections.abc import Mapping

from geness.hosts.registry import KNOWN

TERMINAL = "terminal"
# Set for each call of an MCP tool: whatever the client is, an agent is calling.
MCP_VARIABLE = "GENESS_MCP"
# Names a delegated worker to its hooks, since the lease is lent before the host has chosen a session id.
WORKER_VARIABLE = "GENESS_WORKER"
_SESSION_VARIABLES = [host.session_variable for host in KNOWN]


def caller(environment: Mapping[str, str]) -> str:
    sessions = (environment.get(name) for name in (WORKER_VARIABLE, *_SESSION_VARIABLES, "GENESS_SESSION"))
    return next(filter(None, sessions), TERMINAL)


def host_variables(environment: Mapping[str, str]) -> list[str]:
    """Returns the variables that show a coding agent to be running this command."""
    names = (*_SESSION_VARIABLES, *(name for host in KNOWN for name in host.variables), MCP_VARIABLE)
    return [name for name in names if environment.get(name)]


def calling_hosts(environment: Mapping[str, str]) -> set[str]:
    """Returns the hosts whose variables are set: two where one started the other, and none for another MCP client."""
    return {host.name for host in KNOWN if any(map(environment.get, (host.session_variable, *host.variables)))}
