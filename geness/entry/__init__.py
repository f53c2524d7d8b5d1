"""The entry points: the command line, the hook and the MCP server. They parse and print, and decide nothing."""
