"""Having the other host review a contract, where its profile asks for that."""

from attrs import evolve

from geness.engine.agents.headless import outage, record_usage, run_session
from geness.engine.task.changes import record
from geness.engine.task.lease import heartbeat
from geness.engine.task.tasks import append_entries
from geness.engine.task.transitions import reopen_for_amendment
from geness.engine.task.written import contract_in
from geness.engine.workspace.context import Workspace
from geness.hosts.profiles import named_host
from geness.model.agents.reviewer import SCHEMA, questions_in, reviewers_prompt
from geness.model.wording import counted


def review_contract(workspace: Workspace) -> bool:
    """Has the contract reviewed if its agent profile names a reviewer, and returns whether that raised questions.

    A task is reviewed only once, since a reviewer can always find one more question.
    """
    task, contract = workspace.task(), contract_in(workspace, None)
    host = named_host(contract.profile, "reviewer")
    if host is None or task.is_reviewed:
        return False
    ledger = workspace.runtime.ledger(task.id)
    beat = heartbeat(workspace, "The contract", f"reviewed by {host}")
    session = run_session(workspace, host, "reviewer", reviewers_prompt(contract, ledger), SCHEMA, beat)
    questions = None if session.cause else questions_in(session.stream.answer, ledger, host)
    if questions is None:
        record_usage(workspace, session, f"{host} could not review the contract.")
        raise outage(session._replace(detail=session.detail or "Its answer was not a review."))
    with workspace.transaction():
        record_usage(
            workspace, session, f"{host} reviewed the contract, and had {counted(len(questions), 'question')}."
        )
        task = record(workspace, evolve(workspace.task(), is_reviewed=True), "checkpoint", "The review is over.")
        if questions:
            reopen_for_amendment(workspace, task)
        return bool(append_entries(workspace, questions, "the review"))
