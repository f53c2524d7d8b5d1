"""Preflight: whether work can begin, and how each check behaves before it does."""

from collections.abc import Iterator

from geness.engine.checks.runs import run_and_record
from geness.engine.task.changes import change_state
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.checks.evidence import Evidence, Verdict
from geness.model.codes import Code
from geness.model.holds.strays import scope_reasons
from geness.model.lifecycle import State
from geness.model.memory.paths import touch_scope
from geness.model.result import Next, Reason, Result
from geness.model.spec.contract import Mechanical
from geness.model.wording import listed


def preflight(workspace: Workspace) -> Result[None]:
    situation = observe(workspace)
    if situation.task.state is State.SPEC_APPROVED:
        change_state(workspace, situation.task, State.PREFLIGHT, "Preflight began.")
    strays = tuple(scope_reasons(situation))
    if operation := workspace.repository.operation_under_way():
        busy = Reason(Code.GIT_BUSY, operation, f"A {operation} is under way. Finish or abort it first.")
        return Result(None, (busy, *strays), next=(Next("user", "geness plan", f"Finish or abort the {operation}."),))
    if strays:
        return Result(None, strays)
    # After an amended contract, only the commands that are new have anything to tell.
    tried = {(evidence.criterion, evidence.command) for evidence in situation.evidence}
    notices: list[Reason] = []
    for criterion in situation.contract.acceptance_criteria:
        check = criterion.mechanical
        if criterion.paths and not touch_scope(criterion.paths, situation.contract.execution):
            continue
        if check and check.preflight and (criterion.id, workspace.portable(check.command)) not in tried:
            evidence = run_and_record(workspace, criterion, check, "preflight")
            notices += _notices(check, evidence, has_work=bool(situation.work.changes))
    return Result(None, notices=tuple(notices))


def _notices(check: Mechanical, evidence: Evidence, *, has_work: bool) -> Iterator[Reason]:
    name = evidence.criterion
    if evidence.written:
        message = f"Its check wrote {listed(evidence.written)}. List that in `generated`, or write it elsewhere."
        yield Reason(Code.CHECK_WRITES_FILES, name, message)
    if evidence.verdict is Verdict.INDETERMINATE and evidence.cause != "tree_changed":
        message = f"{evidence.detail} If the work will add what it runs, all is well."
        yield Reason(Code.CHECK_CANNOT_RUN, name, message)
    if evidence.verdict is Verdict.PASS and not (check.regression or has_work):
        message = (
            "It passes before any work, so the work must add a test that it runs. "
            "If it is only meant to keep passing, mark it `regression = true`."
        )
        yield Reason(Code.PASSES_BEFORE_WORK, name, message)
