"""The states of a task and the one table of edges between them."""

from enum import StrEnum


class State(StrEnum):
    INITIALIZING = "INITIALIZING"
    INTERVIEWING = "INTERVIEWING"
    SPEC_READY = "SPEC_READY"
    SPEC_APPROVED = "SPEC_APPROVED"
    PREFLIGHT = "PREFLIGHT"
    PLAN_READY = "PLAN_READY"
    PLAN_APPROVED = "PLAN_APPROVED"
    RUNNING = "RUNNING"
    VERIFYING = "VERIFYING"
    COMPLETED = "COMPLETED"
    PAUSED = "PAUSED"
    BLOCKED = "BLOCKED"
    REOPENED = "REOPENED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


ENDED = frozenset({State.COMPLETED, State.CANCELLED})
UNFINISHED = frozenset(State) - ENDED
ACTIVE = UNFINISHED - {State.PAUSED}
DRAFTING = frozenset({State.INTERVIEWING, State.SPEC_READY, State.REOPENED})
PLANNING = frozenset({State.SPEC_APPROVED, State.PREFLIGHT, State.PLAN_READY})
WORKING = frozenset({State.RUNNING, State.VERIFYING})
PLANNED = WORKING | {State.PLAN_APPROVED}
APPROVED = PLANNING | PLANNED | {State.BLOCKED}

# For each state, the states that lead to it. Resuming returns to the one that was paused.
EDGES: dict[State, frozenset[State]] = {
    State.INITIALIZING: frozenset(),
    State.INTERVIEWING: frozenset({State.INITIALIZING, State.SPEC_READY, State.REOPENED}),
    State.SPEC_READY: frozenset({State.INTERVIEWING, State.REOPENED}),
    State.SPEC_APPROVED: frozenset({State.SPEC_READY}),
    State.PREFLIGHT: frozenset({State.SPEC_APPROVED}),
    State.PLAN_READY: PLANNED | {State.PREFLIGHT},
    State.PLAN_APPROVED: frozenset({State.PLAN_READY}),
    State.RUNNING: frozenset({State.PLAN_APPROVED, State.VERIFYING, State.BLOCKED, State.COMPLETED}),
    State.VERIFYING: frozenset({State.RUNNING, State.BLOCKED, State.COMPLETED}),
    State.COMPLETED: frozenset({State.VERIFYING}),
    State.PAUSED: ACTIVE,
    State.BLOCKED: WORKING,
    State.REOPENED: APPROVED | {State.FAILED},
    State.FAILED: ACTIVE - {State.FAILED},
    State.CANCELLED: UNFINISHED,
}

_BY_USER = ((State.FAILED, State.REOPENED), (State.COMPLETED, State.RUNNING))

STAGES = ("brief", "contract", "plan", "impl", "verify", "done")
STAGE_OF = {
    State.INITIALIZING: "brief",
    State.INTERVIEWING: "brief",
    State.SPEC_READY: "contract",
    State.SPEC_APPROVED: "contract",
    State.REOPENED: "contract",
    State.PREFLIGHT: "plan",
    State.PLAN_READY: "plan",
    State.PLAN_APPROVED: "plan",
    State.RUNNING: "impl",
    State.VERIFYING: "verify",
    State.COMPLETED: "done",
}


def allows(source: State, target: State, *, by_user: bool = False, paused_from: State | None = None) -> bool:
    if source is State.PAUSED and target is paused_from:
        return True
    users_alone = target is State.CANCELLED or (source, target) in _BY_USER
    return source in EDGES[target] and (by_user or not users_alone)
