"""The plan, and the one that is derived where none is written."""

from typing import Literal

from attrs import evolve

from geness.model.spec.contract import DEFAULT_PREFIX, Contract
from geness.model.spec.fields import Name, PathPattern, Prose
from geness.model.values import frozen


@frozen
class Step:
    id: Name
    outcome: Prose = ""
    ac_refs: tuple[Name, ...] = ()
    paths: tuple[PathPattern, ...] = ()
    depends_on: tuple[Name, ...] = ()
    effects: tuple[Literal["external_write", "destructive", "security"], ...] = ()


@frozen
class Plan:
    """A plan block as it is written. With no steps, it stands for the derived plan."""

    steps: tuple[Step, ...] = ()

    @property
    def is_derived(self) -> bool:
        return not self.steps

    def steps_for(self, contract: Contract) -> tuple[Step, ...]:
        """Returns the plan's steps for a contract. A plan with none gets one step for the whole contract.

        The project's standing criteria are about the whole work, so those that no step names go to the last.
        """
        if not self.steps:
            criteria = tuple(criterion.id for criterion in contract.acceptance_criteria)
            return (Step("S-1", contract.goal, criteria, contract.execution.allowed_scope),)
        *earlier, last = self.steps
        named = {name for step in self.steps for name in step.ac_refs}
        standing = (item.id for item in contract.required_criteria if item.id.startswith(DEFAULT_PREFIX))
        return (*earlier, evolve(last, ac_refs=(*last.ac_refs, *(name for name in standing if name not in named))))
