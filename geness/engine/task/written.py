"""The contract or plan that a command is about: the one in a FILE, else the task's own."""

from geness.engine.task.away import written_of
from geness.engine.workspace.context import Workspace
from geness.model.formats.readers import read_contract, read_plan
from geness.model.formats.text import Text
from geness.model.result import Refusal, Result
from geness.model.spec.contract import Contract
from geness.model.spec.plan import Plan


def contract_in(workspace: Workspace, given: Text | None) -> Contract:
    if given:
        return read_contract(given)
    written = written_of(workspace, workspace.task())
    if written.contract is None:
        raise Refusal(Result(None, written.contract_problems))
    return written.contract


def plan_in(workspace: Workspace, given: Text | None) -> Plan:
    if given:
        return read_plan(given)
    written = written_of(workspace, workspace.task())
    if written.plan is None:
        raise Refusal(Result(None, written.plan_problems))
    return written.plan
