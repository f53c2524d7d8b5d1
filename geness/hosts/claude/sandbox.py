"""Claude Code's sandbox. No variable tells whether it is on, so this reads the session's transcript."""

from collections.abc import Mapping
from glob import escape
from pathlib import Path

from geness.hosts.claude import CLAUDE_CODE


def is_off(environment: Mapping[str, str]) -> bool:
    name = escape(environment[CLAUDE_CODE.session_variable])
    for transcript in Path(CLAUDE_CODE.home(environment)).glob(f"projects/*/{name}.jsonl"):
        with transcript.open("rb") as rows:
            seen = {(b'"sandbox_instructions"' in row, b'"type":"user"' in row) for row in rows}
        # One that does not even have the prompt yet shows nothing either way.
        return any(has_prompt for _, has_prompt in seen) and not any(has_sandbox for has_sandbox, _ in seen)
    return False
