"""What Geness knows about Claude Code and Codex."""
