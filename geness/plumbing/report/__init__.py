"""Gathering a report from the runtime and the worktree, and writing it."""
