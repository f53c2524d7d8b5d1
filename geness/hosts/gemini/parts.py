"""The parts of Gemini CLI that the hook does not need."""

import geness.hosts.gemini.install as install
import geness.hosts.gemini.sandbox as sandbox
from geness.hosts.interface import Parts

# Its MCP calls name no session, and its headless sessions give no structured answer.
PARTS = Parts(install, None, sandbox, None, None)
