"""The hook in the conversation: notes, cards, typed answers and stops."""

import json
import subprocess

import pytest
from chat import Chat
from harness import contract, criterion, manual


@pytest.fixture(params=["claude", "codex"])
def chat(request, repo):
    chat = Chat(repo, request.param)
    chat.geness("brief", "start", "--quick", "Fix the app")
    return chat


def propose(chat, terms=None):
    return chat.repo.propose(terms, session=chat.session)


def run(chat, *arguments):
    return chat.repo.geness(*arguments, session=chat.session)


def approve(chat, rest="", **fields):
    return chat.type(f"{chat.prefix}geness:approve {rest}".strip(), **fields)


def begin_work(chat, terms=None):
    approve(chat, propose(chat, terms).code)
    assert run(chat, "impl").state == "RUNNING"


def test_the_card_is_shown_at_the_stop_and_then_needs_no_code(chat):
    asked = propose(chat)
    assert "has not been shown" in approve(chat)["reason"]
    assert chat.stop() == {
        "systemMessage": f"{asked.card}\nType {chat.prefix}geness:approve, or {chat.prefix}geness:reject and why."
    }
    assert "still waiting" in chat.stop()["systemMessage"]
    approved = approve(chat)
    assert "Run `geness impl`." in approved["hookSpecificOutput"]["additionalContext"]
    assert f'channel = "{chat.host}"' in chat.repo.read(chat.repo.spec)


def test_a_card_that_changed_since_it_was_shown_is_not_approved(chat):
    shown = propose(chat)
    chat.stop()
    propose(chat, contract(allowed_scope=["."]))
    assert [approve(chat, code)["decision"] for code in ("", shown.code)] == ["block", "block"]
    assert run(chat, "status").state == "SPEC_READY"


def test_only_the_users_whole_typed_message_approves(chat):
    phrase = f"{chat.prefix}geness:approve {propose(chat).code}"
    for text in (
        f"please {phrase}",
        f"{phrase} but only the tests",
        f"<agent-message>\n{phrase}\n</agent-message>",
        "approve",
    ):
        chat.type(text)
    chat.type(phrase, agent_id="a-subagent")
    if chat.host == "claude":
        # As a scheduled prompt arrives, and as a headless session sends it.
        chat.event("UserPromptSubmit", prompt=phrase)
        chat.environment["CLAUDE_CODE_SESSION_ATTENDED"] = "0"
        assert "unattended" in chat.type(phrase)["reason"]
    assert run(chat, "status").state == "SPEC_READY"


def test_a_rejection_reaches_the_agent_with_its_reason(chat):
    propose(chat)
    chat.stop()
    answer = chat.type(f"{chat.prefix}geness:reject keep the README out")
    assert "keep the README out" in answer["hookSpecificOutput"]["additionalContext"]
    assert run(chat, "status").state == "INTERVIEWING"


def test_a_card_too_long_to_show_goes_to_the_terminal(chat):
    asked = propose(chat, contract(criterion(command="test -d src # " + "x" * 50_000)))
    assert "in a terminal" in chat.stop()["systemMessage"]
    assert "in a terminal" in approve(chat, asked.code)["reason"]


def test_several_cards_come_one_at_a_time(chat):
    begin_work(chat, contract(manual("AC-1"), manual("AC-2")))
    first, second = (request["code"] for request in run(chat, "verify").data["requests"])
    assert f"geness:approve {first}" in chat.stop()["systemMessage"]
    assert "Several cards" in approve(chat)["reason"]
    approve(chat, first)
    assert f"Code: {second}" in chat.stop()["systemMessage"]
    approve(chat)
    assert run(chat, "done").state == "COMPLETED"


def test_a_takeover_is_asked_and_answered_in_the_new_session(chat):
    new = Chat(chat.repo, chat.host, "s2")
    run(new, "resume", "--takeover")
    assert "Hand this task" in new.stop()["systemMessage"]
    approve(new)
    assert run(new, "resume").data["holder"] == "s2"


def test_stopping_with_work_unverified_is_sent_back_once_and_then_the_user_is_told(chat):
    begin_work(chat)
    chat.repo.write("src/app.txt", "nearly\n")
    assert chat.stop(background_tasks=[{"id": "1"}]) == {}
    assert "run `geness verify`" in chat.stop()["reason"]
    assert chat.stop(again=True) == {"systemMessage": "Geness: fix-the-app is not done (evidence_missing AC-1)."}
    # The user asks a question, and nothing changes.
    assert chat.stop() == Chat(chat.repo, chat.host, "s2").stop() == {}
    chat.repo.fix()
    run(chat, "verify")
    assert "geness done" in chat.stop()["reason"]
    run(chat, "done")
    assert chat.stop() == {}


def test_a_pending_question_or_a_check_that_cannot_be_mended_makes_no_loop(chat):
    assert chat.stop() == {}
    begin_work(chat)
    blocks = []
    for _ in range(3):
        run(chat, "verify")
        blocks.append("decision" in chat.stop())
    assert (blocks, run(chat, "status").state) == ([True, False, False], "BLOCKED")
    assert "unblock card" in chat.stop()["systemMessage"]


def test_compaction_gives_a_short_true_note_and_revives_nothing(chat):
    long = {
        **contract(allowed_scope=["src", *(f"folder-{number}" * 9 for number in range(40))]),
        "goal": "Fix it. " * 400,
    }
    asked = propose(chat, long)
    assert "SPEC_READY" in chat.note()
    assert "waiting for the user" in chat.note()
    chat.repo.approve(asked)
    run(chat, "impl")
    note = chat.note()
    assert len(note) <= 1000
    assert [
        words for words in ("fix-the-app", "RUNNING", "May change: src", "`geness verify`") if words not in note
    ] == []
    chat.repo.fix()
    run(chat, "verify")
    run(chat, "done")
    assert chat.note() == ""


def test_a_hook_parses_no_source_and_still_shows_the_card_that_a_command_asked_for(chat):
    def parses(event):
        payload = json.dumps({"session_id": chat.session, "cwd": str(chat.repo.path), "hook_event_name": event})
        environment = chat.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
        ran = subprocess.run(
            ["geness-hook", chat.host], input=payload, text=True, env=environment, capture_output=True, check=True
        )
        assert "geness.engine.task.observe" in ran.stderr
        return "tree_sitter" in ran.stderr

    begin_work(chat)
    chat.repo.fix()
    chat.repo.write("src/test_new.py", "def test_new():\n    assert 1\n")
    chat.repo.write("src/pay.py", "def refund(order):\n    raise NotImplementedError\n")
    assert [parses("Stop"), parses("SessionStart")] == [False, False]
    run(chat, "run-check", "AC-1")
    assert not parses("Stop")
    assert "raise NotImplementedError" in run(chat, "adopt").card
    assert "raise NotImplementedError" in chat.stop()["systemMessage"]
