"""The hook's uncommon path: the events that need the runtime, and so load the engine."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from geness.engine.task import sessions
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.language import users_translation
from geness.entry import hook_chat
from geness.entry.hook_chat import Chat, Reply
from geness.hosts.common import Json
from geness.hosts.dialects import Payload
from geness.model.boundary.write_rule import Guard
from geness.model.speech import retold, speaking, tr


def refreshed_guard(root: str, session: str) -> Guard | None:
    with _workspace(root, session) as workspace:
        return sessions.refresh_guard(workspace)


def answer_event(payload: Payload, roots: Sequence[str]) -> Json | None:
    """Returns the hook's answer to a session event, from the first workspace that has something to say."""
    reply = Reply()
    for root in roots or [payload.cwd]:
        with _workspace(root, payload.session) as workspace, speaking(users_translation(os.environ)):
            reply = _reply(payload, workspace)
        if any(reply):
            break
    return payload.dialect.tell(payload.event, user=reply.user, agent=reply.agent, block=reply.block)


def _reply(payload: Payload, workspace: Workspace) -> Reply:
    dialect = payload.dialect
    host = Chat(dialect.name, dialect.skill_prefix, dialect.longest_message)
    if typed := payload.typed_answer():
        if not dialect.takes_answers:
            return Reply(
                block=tr("Geness takes no answer in this chat. Run `geness approve` in a terminal of your own.")
            )
        if not payload.is_attended(os.environ):
            return Reply(
                block=tr("Geness takes no answer from an unattended session. Run `geness approve` in a terminal.")
            )
        return hook_chat.typed_answer(workspace, host, *typed)
    match payload.event:
        case "SessionStart":
            return hook_chat.opening_note(workspace)
        case "Stop":
            was_sent_back = dialect.was_sent_back(payload.fields)
            return hook_chat.stop(
                workspace, host, may_send_back=payload.may_be_sent_back(), was_sent_back=was_sent_back
            )
        case "UserPromptSubmit":
            sessions.note_users_message(workspace)
        case "SessionEnd":
            sessions.end_session(workspace)
        case "ConfigChange" if dialect.turns_hooks_off(payload.fields):
            return Reply(block=tr("Hooks stay on while a Geness task is active. Pause or finish it first."))
    return Reply()


@contextmanager
def _workspace(root: str, session: str) -> Iterator[Workspace]:
    os.chdir(root)
    workspace = Workspace(Path.cwd(), os.environ, session=session)
    with workspace.held:
        yield workspace


def in_users_language(text: str) -> str:
    with speaking(users_translation(os.environ)):
        return retold(text)
