"""Runs one command and completes its result with the task, the pending requests and what is next."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from attrs import evolve

from geness.engine.approvals.pending import pending_about_lessons, pending_about_task
from geness.engine.task.observe import observe
from geness.engine.workspace.context import Workspace
from geness.model import lifecycle
from geness.model.codes import Code, exit_status
from geness.model.guidance import START, after_outage, answering, next_steps
from geness.model.lifecycle import State
from geness.model.request import Request
from geness.model.result import Next, Reason, Refusal, Result, refusal
from geness.model.task import Task
from geness.model.wording import phrase
from geness.store.documents import projections_lag
from geness.store.files import remove_leftovers

_DETACHED = "a detached HEAD"


class Report(NamedTuple):
    command: str
    result: Result[object]
    task: Task | None = None
    # What awaits the user, the request that this command raised first.
    requests: tuple[Request, ...] = ()

    @property
    def exit_status(self) -> int:
        return max((exit_status(reason.code) for reason in self.result.reasons), default=0)


def respond(name: str, workspace: Workspace, action: Callable[[Workspace], Result[object]], *, changes: bool) -> Report:
    with workspace.held:
        try:
            with naming_io_errors():
                report = Report(name, action(workspace))
        except Refusal as refused:
            report = Report(name, refused.result)
        if not workspace.is_open:
            return report
        try:
            with naming_io_errors():
                report = report._replace(task=None if workspace.is_about_a_record else workspace.find_task())
                if report.exit_status < 3:
                    report = _completed(report, workspace, changes=changes)
                    report = _with_lessons_settled(report, workspace, changes=changes)
        except Refusal as refused:
            workspace.notices += refused.result.reasons
            report = _as_last_seen(report, workspace)
        # What the command did stands. Trouble that came beside it or after it is told, once.
        told = (*report.result.reasons, *report.result.notices)
        untold = (notice for notice in dict.fromkeys(workspace.notices) if notice not in told)
        return report._replace(result=report.result.noting(*untold))


def ways_to_go_on(workspace: Workspace) -> tuple[Next, ...]:
    """Returns the next steps for a workspace whose default task has ended, or that has none: resume or start one."""
    paused = workspace.runtime.tasks(workspace.id, State.PAUSED)
    return (*(Next("agent", f"geness resume --task {task.id}") for task in reversed(paused)), START)


def _completed(report: Report, workspace: Workspace, *, changes: bool) -> Report:
    task, result = report.task, report.result
    # It judges the index, and must not wait for the whole tree to be read.
    if report.command == "check-commit":
        return report
    if task and workspace.removed_root:
        return _of_a_removed_worktree(report, workspace, task)
    if task and (changes or (report.command == "status" and projections_lag(workspace.root, task))):
        _write_derived(workspace, task)
    if task is None or (task.state in lifecycle.ENDED and not workspace.runtime.awaits_revision(task)):
        needs_way_out = result.reasons and not result.next
        return report._replace(result=evolve(result, next=ways_to_go_on(workspace))) if needs_way_out else report
    situation = observe(workspace)
    is_under_way = task.state in lifecycle.UNFINISHED and not situation.written.way_back
    if is_under_way and (branch := workspace.repository.branch) != task.branch:
        message = phrase(
            "The task began on {first}, and this is {now}.",
            first=task.branch or _DETACHED,
            now=branch or _DETACHED,
        )
        result = result.noting(Reason(Code.BRANCH_CHANGED, branch or "HEAD", message))
    raised = [reason.subject for reason in result.reasons if reason.code is Code.APPROVAL_REQUIRED]
    requests = sorted(pending_about_task(workspace, situation), key=lambda request: request.code not in raised)
    if report.command in ("approve", "reject"):
        # The user only answered; what comes next is for the session that has the task.
        situation = evolve(situation, caller=situation.lease.holder or situation.caller)
    steps = result.next or after_outage(report.command, result.reasons) or next_steps(situation, requests)
    return report._replace(result=evolve(result, next=steps), requests=tuple(requests))


def _of_a_removed_worktree(report: Report, workspace: Workspace, task: Task) -> Report:
    from geness.engine.task.write_guard import unlist_removed, write_guard

    unlist_removed(workspace, task)
    write_guard(workspace)
    requests = tuple(pending_about_task(workspace, observe(workspace)))
    steps = tuple(map(answering, requests)) or (Next("agent", "geness status --all"),)
    return report._replace(result=evolve(report.result, next=steps), requests=requests)


def _as_last_seen(report: Report, workspace: Workspace) -> Report:
    """Completes the report with the task as it was last read.

    This is for when the state cannot be read any more, as after a commit that a full disk cut short.
    """
    if report.exit_status == 1 and not report.result.next:
        again = Next("agent", "geness status", phrase("Mend what the notices name."))
        report = report._replace(result=evolve(report.result, next=(again,)))
    return report._replace(task=report.task or workspace.last_seen)


def _write_derived(workspace: Workspace, task: Task) -> None:
    """Writes the task's generated documents and the hooks' write guard, and turns a failure into a notice.

    The next command writes both again, so a failure stops neither the other write nor the task.
    """
    from geness.engine.task.documents import write_projections
    from geness.engine.task.write_guard import write_guard

    remove_leftovers(workspace.root / task.folder)
    for write in (write_projections, write_guard):
        try:
            with naming_io_errors():
                write(workspace)
        except Refusal as refused:
            workspace.notices += refused.result.reasons


def _with_lessons_settled(report: Report, workspace: Workspace, *, changes: bool) -> Report:
    """Logs the lessons that this command, or one that crashed, has verified, and adds lesson cards to the report.

    Only `lesson`, `status`, `approve` and `reject` list those cards, since a card about a lesson holds up no task.
    """
    if changes and workspace.runtime.has_unsettled_lessons():
        from geness.engine.memory.lookup import settle

        settle(workspace)
    if report.command.split()[0] not in ("lesson", "status", "approve", "reject"):
        return report
    raised = [reason.subject for reason in report.result.reasons]
    requests = (*report.requests, *pending_about_lessons(workspace))
    return report._replace(requests=tuple(sorted(requests, key=lambda request: request.code not in raised)))


@contextmanager
def naming_io_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = str(error.filename or "a file")
        message = phrase(
            "Geness could not use {place}: {strerror}. Mend that and run the command again.",
            place=place,
            strerror=error.strerror or error,
        )
        raise refusal(Code.IO_FAILED, place, message) from error
