"""Codex's sandbox. No variable tells whether it is on, so this reads the session's transcript."""

import json
from collections.abc import Mapping
from glob import escape
from pathlib import Path

from geness.hosts.codex import CODEX


def is_off(environment: Mapping[str, str]) -> bool:
    name = escape(environment["CODEX_THREAD_ID"])
    for transcript in Path(CODEX.home(environment)).glob(f"sessions/**/*{name}*"):
        policy = None
        with transcript.open("rb") as rows:
            for row in map(json.loads, (row for row in rows if b'"turn_context"' in row)):
                if row["type"] == "turn_context":
                    policy = row["payload"]["sandbox_policy"]["type"]
        return policy == "danger-full-access"
    return False
