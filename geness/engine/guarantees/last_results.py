"""How each guarantee fared when this worktree last checked it. Only a report reads that."""

from collections.abc import Iterable
from typing import NamedTuple

from geness.engine.guarantees.catalog import notes_of
from geness.engine.workspace.clock import timestamp
from geness.engine.workspace.context import Workspace
from geness.model.checks.keeping import Finding, fates_of


class LastResult(NamedTuple):
    has_passed: bool
    time: str


def last_results(workspace: Workspace) -> dict[str, LastResult]:
    return {name: LastResult(*row) for name, row in notes_of(workspace, "last-results").load().items()}


def note_results(workspace: Workspace, findings: Iterable[Finding]) -> None:
    fates, now = fates_of(findings).items(), timestamp()
    results = {name: LastResult(fate == "kept", now) for name, fate in fates if fate not in ("left", "ended")}
    if results:
        notes_of(workspace, "last-results").save(last_results(workspace) | results)
