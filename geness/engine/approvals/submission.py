"""Submitting a contract or a plan that has passed its gate.

Each step returns the reason for any card that it raised.
"""

import os
import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import evolve

from geness.engine.approvals.answers import with_plan_approved
from geness.engine.approvals.requests import ask_user
from geness.engine.task.changes import change_state, record
from geness.engine.task.observe import observe
from geness.engine.task.transitions import reopen_for_amendment
from geness.engine.task.written import contract_in, plan_in
from geness.engine.workspace.context import Workspace
from geness.model.checks.keeping import Keeping
from geness.model.lifecycle import State
from geness.model.result import Reason
from geness.model.spec.plan_gate import policy_approves

if TYPE_CHECKING:
    from geness.engine.guarantees.offer import Past


def submit_contract(workspace: Workspace, digest: str, past: "Past | None" = None) -> tuple[Reason, ...]:
    from geness.engine.guarantees.offer import Past

    offered = (past or Past(workspace)).keeping_for(contract_in(workspace, None))
    with workspace.transaction():
        task = reopen_for_amendment(workspace, workspace.task())
        # Kept with the task, because the terminal in which the user reads the card may have another PATH.
        ready = evolve(task, missing_programs=tuple(_missing_programs(workspace)))
        ready = evolve(ready, offered=Keeping() if task.keeps_approval_for(digest) else offered)
        if task.state is not State.SPEC_READY:
            task = change_state(workspace, ready, State.SPEC_READY, "The contract is ready for the user.")
        elif ready != task:
            task = record(
                workspace, ready, "checkpoint", "The checks' programs and the guarantees were looked up again."
            )
        if not task.keeps_approval_for(digest):
            return (ask_user(workspace, "contract"),)
        change_state(workspace, task, State.SPEC_APPROVED, "The approved contract was restored.")
    return ()


def submit_plan(workspace: Workspace, digest: str) -> tuple[Reason, ...]:
    with workspace.transaction():
        task = workspace.task()
        if task.state is not State.PLAN_READY:
            task = change_state(workspace, task, State.PLAN_READY, "The plan is valid.")
        was_changed = task.changed_before_approval
        if digest == task.digests[1]:
            change_state(workspace, task, State.PLAN_APPROVED, "The plan has its approval already.")
        elif policy_approves(plan_in(workspace, None), task.contract, changed_before_approval=was_changed):
            approved = with_plan_approved(observe(workspace), task, "policy", "policy")
            change_state(workspace, approved, State.PLAN_APPROVED, "Policy approved the plan.")
        else:
            return (ask_user(workspace, "plan"),)
    return ()


def _missing_programs(workspace: Workspace) -> Iterator[tuple[str, str]]:
    from geness.model.spec.bash import programs_of

    folders = os.pathsep.join(str(workspace.root / folder) for folder in os.get_exec_path(workspace.environment))
    for criterion in contract_in(workspace, None).acceptance_criteria:
        for program in programs_of(criterion.check.command) if criterion.check else ():
            if shutil.which(program, path=folders) is None:
                yield criterion.id, program
