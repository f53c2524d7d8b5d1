"""Whether the caller's sandbox may be on."""

from collections.abc import Mapping

from geness.hosts.caller import MCP_VARIABLE, calling_hosts
from geness.hosts.registry import parts_of
from geness.model.result import Refusal


def may_be_sandboxed(environment: Mapping[str, str]) -> bool:
    """Whether an agent is calling that is not known to run without a sandbox. In doubt, yes."""
    hosts = calling_hosts(environment)
    # An MCP server runs outside its client's sandbox. Another agent's shell command is still inside its own.
    if environment.get(MCP_VARIABLE) and not any(parts_of(name).mcp for name in hosts):
        return True
    sandboxes = (parts_of(name).sandbox for name in hosts)
    try:
        return not all(sandbox and sandbox.is_off(environment) for sandbox in sandboxes)
    except (OSError, ValueError, KeyError, TypeError, RecursionError, Refusal):
        return True
