"""`geness mcp`. `geness --help` imports this module too, so the library is left to the server's own."""

import click

from geness.model.result import Result
from geness.plumbing.command import command
from geness.plumbing.extras import missing_mcp
from geness.plumbing.workspace import Workspace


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
