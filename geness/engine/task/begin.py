"""The first steps of every command that changes a task: wait for its turn, check the state, and take the lease."""

from collections.abc import Collection

from geness.engine.task.changes import change_state
from geness.engine.task.lease import take_lease, take_turn
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model.codes import Code
from geness.model.holds.gates import state_reasons
from geness.model.lease import lease_reasons
from geness.model.lifecycle import State
from geness.model.result import Next, Reason, Result, require_none
from geness.model.situation import Situation
from geness.model.wording import phrase


def begin(workspace: Workspace, allowed: Collection[State], action: str) -> Situation:
    task = take_turn(workspace)
    lease = workspace.runtime.lease(task.id)
    require_none((*state_reasons(task, allowed, action), *lease_reasons(lease, workspace.caller)))
    take_lease(workspace).require()
    situation = observe(workspace)
    if situation.lost and task.state is not State.FAILED:
        change_state(
            workspace,
            situation.task,
            State.FAILED,
            phrase("The task's {own_part} was lost.", own_part=situation.lost[0].subject),
        )
        require_none(() if State.FAILED in allowed else situation.lost)
        return observe(workspace)
    return situation


def check_no_active_task(workspace: Workspace) -> Result[None]:
    active = workspace.active_task()
    if active is None:
        return Result(None)
    message = phrase(
        "{slug} is active in this workspace. Finish, pause or cancel it, or use another git worktree.", slug=active.slug
    )
    pause = Next(
        "agent",
        f"geness pause --task {active.id}",
        phrase("Pause {slug} only if whoever asked for it agrees.", slug=active.slug),
    )
    return Result(None, (Reason(Code.TASK_ACTIVE, active.id, message),), next=(pause,))
