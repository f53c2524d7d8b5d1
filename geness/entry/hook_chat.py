"""What Geness says in a host's chat: at the start of a session, at a stop, and on the user's answer."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from geness.engine.approvals.pending import pending_about_lessons, pending_about_task
from geness.engine.approvals.requests import requests_to_answer, stale
from geness.engine.command.respond import respond
from geness.engine.task.observe import observe
from geness.engine.task.sessions import mark_shown, note_sending_back
from geness.engine.workspace.context import Workspace
from geness.hosts.common import ANSWER_SKILLS
from geness.hosts.registry import host_named
from geness.model import lifecycle
from geness.model.approvals.requests import pending_requests
from geness.model.guidance import answering, next_steps
from geness.model.holds.gates import holding_reasons
from geness.model.request import Answer, Request
from geness.model.result import Next, Result
from geness.model.speech import retold, tr
from geness.model.wording import listed, phrase, shortened, visible

_LONGEST_NOTE = 1000


class Chat(NamedTuple):
    """The details of a chat that differ between hosts."""

    channel: str
    skill_prefix: str
    longest_message: int


class Reply(NamedTuple):
    user: str = ""
    agent: str = ""
    # Stops the event, with this as the reason.
    block: str = ""


def opening_note(workspace: Workspace) -> Reply:
    situation = observe(workspace, may_parse=False)
    task, contract = situation.task, situation.contract
    if task.state not in lifecycle.ACTIVE:
        return Reply()
    scope = shortened(listed(contract.execution.allowed_scope, 8), 180) if task.is_approved else "nothing yet"
    pending = pending_requests(situation)
    step = next_steps(situation, pending)[0]
    note = (
        f"Geness: the task {task.slug} is {task.state} ({task.folder}). "
        f"Its goal: {shortened(contract.goal or situation.ledger[0].text, 180)} May change: {scope}. "
        f"If the user wants to go on with it: {_told(step, pending)}"
    )
    return Reply(agent=shortened(visible(note), _LONGEST_NOTE))


def stop(workspace: Workspace, chat: Chat, *, may_send_back: bool, was_sent_back: bool) -> Reply:
    situation = observe(workspace, may_parse=False)
    task, caller = situation.task, workspace.caller
    is_holder = situation.lease.holder == caller
    pending = pending_about_task(workspace, situation)
    mine = [request for request in pending if is_holder or request.asked_by == caller]
    about_lessons = [request for request in pending_about_lessons(workspace) if request.asked_by == caller]
    # The task does not wait for a lesson, so that card is shown once and then left to the user.
    about_lessons.sort(key=lambda request: request.shown_to == caller)
    if mine or any(request.shown_to != caller for request in about_lessons):
        return Reply(user=_cards(workspace, chat, [*mine, *about_lessons]))
    if not is_holder or task.state not in lifecycle.PLANNING | lifecycle.PLANNED:
        return Reply()
    step = next_steps(situation, pending)[0]
    reasons = listed((f"{reason.code} {reason.subject}" for reason in holding_reasons(situation)), 4) or task.state
    verdict = visible(phrase("Geness: {slug} is not done ({reason_list}).", slug=task.slug, reason_list=reasons))
    if may_send_back and step.actor == "agent" and note_sending_back(workspace, situation, step):
        return Reply(block=f"{verdict} {_told(step, pending)} If you need the user first, ask them and stop.")
    return Reply(user=retold(verdict)) if was_sent_back else Reply()


def typed_answer(workspace: Workspace, chat: Chat, verb: str, rest: str) -> Reply:
    answer: Answer = "approved" if verb == "approve" else "rejected"
    found = re.fullmatch(r"(?s)(?:([0-9a-fA-F]{8})\b\s*)?(.*)", rest)
    code, note = (found[1], found[2]) if found else (None, "")
    if note and answer == "approved":
        return Reply(
            block=tr(
                "Nothing was approved. Send {command} alone, or with the card's code.",
                command=f"{chat.skill_prefix}geness:approve",
            )
        )
    action = partial(_answer, chat=chat, answer=answer, code=code and code.lower(), note=note)
    report = respond(verb, workspace, action, changes=True)
    result = report.result
    if result.reasons:
        causes = (retold(reason.message) for reason in result.reasons)
        return Reply(block=" ".join([tr("Nothing was {own_answer}.", own_answer=answer), *causes]))
    step = _told(result.next[0], report.requests) if result.next else "The task has ended."
    told = tr("Geness: you {own_answer} {own_card}.", own_answer=answer, own_card=result.data)
    return Reply(user=told, agent=f"Geness: the user {answer} {result.data}. {step}")


def _answer(workspace: Workspace, *, chat: Chat, answer: Answer, code: str | None, note: str) -> Result[str]:
    # It loads the parser of bash, which a stop has no use for.
    from geness.engine.approvals.answers import record_answer

    requests = requests_to_answer(workspace, code, answer)
    if not requests:
        raise stale(code or "request", phrase("That card was {own_answer} already.", own_answer=answer))
    in_this_chat = [item for item in requests if not item.is_about_a_lesson or item.asked_by == workspace.caller]
    request, *others = in_this_chat or requests
    if others:
        raise stale(
            "request",
            phrase(
                "Several cards are waiting. Add the code of one: {code_list}.",
                code_list=listed(r.code for r in requests),
            ),
        )
    if answer == "approved" and len(request.card) > _room(chat):
        raise stale(request.code, phrase("This card is too long to show here. Run `geness approve` in a terminal."))
    if not code and request.shown_to != workspace.caller:
        raise stale(
            request.code, phrase("Its card has not been shown in this session. Ask the agent to resume the task.")
        )
    record_answer(workspace, request, answer, chat.channel, note)
    return Result(phrase("the {own_kind} card {code}", own_kind=request.kind, code=request.code))


def _cards(workspace: Workspace, chat: Chat, requests: Sequence[Request]) -> str:
    """Returns the chat message for the first waiting card.

    Cards are shown one at a time, so that each is whole and the last lines say how to answer it.
    """
    request = requests[0]
    if not host_named(chat.channel).takes_answers:
        mark_shown(workspace, request)
        return tr(
            "Geness: the {own_kind} card is waiting. Run `geness approve` in a terminal of your own.",
            own_kind=request.kind,
        )
    if len(request.card) > _room(chat):
        return tr(
            "Geness: the {own_kind} card is too long to show here. Run `geness approve` in a terminal.",
            own_kind=request.kind,
        )
    code = f" {request.code}" if len(requests) > 1 else ""
    commands = {name: f"{chat.skill_prefix}geness:{name}{code}" for name in ANSWER_SKILLS}
    how = tr("Type {approve}, or {reject} and why.", **commands)
    if request.shown_to == workspace.caller:
        waiting = tr("Geness: the {own_kind} card {code} is still waiting.", own_kind=request.kind, code=request.code)
        return f"{waiting} {how}"
    mark_shown(workspace, request)
    return f"{request.card}\n{how}"


def _room(chat: Chat) -> int:
    return chat.longest_message - 100


def _told(step: Next, pending: Sequence[Request]) -> str:
    if step in map(answering, pending):
        return "It is waiting for the user. Say so, and end your turn."
    if step.actor == "user":
        return f"The user is needed: {step.do}"
    return f"{step.do} Then run `{step.run}`." if step.do else f"Run `{step.run}`."
