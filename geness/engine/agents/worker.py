"""Lending the lease to a headless worker for one session."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from geness.engine.agents.headless import hosts_for, outage, record_usage, run_session, unavailable
from geness.engine.install.integrations import unguarded_worker
from geness.engine.memory.recall import lessons_for_work
from geness.engine.task.write_guard import write_guard
from geness.engine.workspace.clock import lease_time
from geness.engine.workspace.context import Workspace
from geness.hosts.caller import WORKER_VARIABLE
from geness.model.agents.worker import SCHEMA, Report, handoff, report_in
from geness.model.codes import Code
from geness.model.lease import Lease, worker_of
from geness.model.result import Reason, refusal


def run_worker(workspace: Workspace, to_mend: Sequence[Reason]) -> Report:
    task = workspace.task()
    host = next(iter(hosts_for(workspace, task, task.contract.profile, "worker")), None)
    if host is None:
        raise unavailable("worker", "No coding agent is on PATH to do the work. Install one, or do the work yourself.")
    prompt = handoff(task, (lesson.text for lesson in lessons_for_work(workspace) or ()), to_mend)
    workspace.notices += [notice for notice in unguarded_worker(workspace, host) if notice not in workspace.notices]
    workspace.progress(f"{host} is working.", False)
    with _lent(workspace, task.id) as (worker, renew):
        session = run_session(workspace, host, "worker", prompt, SCHEMA, renew, {WORKER_VARIABLE: worker})
    report = report_in(session.stream.answer)
    said = session.detail or (f"It says: {report.summary}" if report.summary else "")
    record_usage(workspace, session, f"A worker ({host}) had the task. {said}".strip())
    # One that ran out of turns may still have got somewhere, which the checks will show.
    if session.cause in ("outage", "timeout"):
        raise outage(session)
    return report


@contextmanager
def _lent(workspace: Workspace, task_id: str) -> Iterator[tuple[str, Callable[[float], None]]]:
    """Lends the lease to a worker, and yields the worker's name and a function that renews the lease.

    That function raises once the user has given the task to another session.
    """
    runtime = workspace.runtime
    worker, renewed = worker_of(workspace.caller, workspace.writer.epoch or 0), time.monotonic()

    def hand(giver: str, taker: str) -> Lease | None:
        with workspace.transaction():
            if (lease := runtime.lease(task_id)).holder != giver:
                return None
            runtime.save_lease(task_id, lease := lease.held_by(taker, lease_time()))
        write_guard(workspace)
        return lease

    def renew(_: float) -> None:
        nonlocal renewed
        if time.monotonic() - renewed > min(max(workspace.config.lease_grace_seconds / 3, 0.25), 5):
            renewed = time.monotonic()
            if hand(worker, worker) is None:
                holder = runtime.lease(task_id).holder
                code = Code.LEASE_HELD if holder else Code.LEASE_MISSING
                raise refusal(code, holder or "lease", "The task was taken from the worker, so it was stopped.")

    try:
        hand(workspace.caller, worker)
        yield worker, renew
    finally:
        if returned := hand(worker, workspace.caller):
            workspace.writer.took_back(returned)
