"""The commands that people use, each composed of plumbing functions."""
