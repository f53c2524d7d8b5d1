"""The coding agents: a package for each, and modules that ask `registry` instead of naming one."""
