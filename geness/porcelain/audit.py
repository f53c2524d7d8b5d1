from typing import TYPE_CHECKING

import click

from geness.engine.command.decorator import command
from geness.engine.workspace.context import Workspace
from geness.model.formats.text import invalid
from geness.model.result import Refusal, Result

if TYPE_CHECKING:
    from geness.features.audit.findings import Audit


def audit(workspace: Workspace, base: str, summary: str | None = None) -> "Result[Audit]":
    # Listing the commands, for help or for Tab, should not load all that an audit needs.
    from geness.features.audit.run import audit_branch
    from geness.features.audit.summary import audit_summary

    # A FILE that cannot be written is told before the checks take their time.
    _append(summary, "")
    try:
        result = audit_branch(workspace, base)
    except Refusal as refused:
        _append(summary, audit_summary(refused.result))
        raise
    _append(summary, audit_summary(result))
    return result


def _append(path: str | None, text: str) -> None:
    if path is None:
        return
    try:
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise invalid(path or "--summary", "", f"it cannot be written ({error.strerror}). Name another file.") from None


@command("audit")
@click.option("--base", metavar="REF", required=True, help="What the branch is to be merged into, such as origin/main.")
@click.option("--summary", metavar="FILE", help="Also append the report to FILE, as Markdown.")
def cli(workspace: Workspace, base: str, summary: str | None) -> "Result[Audit]":
    """Check a branch's tasks again, from its commits alone.

    It recomputes the digests, compares the diff with the scopes and the test rules, and reruns the checks.
    It needs no GENESS_HOME, so it works in CI. It runs the branch's commands, unconfined, as any CI does.
    Install the project's dependencies first. With --task, only that task's checks are run.
    """
    return audit(workspace, base, summary)
