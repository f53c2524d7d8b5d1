"""How to start a fresh, sandboxed headless session that has none of its caller's identity or sandbox openings."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geness.hosts.caller import host_variables
from geness.hosts.interface import Headless, Launch
from geness.hosts.registry import HOSTS, parts_of

HEADLESS = {name: headless for name in HOSTS if (headless := parts_of(name).headless)}
# Those whose worker Geness can give a hook of its own.
GUARDED_BY_SETTINGS = tuple(name for name, headless in HEADLESS.items() if headless.GUARDS_WORKER)


def headless_of(host: str) -> Headless:
    if host not in HEADLESS:
        raise ValueError(f"Geness cannot start a headless session of {host}")
    return HEADLESS[host]


def fresh_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables without those of the calling session. All others stay: one may be how a host logs in."""
    patterns = (one.CALLERS_VARIABLES for one in HEADLESS.values())
    callers = "|".join(["GENESS_(?:SESSION|MCP|WORKER|PROGRAM)", *host_variables(environment), *patterns])
    defaults = {name: value for one in HEADLESS.values() for name, value in one.DEFAULT_VARIABLES.items()}
    return defaults | {name: value for name, value in environment.items() if not re.fullmatch(callers, name)}


def launch(
    host: str, role: str, schema: Any, max_turns: int, folder: Path, hook: Path, environment: Mapping[str, str]
) -> Launch:
    """Returns how to start the session. The prompt goes to stdin, and `hook` guards a worker's writes."""
    return headless_of(host).launch(role, schema, max_turns, folder, hook, environment)
