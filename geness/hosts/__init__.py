"""The coding agents that Geness has a plugin for.

Each has a package here. The other modules ask `registry` instead of naming a host.
"""
