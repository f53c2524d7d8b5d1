import click
from attrs import frozen

from geness.engine.command.decorator import command
from geness.engine.task.history import read_evidence
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Evidence
from geness.model.codes import Code
from geness.model.result import Reason, Result

_SHORT_OUTPUT = 16_000


@frozen
class Shown:
    evidence: Evidence
    fresh: bool
    output: str | None
    truncated: bool


def show(workspace: Workspace, name: str | None = None, *, full: bool = False) -> Result[Shown]:
    evidence, output = read_evidence(workspace, name)
    fresh = observe(workspace).present.matches(evidence)
    if output is None:
        gone = Reason(Code.EVIDENCE_MISSING, evidence.id, "Its output was pruned, lost or altered.")
        return Result(Shown(evidence, fresh, None, truncated=False), notices=(gone,))
    truncated = not full and len(output) > _SHORT_OUTPUT
    return Result(Shown(evidence, fresh, output[-_SHORT_OUTPUT:] if truncated else output, truncated))


@command("show")
@click.argument("name", metavar="[EVIDENCE|AC]", required=False)
@click.option("--full", is_flag=True, help="Give all the output that was kept, not only its end.")
def cli(workspace: Workspace, name: str | None, full: bool) -> Result[Shown]:
    """Show one piece of evidence with its output.

    Name it by its id, such as E-3, or by its criterion for the newest. Default: the newest of all.
    """
    return show(workspace, name, full=full)
