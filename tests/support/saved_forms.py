"""A clean sample of each kind of file that users write, for the tests that vary them."""

import json

from harness import CHECKOUT
from lessons import verified_events

from geness.model.formats.text import decode

CONTRACT = """\
goal = "Slugs keep é."
non_goals = ["Transliteration"]
profile = "claude-only"

[[decisions]]
id = "D-1"
statement = "An empty title is refused."
source_refs = ["A1"]

[[acceptance_criteria]]
id = "AC-1"
required = false
mechanical = { command = "pytest -q", timeout_seconds = 1200 }

[execution]
allowed_scope = ["src/slug.py", "tests"]
"""
PLAN = """\
[[steps]]
id = "S-1"
outcome = "Slugs keep é."
ac_refs = ["AC-1"]
effects = ["security"]
"""
CONFIG = "# Mine, café.\nscripted_approvals = true\nretention_days = 1200\n"
LEDGER = [
    {"id": "Q1", "kind": "question", "topic": "goal", "text": "What of é?"},
    {"id": "A1", "kind": "answer", "topic": "goal", "source": "user", "resolves": ["Q1"], "text": "Keep it."},
]
EVENTS = verified_events(rule="Keep é.")


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def imported_texts(name):
    folder = CHECKOUT / "fixtures" / "imports" / name
    files = sorted(folder.rglob("*.md"))
    return {str(file.relative_to(folder)): decode(file.read_bytes(), file.name) for file in files}
