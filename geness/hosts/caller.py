"""Who is calling, as the environment tells it."""

from collections.abc import Mapping

TERMINAL = "terminal"
# Set for each call of an MCP tool: whatever the client is, an agent is calling.
MCP_VARIABLE = "GENESS_MCP"

# Names a delegated worker to its hooks, since the lease is lent before the host has chosen a session id.
WORKER_VARIABLE = "GENESS_WORKER"

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID")
_HOST_VARIABLES = (
    *_SESSION_VARIABLES,
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    MCP_VARIABLE,
)


def caller(environment: Mapping[str, str]) -> str:
    sessions = (environment.get(name) for name in (WORKER_VARIABLE, *_SESSION_VARIABLES, "GENESS_SESSION"))
    return next(filter(None, sessions), TERMINAL)


def host_variables(environment: Mapping[str, str]) -> list[str]:
    """The variables that show a coding agent to be running this command."""
    return [name for name in _HOST_VARIABLES if environment.get(name)]


def calling_hosts(environment: Mapping[str, str]) -> set[str]:
    """A host that another started shows the variables of both, and another MCP client those of none."""
    variables = (name for name in host_variables(environment) if name != MCP_VARIABLE)
    return {"claude" if name.startswith("CLAUDE") else "codex" for name in variables}
