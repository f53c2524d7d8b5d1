"""The MCP server. It passes calls to the commands and cards to the user, and decides nothing."""

import gc
import json
import os
import secrets
import signal
from collections.abc import Mapping
from importlib import resources
from typing import Any

import anyio
from attrs import frozen
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from geness import __version__
from geness.engine.approvals.channels import takes_forms
from geness.engine.command.respond import Report
from geness.entry.envelope import envelope
from geness.entry.mcp.calls import run_job
from geness.entry.mcp.forms import Form, answer_in, form_of, raised_cards
from geness.entry.mcp.tools import Tool, all_tools, find_tool
from geness.hosts import mcp_clients
from geness.model.codes import Code
from geness.model.formats.syntax import dump_json
from geness.model.result import Next, Refusal, refusal

Context = ServerRequestContext[Any]
Json = dict[str, Any]

_INSTRUCTIONS = (
    "Geness keeps a coding task inside a contract that the user approved, and calls it done only on evidence. "
    "Each tool is the `geness` command of its name: `geness brief start --quick` is `brief_start` with `quick`. "
    "Begin with `status` or `brief_start`, and follow each result's `next`. HOLD is an ordinary result that says what "
    "is missing. Only the user answers a card. If they do so during a call, the result is that of their `approve` or "
    "`reject`; if it still says `approval_required`, tell them and end your turn."
)
_MOST_WAITING = 64


@frozen
class _Held:
    """A call whose command has run, and whose cards are before the user."""

    tool: str
    folder: str | None
    result: Json
    forms: Mapping[str, Form]


class _Handlers:
    def __init__(self, default_task: str | None) -> None:
        self._tools = all_tools()
        self._defaults = {"task": default_task}
        self._waiting: dict[str, _Held] = {}

    async def list_tools(self, _context: Context, _page: object) -> types.ListToolsResult:
        schema = json.loads(resources.files("geness").joinpath("result.schema.json").read_bytes())
        return types.ListToolsResult(tools=[_listed(tool, schema) for tool in self._tools.values()])

    async def call_tool(
        self, context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            if call.request_state is not None:
                return _reply(await _record(context, self._take_waiting(call), call.input_responses or {}))
            held = await self._run(context, call)
            if not held.forms:
                return _reply(held.result)
            if context.session.can_send_request:
                replies = {code: await _elicit(context, form) for code, form in held.forms.items()}
                return _reply(await _record(context, held, replies))
            return self._ask_by_retry(held)
        except Refusal as refused:
            name = " ".join(self._tools[call.name].words) if call.name in self._tools else ""
            return _reply(envelope(Report(name, refused.result)))

    async def _run(self, context: Context, call: types.CallToolRequestParams) -> _Held:
        given = self._defaults | (call.arguments or {})
        arguments, stdin = find_tool(self._tools, call.name).command_line(given)
        result = await _run_job(context, {"arguments": arguments, "stdin": stdin})
        return _Held(call.name, given.get("folder"), result, _forms_for(context, result))

    def _ask_by_retry(self, held: _Held) -> types.InputRequiredResult:
        """Returns a result that has the client show the forms, and then call again with the answers.

        From the protocol version 2026-07-28 on, a server sends no requests of its own.
        """
        ticket = secrets.token_hex(16)
        self._waiting = dict([*self._waiting.items(), (ticket, held)][-_MOST_WAITING:])
        requests: types.InputRequests = {code: types.ElicitRequest(params=form) for code, form in held.forms.items()}
        return types.InputRequiredResult(input_requests=requests, request_state=ticket)

    def _take_waiting(self, call: types.CallToolRequestParams) -> _Held:
        held = self._waiting.pop(call.request_state or "", None)
        if held is None or held.tool != call.name:
            message = "This server has no such form open, so nothing was answered. Call the tool again."
            raise refusal(Code.REQUEST_STALE, "form", message, Next("agent", "geness status"))
        return held


def serve(default_task: str | None) -> None:
    gc.set_threshold(2000)
    # There is nothing here to unwind: each call sees the server go, and ends by itself.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_DFL)
    handlers = _Handlers(default_task)
    server = Server(
        "geness",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _listed(tool: Tool, result_schema: Json) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        output_schema=result_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.only_reads, destructive_hint=False, open_world_hint=False
        ),
    )


async def _run_job(context: Context, job: Json) -> Json:
    environment = mcp_clients.call_environment(os.environ, context.meta or {})
    return await run_job(job, environment, context.session.report_progress)


def _forms_for(context: Context, result: Json) -> dict[str, Form]:
    capabilities, client = context.session.client_capabilities, context.session.client_params
    offered = capabilities.elicitation if capabilities else None
    # An empty capability means forms.
    has_forms = offered is not None and (offered.form is not None or offered.url is None)
    cards = raised_cards(result) if has_forms and takes_forms(os.environ) else {}
    name = client.client_info.name if client else ""
    return {code: form_of(pages) for code, card in cards.items() if (pages := mcp_clients.form_pages(name, card))}


async def _elicit(context: Context, form: Form) -> types.ElicitResult | None:
    try:
        return await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
    except (MCPError, ValidationError):
        return None


async def _record(context: Context, held: _Held, replies: Mapping[str, object]) -> Json:
    answers = [answer_in(code, replies.get(code)) for code in raised_cards(held.result)]
    answers = [answer if answer.code in held.forms else answer._replace(answer=None) for answer in answers]
    given = {answer.answer for answer in answers} - {None}
    if not given:
        return held.result
    name = "reject" if "rejected" in given else "approve"
    result = await _run_job(context, {"arguments": [name], "folder": held.folder, "answers": answers})
    # What the command noticed, as in preflight, is not said a second time.
    kept = [notice for notice in held.result["notices"] if notice not in result["notices"]]
    return result | {"notices": [*kept, *result["notices"]]}


def _reply(result: Json) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=dump_json(result))],
        structured_content=result,
        is_error=result["decision"] == "ERROR",
    )
