"""The single-purpose commands, one to a module: its options, one call, and the result."""
