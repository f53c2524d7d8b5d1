"""What earlier tasks mean for a new one: the guarantees for its card, and the decisions for its agent."""

from collections.abc import Iterator
from functools import cached_property

from geness.engine.guarantees.catalog import read_catalog
from geness.engine.task.history import read_request
from geness.engine.workspace.context import Workspace
from geness.model.checks.keeping import Keeping
from geness.model.guarantees.catalog import Catalog
from geness.model.guarantees.picking import pick_for, supersession_reasons, unpacked
from geness.model.guarantees.recall import Earlier, earlier_decisions
from geness.model.result import Reason
from geness.model.spec.contract import Contract


class Past:
    """The completed tasks, as the workspace's task sees them. Their folders are read once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._task = workspace, workspace.task()

    @cached_property
    def _catalog(self) -> Catalog:
        catalog = read_catalog(self._workspace, self._task.id)
        self._workspace.notices += catalog.notices
        return catalog

    def keeping_for(self, contract: Contract) -> Keeping:
        seconds, approved = self._workspace.config.guarantee_seconds, unpacked(self._task.keeping)
        return pick_for(contract, self._catalog, approved, seconds).keeping

    def reasons_against(self, contract: Contract) -> Iterator[Reason]:
        return supersession_reasons(contract, self._catalog, self._task.contract)

    def decisions_for(self, contract: Contract | None = None) -> tuple[Earlier, ...]:
        request = read_request(self._workspace, self._task).text
        return earlier_decisions(self._catalog, request, contract or Contract())
