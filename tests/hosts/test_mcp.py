"""`geness mcp`, through the official client and, where a client would tidy up after it, through its bare pipes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import uuid

import click
import pytest
from harness import CHECK, Repo, contract, criterion, manual, skip_unless, wait_until
from mcp import types
from mcp_client import User, connected, filled

from geness.entry.cli import COMMANDS
from geness.entry.mcp.tools import tools_of

# Before 2026-07-28 the server sends a form as a request; since then, the client calls again with the answers.
each_protocol = pytest.mark.parametrize("mode", ["legacy", "auto"])
CODEX = {"sessionId": "s-1", "threadId": "t-1"}
TERMS = {"content": json.dumps(contract())}


def require_confinement():
    can = shutil.which("bwrap") and subprocess.run(["unshare", "-rn", "true"]).returncode == 0
    skip_unless(can, "bubblewrap cannot run here")


def comparable(outcome):
    """Without what is random, or told by the clock."""
    text = re.sub(r"\b[0-9a-f]{8}\b|\d{4}-\d\d-\d\dT[\d:.]+Z?", "*", json.dumps(outcome.json))
    return json.loads(re.sub(r'("(?:seconds|\w*milliseconds|\w*_ms)": )[\d.]+', r"\g<1>0", text))


@pytest.mark.mcp
def test_a_task_from_brief_to_done_gives_the_results_of_the_command_line(tmp_path):
    require_confinement()
    by_tool = Repo.create(tmp_path / "tool")
    by_shell = Repo(shutil.copytree(by_tool.base, tmp_path / "shell") / "repo", tmp_path / "shell")
    agent = {"CODEX_SESSION_ID": "s-1", "CODEX_THREAD_ID": "t-1"}
    entries = json.dumps([{"id": "F1", "kind": "fact", "source": "code", "ref": "src/app.txt:1", "text": "깨짐"}])
    terms = by_tool.scratch("contract.json", contract())
    with connected(by_tool) as tools:

        def both(name, arguments, *words, stdin=None):
            called = tools.call(name, arguments, meta=CODEX)
            ran = by_shell.geness(*name.split("_"), *words, env=agent, stdin=stdin)
            for outcome, repo in ((called, by_tool), (ran, by_shell)):
                assert all(row.pop("worktree") == str(repo.path) for row in outcome.data.get("tasks", ()))
            assert comparable(called) == comparable(ran)
            return called, ran

        both("status", {})
        both("brief_start", {"request": "--Fix the app", "quick": True}, "--quick", "--", "--Fix the app")
        both("brief_record", {"content": entries}, "-", stdin=entries.encode())
        both("done", {})
        for repo, asked in zip((by_tool, by_shell), both("contract", {"file": terms}, terms), strict=True):
            repo.approve(asked)
        both("plan", {})
        both("impl", {"note": "-Half way"}, "--note=-Half way")
        assert both("verify", {})[0].codes == ["criterion_failed"]
        both("show", {"name": "AC-1", "full": True}, "AC-1", "--full")
        both("block", {"category": "dependency", "note": "A key"}, "--category", "dependency", "--note", "A key")
        both("resume", {})
        both("pause", {})
        both("resume", {"takeover": False})
        both("adopt", {})
        by_tool.fix()
        by_shell.fix()
        both("verify", {"criteria": ["AC-9"]}, "AC-9")
        both("verify", {"criteria": ["AC-1"], "rerun": True}, "AC-1", "--rerun")
        assert both("done", {})[0].state == "COMPLETED"
        both("status", {"all": True}, "--all")
        both("why", {"paths": ["src"]}, "src")
        both("guarantees", {"check": True}, "--check")
        both("log", {"max_count": 2, "task": "fix-the-app"}, "-n", 2, "--task", "fix-the-app")


@pytest.mark.mcp
def test_the_tools_are_the_task_commands_with_typed_inputs(repo):
    with connected(repo) as tools:
        listed = tools.listed()
    stages = "brief_start brief_record contract plan impl verify done"
    assert set(listed) >= set(f"{stages} resume pause block reopen revise cancel adopt status log show why".split())
    assert set(listed).isdisjoint("approve reject setup audit demo gc mcp run_check".split())
    block, verify, log = (listed[name].input_schema for name in ("block", "verify", "log"))
    assert (block["required"], "decision" in block["properties"]["category"]["enum"]) == (["category", "note"], True)
    assert [verify["properties"][name]["type"] for name in ("criteria", "rerun")] == ["array", "boolean"]
    assert log["properties"]["max_count"]["minimum"] == 1
    assert all(tool.description and "\b" not in tool.description for tool in listed.values())


def test_an_option_of_any_kind_becomes_an_input():
    @click.command("add")
    @click.option("--until-done", is_flag=True)
    @click.option("--colour/--no-colour", default=True)
    @click.option("--path", "paths", multiple=True)
    @click.option("--ratio", type=click.FloatRange(0, 1, max_open=True))
    @click.argument("ids", nargs=-1, type=int)
    def add(**given):
        return given

    (tool,) = tools_of(("note",), click.Group("note", [add]))
    words, _ = tool.command_line({"until_done": True, "colour": False, "path": ["-a", ""], "ratio": 0.5, "ids": [1, 2]})
    parsed = add.main(words[2:], standalone_mode=False)
    assert (tool.name, tool.schema["properties"]["ratio"]["exclusiveMaximum"]) == ("note_add", 1)
    assert parsed == {"until_done": True, "colour": False, "paths": ("-a", ""), "ratio": 0.5, "ids": (1, 2)}


@pytest.mark.mcp
def test_a_bad_argument_is_an_error_result_and_the_server_goes_on(drafted):
    bad = [
        ("approve", {}, "Only the user"),
        ("verfy", {}, "no such tool"),
        ("verify", {"rerum": True}, "rerun"),
        ("verify", {"criteria": "AC-1"}, "array"),
        ("verify", {"criteria": [["AC-1"]]}, "string"),
        ("verify", {"rerun": "yes"}, "boolean"),
        ("log", {"max_count": True}, "integer"),
        ("log", {"max_count": 0}, "range"),
        ("block", {"category": "mood", "note": "x"}, "dependency"),
        ("block", {"category": "decision"}, "--note"),
        ("status", {"folder": "nowhere"}, "does not exist"),
        ("status", {"task": "a\0b"}, "NUL"),
        ("brief_record", {}, "FILE"),
        ("brief_record", {"file": "-"}, "stdin"),
        ("contract", {"file": "--help"}, "cannot be read"),
        ("contract", {"file": "a", "content": "b"}, "either"),
        ("contract", {"content": "#" * 2_000_000}, "MiB"),
    ]
    with connected(drafted) as tools:
        for name, arguments, said in bad:
            refused = tools.call(name, arguments)
            assert (refused.decision, said in refused.message) == ("ERROR", True), refused
        assert tools.call("status", {"task": None}).state == "INTERVIEWING"


@pytest.mark.mcp
def test_a_file_argument_reads_no_credentials(repo):
    key = repo.base / "user/.ssh/id"
    key.parent.mkdir(parents=True)
    key.write_text("private")
    (repo.path / "link").symlink_to(key)
    with connected(repo) as tools:
        for arguments in (
            {"file": str(key)},
            {"file": "link"},
            {"file": "id", "folder": str(key.parent)},
            {"file": "/proc/self/environ"},
        ):
            assert "folder of credentials" in tools.call("brief_start", arguments).message


@pytest.mark.mcp
def test_the_projects_own_files_do_not_stand_in_for_geness(repo):
    for name in ("geness/__init__.py", "json.py"):
        repo.write(name, "raise SystemExit('planted')")
    with connected(repo) as tools:
        assert tools.call("status").decision == "CLEAR"


@pytest.mark.mcp
@each_protocol
def test_the_user_approves_in_a_form_and_the_receipt_says_so(drafted, mode):
    user = User(filled("Approve"))
    with connected(drafted.at(drafted.base), user, mode=mode) as tools:
        answered = tools.call("contract", TERMS | {"folder": "repo"})
    assert (answered.json["command"], answered.state, answered.data["channel"]) == ("approve", "SPEC_APPROVED", "mcp")
    assert answered.next[0]["run"] == "geness impl"
    assert 'channel = "mcp"' in drafted.document("spec.md")
    (form,) = user.forms
    field = form.requested_schema["properties"]["answer"]
    assert (f"$ {CHECK}" in form.message, form.requested_schema["required"]) == (True, ["answer"])
    assert "default" not in field


@pytest.mark.mcp
@each_protocol
def test_a_declined_cancelled_or_empty_form_approves_nothing(drafted, mode):
    replies = [
        *(types.ElicitResult(action=action) for action in ("decline", "cancel", "accept")),
        *(types.ElicitResult(action=action, content={"answer": "Approve"}) for action in ("decline", "cancel")),
        types.ElicitResult(action="accept", content={}),
        *map(filled, ("", True, ["Approve"])),
        lambda form: filled(form.requested_schema["properties"]["answer"]["enum"][0]),
        *([types.ErrorData(code=-1, message="No screen")] if mode == "legacy" else []),
    ]
    user = User(*replies)
    with connected(drafted, user, mode=mode) as tools:
        for _ in replies:
            held = tools.call("contract", TERMS)
            assert (held.json["command"], held.codes, held.state) == ("contract", ["approval_required"], "SPEC_READY")
        assert "approval_required" in tools.call("status").notices
    assert len(user.forms) == len(replies)


@pytest.mark.mcp
def test_a_rejection_reaches_the_agent_with_its_reason(drafted):
    with connected(drafted, User(filled("Reject", note="Cover 한글 too"))) as tools:
        rejected = tools.call("contract", TERMS)
    assert (rejected.json["command"], rejected.state) == ("reject", "INTERVIEWING")
    assert "Cover 한글 too" in rejected.next[0]["do"]


@pytest.mark.mcp
def test_a_contract_edited_while_the_form_is_open_is_not_approved(drafted):
    def edit_and_approve(_):
        drafted.write_spec(contract(allowed_scope=["src", "billing"]))
        return filled("Approve")

    with connected(drafted, User(edit_and_approve)) as tools:
        held = tools.call("contract", TERMS)
    assert (held.codes, held.state) == (["request_stale"], "SPEC_READY")


@pytest.mark.mcp
@each_protocol
def test_each_of_several_cards_has_its_own_answer(repo, mode):
    repo.start(contract(manual("AC-A"), manual("AC-B")))
    repo.fix()

    def only_the_first(form):
        return filled("Approve" if "AC-A" in form.message else "Decide later")

    with connected(repo, User(only_the_first, only_the_first), mode=mode) as tools:
        assert tools.call("verify").codes == ["approval_required"]
    assert repo.geness("status").verdicts == {"AC-A": "PASS", "AC-B": "NOT_RUN"}


@pytest.mark.mcp
def test_an_answer_to_a_form_that_was_never_shown_counts_for_nothing(drafted):
    answers = {drafted.propose().code: filled("Approve")}
    with connected(drafted) as tools:
        assert tools.call("contract", input_responses=answers).codes == ["approval_required"]
        assert tools.call("contract", input_responses=answers, request_state="made-up").codes == ["request_stale"]
    assert drafted.geness("status").state == "SPEC_READY"


@pytest.mark.mcp
@pytest.mark.parametrize(
    "client",
    [
        {"env": {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}},
        {"env": {"CLAUDE_PID": "7"}},
        {"env": {"CODEX_THREAD_ID": "t-1"}},
        {"env": {"GENESS_CHECK": "1"}},
        {"name": "claude-code"},
    ],
    ids=["headless", "claudes-shell", "codexs-shell", "check", "cuts-the-card"],
)
def test_no_form_goes_where_no_person_would_read_the_card(drafted, client):
    user = User(filled("Approve"))
    with connected(drafted, user, **client) as tools:
        assert (tools.call("contract", TERMS).codes, user.forms) == (["approval_required"], [])


@pytest.mark.mcp
def test_for_codex_a_card_is_paged_and_one_too_long_is_left_to_the_chat(drafted):
    user = User(types.ElicitResult(action="cancel"))
    with connected(drafted, user, name="codex-mcp-client") as tools:
        card = tools.call("contract", {"content": json.dumps(contract() | {"goal": "한글 " * 60})}).card
        tools.call("contract", {"content": json.dumps(contract(*(criterion(f"AC-{n}") for n in range(50))))})
    (form,) = user.forms
    pages = [form.requested_schema["properties"][name]["description"] for name in form.requested_schema["required"]]
    assert " ".join(pages).split() == card.split()
    assert max(page.count("\n") + 1 for page in pages) <= 10
    assert max(len(row) + len(re.findall("[가-힣]", row)) for page in pages for row in page.split("\n")) <= 76


@pytest.mark.mcp
def test_the_caller_is_the_session_in_the_calls_metadata(repo):
    with connected(repo, env={"CLAUDE_CODE_SESSION_ID": "outer"}) as tools:
        tools.call("brief_start", {"request": "Fix the app"}, meta=CODEX)
        assert tools.call("status").data["holder"] == "s-1"
        assert tools.call("pause", meta={"sessionId": "s-2"}).codes == ["lease_held"]
        assert tools.call("pause", meta={"sessionId": ["s-1"]}).codes == ["lease_held"]
        assert tools.call("pause", meta=CODEX | {"threadId": "a-subagent"}).state == "PAUSED"


@pytest.mark.mcp
@pytest.mark.parametrize(
    ("env", "meta", "session"),
    [({}, None, None), ({}, CODEX, "s-1"), ({"CLAUDE_CODE_SESSION_ID": "c-1"}, None, "c-1")],
    ids=["no-known-host", "codex", "claude"],
)
def test_checks_are_confined_where_no_transcript_shows_the_sandbox_off(repo, env, meta, session):
    require_confinement()
    repo.start(
        contract(criterion(command=f'touch "$GENESS_HOME/escaped" || true; {CHECK}', preflight=False)), session=session
    )
    with connected(repo, env=env) as tools:
        tools.call("verify", meta=meta)
        assert tools.call("show").data["evidence"]["confined"] is True
    assert not (repo.home / "escaped").exists()


@pytest.fixture
def sleeper(repo):
    """Whether a check that would take minutes is running."""
    require_confinement()
    command = f"sleep 200.{uuid.uuid4().int % 10**9}"

    def begin(**options):
        repo.start(contract(criterion(command=f"{command} & {command}; {CHECK}", preflight=False, **options)))
        listing = ["ps", "-ww", "-eo", "args="]
        return lambda: command in subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()

    return begin


@pytest.mark.mcp
@each_protocol
def test_a_long_check_shows_progress_and_ends_when_the_call_is_cancelled(repo, sleeper, mode):
    is_checking, told = sleeper(), []

    async def note(progress, _total, message):
        told.append((progress, message))

    with connected(repo, mode=mode) as tools:
        call = tools.start("verify", progress_callback=note)
        wait_until(lambda: is_checking() and any(re.search(r"AC-1.*\(\d+ s\)", message) for _, message in told))
        assert tools.call("status").decision == "CLEAR"
        call.cancel()
        wait_until(lambda: not is_checking())
        assert tools.call("resume").verdicts == {"AC-1": "NOT_RUN"}
    assert [number for number, _ in told] == sorted({number for number, _ in told})


@pytest.mark.mcp
@pytest.mark.parametrize("unconfined", [False, True])
@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL], ids=["closed-stdin", "term", "kill"])
def test_however_the_server_ends_no_process_is_left(repo, sleeper, ending, unconfined):
    is_checking = sleeper(unconfined=unconfined)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with repo.launch("mcp", stdin=subprocess.PIPE, start_new_session=True) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "verify"}},
        ):
            server.stdin.write(b"not json\n" + json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
        wait_until(is_checking)
        if ending:
            os.killpg(server.pid, ending)
        stdout, stderr = server.communicate(timeout=60)
    wait_until(lambda: not is_checking())
    assert (server.returncode, b"Traceback" in stderr) == (-(ending or 0), False)
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in stdout.splitlines())
    # This waits for the turn, which the call's own process had.
    assert repo.clear("resume").verdicts == {"AC-1": "NOT_RUN"}
    assert repo.clear("check-scope").data["changed"] == []


def test_no_other_command_imports_the_library(repo):
    program = """
import pkgutil, sys
import geness
from geness.entry import cli
for module in pkgutil.walk_packages(geness.__path__, "geness."):
    # The probes are loaded by a project's test runner, not by Geness.
    if not module.name.startswith(("geness.entry.mcp.", "geness.worktree.probes.", "geness.__main__")):
        __import__(module.name)
for words in (["--help"], ["status"], ["doctor"], *([name, "--help"] for name in cli.COMMANDS)):
    cli.run(words)
sys.exit(any(name.startswith(("mcp", "pydantic", "anyio")) for name in sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", program], cwd=repo.path, env=repo.environment, capture_output=True)
    assert (ran.returncode, ran.stdout.count(b"Usage:")) == (0, len(COMMANDS) + 1), ran.stderr


@pytest.mark.parametrize("words", [["--mcp"], ["--host", "claude", "--mcp", "--uninstall"]])
def test_setup_says_what_mcp_goes_with(repo, words):
    refused = repo.geness("setup", *words)
    assert (refused.codes, "--host" in refused.message) == (["invalid_input"], True)
