"""The plan, and the one that is derived where none is written."""

from typing import Literal

from geness.model.spec.contract import Contract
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
        criteria = tuple(criterion.id for criterion in contract.acceptance_criteria)
        return self.steps or (Step("S-1", contract.goal, criteria, contract.execution.allowed_scope),)
