"""Tells from the environment who is calling: which session, and which host."""

import os
from collections.abc import Mapping

from geness.hosts.registry import KNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from geness.hosts.interface import Host

TERMINAL = "terminal"
# Set for each call of an MCP tool: whatever the client is, an agent is calling.
MCP_VARIABLE = "GENESS_MCP"
# Names a delegated worker to its hooks, since the lease is lent before the host has chosen a session id.
WORKER_VARIABLE = "GENESS_WORKER"
# Set in the shells of agents that Geness has no hooks in: Cursor, Copilot CLI, Copilot in VS Code, and OpenCode.
OTHER_AGENTS_VARIABLES = ("CURSOR_AGENT", "COPILOT_CLI", "COPILOT_AGENT", "OPENCODE")
_SESSION_VARIABLES = [host.session_variable for host in KNOWN]


def caller(environment: Mapping[str, str]) -> str:
    sessions = (environment.get(name) for name in (WORKER_VARIABLE, *_SESSION_VARIABLES, "GENESS_SESSION"))
    return next(filter(None, sessions), TERMINAL)


def host_variables(environment: Mapping[str, str]) -> list[str]:
    """Returns the variables that show a coding agent to be running this command."""
    hosts = _callers(environment)
    names = (*(host.session_variable for host in hosts), *(name for host in hosts for name in host.variables))
    return [name for name in (*names, *OTHER_AGENTS_VARIABLES, MCP_VARIABLE) if environment.get(name)]


def calling_hosts(environment: Mapping[str, str]) -> set[str]:
    """Returns the hosts whose variables are set: two where one started the other, and none for another MCP client."""
    return {host.name for host in _callers(environment)}


def _callers(environment: Mapping[str, str]) -> "list[Host]":
    marked = (host for host in KNOWN if any(map(environment.get, (host.session_variable, *host.variables))))
    return [host for host in marked if not (host.is_editors_terminal(environment) and os.isatty(0))]
