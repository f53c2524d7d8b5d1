"""The `geness mcp` command. `geness --help` imports this module too, so it does not import the `mcp` library."""

import click

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.extras import missing_mcp
from geness.model.result import Result


@command("mcp")
def cli(workspace: Workspace) -> Result[None]:
    """Serve the task commands as MCP tools, over stdio.

    `geness setup --host HOST --mcp` registers this in Claude Code or Codex.
    """
    if (missing := missing_mcp()).reasons:
        # Of a server that fails to start, a host shows only stderr.
        workspace.progress(missing.reasons[0].message, False)
        return missing
    from geness.entry.mcp.server import serve

    serve(workspace.selector)
    # Stdout was the protocol's, so no result follows.
    raise click.exceptions.Exit(0)
