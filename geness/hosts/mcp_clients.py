"""The hosts as MCP clients: whose session a call is, whether a person is there, and how the server is registered."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geness.hosts.caller import MCP_VARIABLE, OTHER_AGENTS_VARIABLES, calling_hosts
from geness.hosts.common import SERVER, identifier
from geness.hosts.registry import HOSTS, KNOWN, parts_of

_CLIENTS = {name: client for name in HOSTS if (client := parts_of(name).mcp)}
_LONGEST_CARD = 10_000


def call_environment(environment: Mapping[str, str], metadata: Mapping[str, Any]) -> dict[str, str]:
    """Returns the variables that a shell command of the calling session has, so that every rule sees one caller."""
    found = {**environment, MCP_VARIABLE: "1"}
    named = next(filter(None, (client.calling_session(environment, metadata) for client in _CLIENTS.values())), {})
    if session := identifier(metadata.get("sessionId")):
        for host in KNOWN:
            found.pop(host.session_variable, None)
        named = named or {"GENESS_SESSION": session}
    return found | named


def may_be_attended(environment: Mapping[str, str]) -> bool:
    """Whether a person may be at the client. Nobody is if the client is an agent's own command or a headless host."""
    # The other agents give a server and a shell command the same variables, so either may be the client.
    if any(map(environment.get, (MCP_VARIABLE, *OTHER_AGENTS_VARIABLES))) or calling_hosts(environment) - {*_CLIENTS}:
        return False
    return not any(
        client.is_headless(environment) or any(map(environment.get, client.SHELL_VARIABLES))
        for client in _CLIENTS.values()
    )


def form_pages(client: str, card: str) -> list[str]:
    """Returns the card in parts that the client's form shows whole. With none, it is left to the chat or a terminal."""
    if len(card) > _LONGEST_CARD:
        return []
    offers = (known.form_pages(client, card) for known in _CLIENTS.values())
    return next((pages for pages in offers if pages is not None), [card])


def registration(host: str, program: Path) -> bytes:
    server = {"command": str(program), "args": ["mcp"], **(_CLIENTS[host].SERVER_SETTINGS if host in _CLIENTS else {})}
    return (json.dumps({"mcpServers": {SERVER: server}}, indent=2) + "\n").encode()
