"""Recording that a step of the plan is finished."""

from attrs import evolve

from geness.engine.task.changes import record
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.holds.steps import finish_reasons
from geness.model.result import Result, refusal, unchanged
from geness.model.wording import phrase, suggestion


def finish_step(workspace: Workspace, name: str, *, is_unchanged: bool) -> Result[None]:
    situation = observe(workspace)
    task = situation.task
    steps = {step.id: step for step in task.steps}
    if name not in steps:
        raise refusal(
            Code.INVALID_INPUT,
            name,
            phrase("The plan has no step {name}. {own_hint}", name=name, own_hint=suggestion(name, steps)),
        )
    step = steps[name]
    if step in task.finished_steps:
        return Result(None, notices=(unchanged(name, phrase("This step is finished already.")),))
    reasons = tuple(finish_reasons(situation, step, unchanged=is_unchanged))
    if not reasons:
        summary = (
            phrase("Finished {name}, said to need no change.", name=name)
            if is_unchanged
            else phrase("Finished {name}.", name=name)
        )
        record(workspace, evolve(task, finished_steps=(*task.finished_steps, step)), "step", summary)
    return Result(None, reasons)
