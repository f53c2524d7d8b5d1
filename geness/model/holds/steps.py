"""The hold on open steps, and what keeps one from being finished."""

from collections.abc import Iterator

from geness.model import scope
from geness.model.codes import Code
from geness.model.holds.hold import Hold
from geness.model.result import Reason
from geness.model.situation import Situation
from geness.model.spec.plan import Step
from geness.model.task import Task
from geness.model.wording import listed, phrase


def finish_reasons(situation: Situation, step: Step, *, unchanged: bool) -> Iterator[Reason]:
    for other in situation.task.open_steps:
        if other.id in step.depends_on:
            yield Reason(Code.STEP_OPEN, other.id, phrase("{step} depends on it. Finish it first.", step=step.id))
    if step.paths and not unchanged and not any(scope.matches(step.paths, path) for path in situation.work.changes):
        message = phrase(
            "Nothing changed in {name_list}. Do the step, or add --unchanged if none was needed.",
            name_list=listed(step.paths),
        )
        yield Reason(Code.STEP_UNTOUCHED, step.id, message)


def step_reasons(task: Task) -> Iterator[Reason]:
    if not task.plan.is_derived:
        for step in task.open_steps:
            yield Reason(Code.STEP_OPEN, step.id, phrase("This step is not finished: {outcome}", outcome=step.outcome))


OPEN_STEPS = Hold(
    (Code.STEP_OPEN,),
    lambda situation: step_reasons(situation.task),
    advice=None,
    stops_verify=lambda _reason, _verification: False,
    is_notice_of_verify=True,
    # A worker is given the ready steps in any case.
    tells_worker=lambda _reason, _situation: False,
)
