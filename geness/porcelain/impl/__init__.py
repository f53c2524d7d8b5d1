from functools import partial

import click
from attrs import evolve, frozen

from geness.engine.command.decorator import command
from geness.engine.memory.recall import lessons_for_work
from geness.engine.task.begin import begin
from geness.engine.task.history import read_note
from geness.engine.task.observe import observe
from geness.engine.task.steps import finish_step
from geness.engine.task.transitions import begin_work
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.inputs import words
from geness.model import lifecycle
from geness.model.holds.documents import document_reasons
from geness.model.memory.retrieval import Told
from geness.model.result import Result, require_none
from geness.model.spec.plan import Step
from geness.model.task import Task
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
    require_none(document_reasons(task, situation.written))
    begin_work(workspace, task)
    finished = finish_step(workspace, finish, is_unchanged=is_unchanged) if finish else Result(None)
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


@command("impl", changes=True)
@click.option("--finish", metavar="STEP", help="Record that a step is done.")
@click.option("--unchanged", "is_unchanged", is_flag=True, help="With --finish: the step needed no change.")
@click.option("--note", metavar="TEXT", help="What whoever resumes should know.")
@click.option("--delegate", is_flag=True, help="Have a headless agent do the ready steps. The profile says which.")
@click.option("--until-done", is_flag=True, help="With --delegate: go on until it is done, blocked or needs the user.")
def cli(
    workspace: Workspace, finish: str | None, is_unchanged: bool, note: str | None, delegate: bool, until_done: bool
) -> Result[object]:
    """Start the work, give the ready steps, and record progress."""
    if is_unchanged and not finish:
        raise click.UsageError("--unchanged goes with --finish STEP.")
    if until_done and not delegate:
        raise click.UsageError("--until-done goes with --delegate.")
    start = partial(
        impl, workspace, finish=words(finish, "--finish"), is_unchanged=is_unchanged, note=words(note, "--note")
    )
    if not delegate:
        return start()
    from geness.porcelain.impl import delegate as delegation

    return (delegation.until_done if until_done else delegation.delegate)(workspace, start)
