"""The parts of Codex that the hook does not need."""

import geness.hosts.codex.headless as headless
import geness.hosts.codex.install as install
import geness.hosts.codex.mcp as mcp
import geness.hosts.codex.sandbox as sandbox
from geness.hosts.interface import Parts

PARTS = Parts(install, install, sandbox, headless, mcp)
