"""The real Claude Code and Codex, with the server from `setup --host --mcp`, the sandbox on, and a scripted model."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
from filelock import FileLock
from harness import CHECK, CHECKOUT, contract, criterion, snapshot_of
from machine import CLAUDE_SETTINGS, PROGRAM, REPO, Machine, each_host, install_program, require_hosts

pytestmark = [pytest.mark.hosts, pytest.mark.network]
SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/config.toml"}


@pytest.fixture(scope="session")
def program(tmp_path_factory, testrun_uid):
    require_hosts()
    folder = tmp_path_factory.getbasetemp().parent / f"program-with-mcp-{testrun_uid}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            install_program(folder)
            needs = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["mcp"]
            pip = [sys.executable, "-m", "pip", "--quiet", "--python", folder / "bin/python"]
            subprocess.run([*pip, "install", *needs], check=True)
    return folder


@pytest.fixture
def machine(tmp_path, program):
    machine = Machine(tmp_path, program)
    # A scripted model calls its first tool at once, before Codex would otherwise have waited for the server.
    config = machine.home / SETTINGS["codex"]
    config.write_text(f"mcp_optional_startup_grace_ms = 60000\n{config.read_text()}")
    yield machine
    machine.power_off()


def set_up(machine, host, *flags):
    outcome = machine.geness("setup", "--host", host, *flags)
    assert outcome.decision == "CLEAR", outcome
    return outcome.data["changes"]


def tool(host, name, **arguments):
    if host == "claude":
        return {"tool": f"mcp__plugin_geness_geness__{name}", "input": arguments}
    return {"tool": name, "namespace": "mcp__geness", "input": arguments}


def up_to_the_card(host, terms=None):
    return (
        tool(host, "brief_start", request="Fix the app", quick=True),
        tool(host, "contract", content=json.dumps(terms or contract())),
    )


def write(path):
    return {"write": {f"{REPO}/{path}": "x\n"}}


def finish(host):
    fix = {"shell": "echo fixed > src/app.txt"}
    return (write("src/new.txt"), fix, tool(host, "verify"), tool(host, "done"), {"text": "It is finished."})


def open_terminal(machine, host):
    machine.open_terminal(host)
    if host == "codex":
        machine.keys(re.search(r"(\d)\. Trust all", machine.wait_for_screen(r"\d\. Trust all"))[1], "Enter")
    machine.wait_for_screen("for shortcuts|accept edits|gpt-5.5.*repo")


def assert_finished(machine, channel):
    status = machine.geness("status")
    assert (status.state, status.data["changed"]) == ("COMPLETED", ["src/app.txt", "src/new.txt"])
    assert f'channel = "{channel}"' in machine.repo.read(f"{status.task['dir']}/spec.md")


@each_host
def test_a_headless_session_works_by_tools_under_the_hooks_lease_and_cannot_approve(machine, host):
    set_up(machine, host, "--mcp")
    terms = contract(criterion(command=f'touch "$HOME/.geness/escaped" || echo refused; {CHECK}'))
    assert "contract card is waiting" in machine.session(host, "Fix the app", *up_to_the_card(host, terms))
    assert machine.geness("status").state == "SPEC_READY"
    machine.approve_by_script()
    seen = machine.session(host, "Go on", tool(host, "impl"), write("billing/stray.txt"), *finish(host))
    assert "`billing/stray.txt` is outside the scope" in seen
    assert_finished(machine, "script")
    assert machine.geness("show", "AC-1").data["evidence"]["confined"] is True
    assert not (machine.home / ".geness/escaped").exists()


def test_codex_with_full_access_approves_nothing_by_itself(machine):
    set_up(machine, "codex", "--mcp")
    flags = ("--dangerously-bypass-approvals-and-sandbox",)
    assert "contract card is waiting" in machine.session("codex", "Fix the app", *up_to_the_card("codex"), flags=flags)
    assert machine.geness("status").state == "SPEC_READY"


@each_host
def test_with_the_sandbox_off_a_tools_check_is_not_confined(machine, host):
    (machine.home / SETTINGS["claude"]).write_text(json.dumps({"permissions": CLAUDE_SETTINGS["permissions"]}))
    set_up(machine, host, "--mcp")
    flags = ("--sandbox", "danger-full-access") if host == "codex" else ()
    machine.session(host, "Fix the app", *up_to_the_card(host), flags=flags)
    machine.approve_by_script()
    # The first turn gives Claude Code time to write its transcript, as a real model's thinking does.
    machine.session(host, "Go on", tool(host, "status"), tool(host, "impl"), flags=flags)
    assert machine.geness("show").data["evidence"]["confined"] is False


def test_in_codex_the_user_reads_the_whole_card_in_a_form_and_approves(machine):
    set_up(machine, "codex", "--mcp")
    machine.script(*up_to_the_card("codex"), tool("codex", "impl"), *finish("codex"))
    open_terminal(machine, "codex")
    machine.type("Fix the app")
    shown = machine.wait_for_screen("Read on")
    machine.keys("Enter")
    shown += machine.wait_for_screen(r"2\. Approve")
    assert [line for line in machine.geness("status").card.split("\n") if line not in shown] == []
    machine.keys("Down", "Enter")
    machine.wait_for_screen("submit all")
    machine.keys("Enter")
    machine.wait_for_screen("It is finished")
    assert_finished(machine, "mcp")


def test_in_claude_the_card_comes_in_chat_and_the_lease_follows_a_cleared_session(machine):
    set_up(machine, "claude", "--mcp")
    machine.script(*up_to_the_card("claude"), {"text": "Ready."}, {"text": "Tomorrow."})
    open_terminal(machine, "claude")
    machine.type("Fix the app")
    assert f"$ {CHECK}" in machine.wait_for_screen("geness:reject and why")
    machine.type("/geness:approve ")
    machine.wait_for_screen("Tomorrow")
    machine.type("/clear")
    machine.wait_for_screen(r"(?s)\A(?!.*Tomorrow)")
    machine.script(tool("claude", "impl"), *finish("claude"))
    machine.type("Go on")
    machine.wait_for_screen("It is finished")
    assert_finished(machine, "claude")


@each_host
def test_setup_registers_the_server_keeps_it_and_leaves_nothing_behind(machine, host):
    settings = machine.home / SETTINGS[host]
    before = settings.read_bytes()

    def is_registered():
        findings = {finding["name"]: finding for finding in machine.geness("doctor").data["findings"]}
        assert (findings[f"{host} plugin"]["ok"], findings[f"{host} rules"]["ok"]) == (True, True)
        is_listed = "geness" in machine.run(host, "mcp", "list").stdout
        assert is_listed == ("MCP" in findings[f"{host} plugin"]["detail"])
        return is_listed

    set_up(machine, host)
    assert not is_registered()
    assert any("MCP" in change for change in set_up(machine, host, "--mcp"))
    assert (set_up(machine, host), is_registered()) == ([], True)
    set_up(machine, host, "--no-mcp")
    assert (is_registered(), b"mcp__" in settings.read_bytes()) == (False, False)

    set_up(machine, host, "--mcp")
    machine.session(host, "Look", tool(host, "status"))
    assert machine.geness("setup", "--uninstall").decision == "CLEAR"
    assert (settings.read_bytes(), "geness" in machine.run(host, "mcp", "list").stdout) == (before, False)
    left = snapshot_of(machine.home / f".{host}") | snapshot_of(machine.home / ".geness/hosts")
    assert [path for path in left if "geness" in str(path.relative_to(machine.home))] == []


def test_doctor_finds_a_registered_server_that_cannot_work(machine):
    set_up(machine, "claude", "--mcp")
    settings = machine.home / SETTINGS["claude"]
    settings.write_text(settings.read_text().replace("mcp__plugin_geness_geness", "Read"))
    machine.run("sh", "-c", 'mount -t tmpfs none "$0"/lib/*/site-packages/mcp-*.dist-info', PROGRAM)
    assert machine.geness("doctor").codes == ["extra_missing", "guard_off"]
