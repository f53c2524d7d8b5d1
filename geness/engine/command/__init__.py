"""Turns a function into a command, and completes its result."""
