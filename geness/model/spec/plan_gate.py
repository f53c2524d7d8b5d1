"""Whether a plan fits its contract, and who may approve it."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from geness.model import scope
from geness.model.codes import Code
from geness.model.result import Reason
from geness.model.spec.contract import Contract
from geness.model.spec.plan import Plan, Step
from geness.model.wording import phrase


def plan_reasons(plan: Plan, contract: Contract) -> Iterator[Reason]:
    if plan.is_derived:
        return
    for subject, message in (
        *_step_problems(plan.steps, contract),
        *_whole_problems(plan.steps_for(contract), contract),
    ):
        yield Reason(Code.PLAN_INVALID, subject, message)


def policy_approves(plan: Plan, contract: Contract, *, changed_before_approval: bool) -> bool:
    has_effects = any(step.effects for step in plan.steps)
    return contract.execution.plan_approval == "policy" and not has_effects and not changed_before_approval


def _step_problems(steps: Sequence[Step], contract: Contract) -> Iterator[tuple[str, str]]:
    criteria = {criterion.id for criterion in contract.acceptance_criteria}
    names = {step.id for step in steps}
    execution = contract.execution
    for step in steps:
        if not step.outcome:
            yield step.id, phrase("Say in `outcome` what this step achieves.")
        for name in step.ac_refs:
            if name not in criteria:
                yield step.id, phrase("`ac_refs` names {name}, which is not a criterion of the contract.", name=name)
        for name in step.depends_on:
            if name not in names:
                yield step.id, phrase("`depends_on` names {name}, which is not a step.", name=name)
        for pattern in step.paths:
            path = "/".join(scope.segments(pattern))
            if problem := scope.pattern_problem(pattern):
                yield (
                    step.id,
                    phrase(
                        "`{pattern}` {own_problem}. Write it from the root, like `src/app.py`.",
                        pattern=pattern,
                        own_problem=problem,
                    ),
                )
            elif not execution.covers(path):
                outside = scope.outside_because(execution.allowed_scope, execution.forbidden_scope, path)
                yield (
                    step.id,
                    phrase("{own_outside}. Narrow the step, or change the scope in spec.md.", own_outside=outside),
                )


def _whole_problems(steps: Sequence[Step], contract: Contract) -> Iterator[tuple[str, str]]:
    covered = {name for step in steps for name in step.ac_refs}
    for criterion in contract.required_criteria:
        if criterion.id not in covered and not criterion.is_guard:
            yield criterion.id, phrase("No step covers this required criterion. Name it in a step's `ac_refs`.")
    try:
        TopologicalSorter({step.id: step.depends_on for step in steps}).prepare()
    except CycleError as cycle:
        path = cycle.args[1]
        yield (
            path[0],
            phrase("The steps wait for each other ({names}). Remove one `depends_on`.", names=" → ".join(path)),
        )
