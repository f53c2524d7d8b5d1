"""Whether the caller's sandbox may be on."""

from collections.abc import Mapping

from geness.hosts.caller import MCP_VARIABLE, calling_hosts, host_variables
from geness.hosts.registry import parts_of
from geness.model.result import Refusal


def may_be_sandboxed(environment: Mapping[str, str]) -> bool:
    """Whether an agent is calling that is not known to run without a sandbox. In doubt, yes."""
    if host_variables(environment) == [MCP_VARIABLE]:
        return True
    sandboxes = (parts_of(name).sandbox for name in calling_hosts(environment))
    try:
        return not all(sandbox and sandbox.is_off(environment) for sandbox in sandboxes)
    except (OSError, ValueError, KeyError, TypeError, Refusal):
        return True
