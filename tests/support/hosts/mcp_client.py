"""The official MCP client, on a real `geness mcp`, for tests that are not async."""

import json
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from harness import GENESS, Outcome
from mcp import Client, StdioServerParameters, types


class User:
    """Gives these replies to the forms, in turn, and keeps the forms."""

    def __init__(self, *replies):
        self.replies, self.forms = list(replies), []

    async def __call__(self, _context, form):
        self.forms.append(form)
        reply = self.replies.pop(0)
        return reply(form) if callable(reply) else reply


def filled(answer, **fields):
    return types.ElicitResult(action="accept", content={"answer": answer, **fields})


class Tools:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def listed(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def start(self, name, arguments=None, **options):
        return self.portal.start_task_soon(partial(self.client.call_tool, name, arguments, **options))

    def call(self, name, arguments=None, **options):
        reply = self.start(name, arguments, **options).result(120)
        result = reply.structured_content
        assert json.loads(reply.content[0].text) == result
        assert reply.is_error == (result["decision"] == "ERROR")
        outcome = Outcome(("CLEAR", "HOLD", "ERROR").index(result["decision"]), reply.content[0].text)
        assert "internal_error" not in outcome.codes, outcome
        return outcome


@contextmanager
def connected(repo, user=None, *, env=None, name="test", mode="auto"):
    server = StdioServerParameters(command=GENESS, args=["mcp"], cwd=repo.path, env=repo.environment | (env or {}))
    info = types.Implementation(name=name, version="1")
    client = Client(server, elicitation_callback=user, client_info=info, mode=mode)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Tools(portal, client)
