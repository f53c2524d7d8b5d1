import click
from attrs import evolve, frozen

from geness.engine.approvals.answers import with_plan_approved
from geness.engine.approvals.requests import ask_user
from geness.engine.checks.preflight import preflight
from geness.engine.command.decorator import command
from geness.engine.memory.recall import lessons_for_work
from geness.engine.task.begin import begin
from geness.engine.task.changes import change_state
from geness.engine.task.observe import observe
from geness.engine.task.write_blocks import write_plan
from geness.engine.task.written import plan_in
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import read_optional_file
from geness.model import gates, lifecycle
from geness.model.formats.text import Text
from geness.model.lifecycle import State
from geness.model.memory.retrieval import Told
from geness.model.result import Reason, Result, require_none, unchanged
from geness.model.spec.plan_gate import policy_approves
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
    require_none(gates.contract_change_reasons(task, situation.written))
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
        reasons = (*flight.reasons, *checked.reasons) or _seek_approval(workspace, checked.data.digest)
    return evolve(_with(lessons, checked), reasons=reasons, notices=flight.notices, next=flight.next)


def _with(lessons: tuple[Told, ...] | None, checked: Result[Checked]) -> Result[Planned]:
    return Result(Planned(checked.data.digest, checked.data.profile, lessons), checked.reasons, checked.notices)


def _seek_approval(workspace: Workspace, digest: str) -> tuple[Reason, ...]:
    task = workspace.task()
    if task.state is not State.PLAN_READY:
        task = change_state(workspace, task, State.PLAN_READY, "The plan passed its gate.")
    if digest == task.digests[1]:
        change_state(workspace, task, State.PLAN_APPROVED, "The plan has its approval already.")
    elif policy_approves(plan_in(workspace, None), task.contract, changed_before_approval=task.changed_before_approval):
        approved = with_plan_approved(observe(workspace), task, "policy", "policy")
        change_state(workspace, approved, State.PLAN_APPROVED, "Policy approved the plan.")
    else:
        return (ask_user(workspace, "plan"),)
    return ()


@command("plan", changes=True)
@click.argument("file", required=False)
def cli(workspace: Workspace, file: str | None) -> Result[Planned]:
    """Run preflight, check the plan and have it approved.

    The plan is the `toml geness:plan` block of the task's plan.md; with no steps, it is one step. A
    Markdown, TOML or JSON FILE replaces that block first.
    """
    return plan(workspace, read_optional_file(file))
