import click
from attrs import evolve, frozen

from geness.model import gates, lifecycle
from geness.model.codes import Code
from geness.model.lifecycle import State
from geness.model.memory.retrieval import Told
from geness.model.plan import Step
from geness.model.result import Reason, Result, refusal, require_none, unchanged
from geness.model.situation import Situation
from geness.model.task import Task
from geness.model.wording import suggestion
from geness.plumbing.attempts import open_successor
from geness.plumbing.begin import begin
from geness.plumbing.changes import change_state, record
from geness.plumbing.command import command
from geness.plumbing.history import read_note
from geness.plumbing.inputs import words
from geness.plumbing.observe import observe
from geness.plumbing.recall import lessons_for_work
from geness.plumbing.workspace import Workspace
from geness.plumbing.write_checkpoint import write_checkpoint
from geness.porcelain.plan import plan


@frozen
class Progress:
    goal: str
    allowed_scope: tuple[str, ...]
    forbidden_scope: tuple[str, ...]
    ready: tuple[Step, ...]
    finished: tuple[str, ...]
    open: tuple[str, ...]
    lessons: tuple[Told, ...] | None = ()


def impl(workspace: Workspace, *, finish: str = "", is_unchanged: bool = False, note: str = "") -> Result[object]:
    task = begin(workspace, lifecycle.PLANNING | lifecycle.PLANNED, "`impl`").task
    planned: Result[object] = plan(workspace) if task.state in lifecycle.PLANNING else Result(None)
    if planned.reasons:
        return planned
    situation = observe(workspace)
    task = situation.task
    require_none(gates.document_reasons(task, situation.written))
    if task.state is State.PLAN_APPROVED:
        change_state(workspace, task, State.RUNNING, "Work began.")
    else:
        open_successor(workspace, task)
    finished = _finish(workspace, observe(workspace), finish, is_unchanged=is_unchanged) if finish else Result(None)
    if note and not finished.reasons and read_note(workspace) != workspace.portable(note):
        write_checkpoint(workspace, note=note)
    progress = evolve(_progress(workspace.task()), lessons=() if finish else lessons_for_work(workspace))
    return Result(progress, finished.reasons, (*planned.notices, *finished.notices))


def _progress(task: Task) -> Progress:
    execution, waiting = task.contract.execution, task.open_steps
    return Progress(
        task.contract.goal,
        execution.allowed_scope,
        execution.forbidden_scope,
        task.ready_steps,
        finished=tuple(step.id for step in task.steps if step not in waiting),
        open=tuple(step.id for step in waiting),
    )


def _finish(workspace: Workspace, situation: Situation, name: str, *, is_unchanged: bool) -> Result[None]:
    task = situation.task
    steps = {step.id: step for step in task.steps}
    if name not in steps:
        raise refusal(Code.INVALID_INPUT, name, f"The plan has no step {name}. {suggestion(name, steps)}")
    step = steps[name]
    if step in task.finished_steps:
        return Result(None, notices=(unchanged(name, "This step is finished already."),))
    reasons: tuple[Reason, ...] = tuple(gates.finish_reasons(situation, step, unchanged=is_unchanged))
    if not reasons:
        summary = f"Finished {name}{', said to need no change' if is_unchanged else ''}."
        record(workspace, evolve(task, finished_steps=(*task.finished_steps, step)), "step", summary)
    return Result(None, reasons)


@command("impl", changes=True)
@click.option("--finish", metavar="STEP", help="Record that a step is done.")
@click.option("--unchanged", "is_unchanged", is_flag=True, help="With --finish: the step needed no change.")
@click.option("--note", metavar="TEXT", help="What whoever resumes should know.")
def cli(workspace: Workspace, finish: str | None, is_unchanged: bool, note: str | None) -> Result[object]:
    """Start the work, give the ready steps, and record progress."""
    if is_unchanged and not finish:
        raise click.UsageError("--unchanged goes with --finish STEP.")
    return impl(workspace, finish=words(finish, "--finish"), is_unchanged=is_unchanged, note=words(note, "--note"))
