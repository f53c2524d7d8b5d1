import click
from attrs import frozen

from geness.engine.checks.attempts import criteria_named, make_attempt, standing_of
from geness.engine.command.decorator import command
from geness.engine.task.begin import begin
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.checks.evidence import Verdict
from geness.model.codes import Code
from geness.model.holds.criteria import flaky, not_needed
from geness.model.holds.documents import document_reasons
from geness.model.result import Next, Result, refusal, require_none


@frozen
class CheckRun:
    verdict: Verdict
    evidence_id: str | None


def run_check(workspace: Workspace, name: str) -> Result[CheckRun]:
    situation = begin(workspace, lifecycle.WORKING, "running a check")
    require_none(document_reasons(situation.task, situation.written))
    (criterion,) = criteria_named(situation.contract, [name])
    if criterion.check is None:
        message = f"{name} has no command to run. `geness verify` has it observed."
        raise refusal(Code.INVALID_INPUT, name, message, Next("agent", "geness verify"))
    if criterion in situation.needless:
        return Result(CheckRun(Verdict.NOT_RUN, None), notices=(not_needed(criterion),))
    attempt = make_attempt(workspace, [criterion])
    standing = standing_of(observe(workspace), name)
    return Result(
        CheckRun(standing.verdict, standing.evidence.id if standing.evidence else None),
        (*filter(None, [standing.reason]), *attempt.reasons),
        (flaky(name),) if standing.flaky else attempt.notices,
    )


@command("run-check", changes=True)
@click.argument("criterion", metavar="AC")
def cli(workspace: Workspace, criterion: str) -> Result[CheckRun]:
    """Run one criterion's command and record the evidence.

    It counts as an attempt, as `verify` does.
    """
    return run_check(workspace, criterion)
