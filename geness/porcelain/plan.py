import click
from attrs import evolve, frozen

from geness.engine.approvals.submission import submit_plan
from geness.engine.checks.preflight import preflight
from geness.engine.command.decorator import command
from geness.engine.memory.recall import lessons_for_work
from geness.engine.task.begin import begin
from geness.engine.task.write_blocks import write_plan
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model import lifecycle
from geness.model.formats.text import Text
from geness.model.holds.documents import contract_change_reasons
from geness.model.lifecycle import State
from geness.model.memory.retrieval import Told
from geness.model.result import Result, require_none, unchanged
from geness.plumbing.check_contract import Checked
from geness.plumbing.check_plan import check_plan


@frozen
class Planned:
    digest: str
    profile: str
    lessons: tuple[Told, ...] | None


def plan(workspace: Workspace, given: Text | None = None) -> Result[Planned]:
    situation = begin(workspace, lifecycle.PLANNING | lifecycle.PLANNED, "`plan`")
    task = situation.task
    require_none(contract_change_reasons(task, situation.written))
    if given:
        write_plan(workspace, given)
    checked = check_plan(workspace)
    needs_preflight = task.state in (State.SPEC_APPROVED, State.PREFLIGHT)
    lessons = lessons_for_work(workspace, required=needs_preflight)
    if task.state in lifecycle.PLANNED and checked.data.digest == task.digests[1]:
        return _with(lessons, checked).noting(unchanged("plan", "This plan is approved already."))
    flight = preflight(workspace) if needs_preflight else Result(None)
    with workspace.transaction():
        # The checks took time, in which plan.md may have changed.
        checked = check_plan(workspace)
        reasons = (*flight.reasons, *checked.reasons) or submit_plan(workspace, checked.data.digest)
    return evolve(_with(lessons, checked), reasons=reasons, notices=flight.notices, next=flight.next)


def _with(lessons: tuple[Told, ...] | None, checked: Result[Checked]) -> Result[Planned]:
    return Result(Planned(checked.data.digest, checked.data.profile, lessons), checked.reasons, checked.notices)


@command("plan", changes=True)
@click.argument("file", required=False)
def cli(workspace: Workspace, file: str | None) -> Result[Planned]:
    """Run preflight, check the plan and have it approved.

    The plan is the `toml geness:plan` block of the task's plan.md; with no steps, it is one step. A
    Markdown, TOML or JSON FILE replaces that block first.
    """
    return plan(workspace, read_optional_file(file))
