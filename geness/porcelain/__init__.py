"""The commands that people use, each composed of plumbing and of the engine's steps."""
