"""The parts of Claude Code that the hook does not need."""

import geness.hosts.claude.headless as headless
import geness.hosts.claude.install as install
import geness.hosts.claude.mcp as mcp
import geness.hosts.claude.sandbox as sandbox
from geness.hosts.interface import Parts

PARTS = Parts(install, install, sandbox, headless, mcp)
