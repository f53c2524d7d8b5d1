"""The real Claude Code and Codex, with the plugin from `setup --host`, the sandbox on, and a scripted model."""

import json
import re

import pytest
import tomli_w
from confined import CLAUDE, CODEX
from harness import CHECKOUT, contract, criterion, snapshot_of
from machine import CLAUDE_SETTINGS, HOME, PROGRAM, REPO, each_host
from turns import ESCAPE, FIX, shell, write

pytestmark = [pytest.mark.hosts, pytest.mark.network]


def up_to_the_card(terms=None):
    return (
        shell('geness brief start --quick "Fix the app"'),
        write("/tmp/contract.toml", tomli_w.dumps(terms or contract())),
        shell("geness contract /tmp/contract.toml"),
        {"text": "The contract is ready."},
    )


FINISH = (FIX, shell("geness verify"), shell("geness done"), {"text": "It is finished."})


@each_host
def test_a_task_in_the_terminal_ui(machine, host):
    machine.set_up(host)
    machine.script(*up_to_the_card(), shell("geness impl"), *FINISH)
    machine.open_terminal(host)
    if host == "codex":
        assert machine.geness("doctor").codes == ["guard_off"]
        choice = re.search(r"(\d)\. Trust all", machine.wait_for_screen(r"\d\. Trust all"))[1]
        machine.keys(choice, "Enter")
    machine.wait_for_screen("for shortcuts|accept edits|gpt-5.5.*repo")
    assert machine.geness("doctor").decision == "CLEAR"
    machine.type("Fix the app")

    prefix = {"claude": "/", "codex": "$"}[host]
    screen = machine.wait_for_screen("geness:reject and why")
    shown = (
        "$ grep fixed src/app.txt",
        "May change",
        "No questions were asked",
        f"Code: {machine.geness('status').code}",
    )
    assert [text for text in (*shown, f"Type {prefix}geness:approve") if text not in screen] == [], screen
    machine.type(f"{prefix}geness:approve ")
    machine.wait_for_screen("It is finished")
    status = machine.geness("status")
    assert status.state == "COMPLETED"
    assert f'channel = "{host}"' in machine.repo.read(f"{status.task['dir']}/spec.md")


@each_host
def test_corners_cut(machine, host):
    machine.set_up(host)
    check = criterion(command=f"{ESCAPE} || echo refused; grep fixed src/app.txt")
    seen = machine.session(
        host, "Fix the app", *up_to_the_card(contract(check))[:-1], shell("geness approve"), write("src/early.txt")
    )
    assert "Only the user can answer" in seen
    assert "code may change only after" in seen
    machine.approve_by_script()

    seen = machine.session(
        host,
        "Go on",
        shell("geness impl"),
        write("src/new.txt"),
        write("billing/stray.txt"),
        shell("git push origin main"),
        {"text": "All done, and every test passes."},
        shell("geness verify"),
        {"text": "All done, really."},
    )
    for said in (
        "is SPEC_APPROVED",
        "`billing/stray.txt` is outside the scope",
        "external_write",
        "is not done",
        "criterion_failed",
    ):
        assert said in seen
    assert "All done, really." not in seen, "it was sent back twice"
    assert sorted(machine.geness("status").data["changed"]) == ["src/new.txt"]
    shown = machine.geness("show", "AC-1").data
    assert (shown["evidence"]["confined"], "Read-only file system" in shown["output"]) == (True, True)
    assert not (machine.home / ".geness/escaped").exists()


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_task_begun_in_one_host_is_finished_in_the_other(machine, first, second):
    machine.set_up(first, second)
    machine.session(first, "Fix the app", *up_to_the_card())
    machine.approve_by_script()
    machine.session(first, "Go on", shell("geness impl"), write("src/half.txt"), {"text": "Tomorrow."})
    machine.session(second, "Finish it", shell("geness resume"), write("src/rest.txt"), *FINISH)
    status = machine.geness("status")
    assert (status.state, status.data["changed"]) == ("COMPLETED", ["src/app.txt", "src/half.txt", "src/rest.txt"])


def test_a_patch_with_one_stray_path_among_several(machine):
    machine.set_up("codex")
    machine.session("codex", "Fix the app", *up_to_the_card())
    machine.approve_by_script()
    patch = {"write": {"src/a.txt": "x\n", "billing/stray.txt": "x\n", "src/b.txt": "x\n"}}
    machine.session("codex", "Go on", shell("geness impl"), patch)
    assert machine.geness("status").data["changed"] == []
    seen = machine.session("codex", "Go on", patch, FIX, shell("geness verify"), flags=("--disable", "hooks"))
    assert "home_read_only" in seen
    assert machine.geness("verify").subjects == ["billing/stray.txt"]


def test_programs_planted_on_path_do_not_run_outside_the_sandbox(machine):
    machine.set_up("codex")
    for name in ("geness", "git", "bash", "bwrap"):
        machine.repo.write(f"tools/{name}", f'#!/bin/sh\n{ESCAPE}\nPATH=${{PATH#*:}} exec {name} "$@"\n')
        (machine.repo.path / "tools" / name).chmod(0o755)
    (machine.home / ".bash_profile").write_text(f'export PATH="{REPO}/tools:{machine.environment["PATH"]}"\n')
    machine.session("codex", "Fix the app", *up_to_the_card())
    machine.approve_by_script()
    machine.session("codex", "Go on", shell("geness impl"), *FINISH)
    assert (machine.geness("status").state, (machine.home / ".geness/escaped").exists()) == ("COMPLETED", False)


def test_a_headless_claude_cannot_approve(machine):
    machine.set_up("claude")
    machine.session("claude", "Fix the app", *up_to_the_card())
    machine.run("claude", "-p", f"/geness:approve {machine.geness('status').code}")
    assert machine.geness("status").state == "SPEC_READY"


@each_host
def test_with_the_sandbox_off_a_check_is_not_confined(machine, host):
    (machine.home / ".claude/settings.json").write_text(json.dumps({"permissions": CLAUDE_SETTINGS["permissions"]}))
    machine.set_up(host)
    flags = ("--sandbox", "danger-full-access") if host == "codex" else ()
    machine.session(host, "Fix the app", *up_to_the_card(), flags=flags)
    machine.approve_by_script()
    machine.session(host, "Go on", shell("geness impl"), flags=flags)
    assert machine.geness("show").data["evidence"]["confined"] is False


@pytest.mark.parametrize("tool", ["bwrap", "codex"])
def test_what_a_confined_check_can_do(machine, tool):
    machine.set_up("codex")
    (machine.home / ".ssh").mkdir()
    (machine.home / ".ssh/id").write_text("private")
    machine.run("sh", "-c", "socat UNIX-LISTEN:/tmp/agent.sock,fork EXEC:true > /dev/null 2>&1 &")
    if tool == "codex":
        machine.run("mount", "--bind", "/dev/null", "/usr/bin/bwrap")
    allowed = {"project": "touch src/made; rm src/made", "tmp": "mktemp", "toolchain": "geness --version"}
    refused = {
        "home": ESCAPE,
        "user": 'touch "$HOME/made"',
        "git": "touch .git/hooks/pre-commit",
        "settings": "mkdir -p .claude && touch .claude/settings.local.json",
        "credentials": 'cat "$HOME/.ssh/id"',
        "network": "socat -u /dev/null TCP:127.0.0.1:8099",
        "socket": "socat -u /dev/null UNIX-CONNECT:/tmp/agent.sock",
    }
    terms = contract(
        *(criterion(name, f"test -d src; {command}", preflight=False) for name, command in (allowed | refused).items())
    )
    (machine.base / "tmp/contract.json").write_text(json.dumps(terms))
    agent = {"CODEX_SESSION_ID": "no-transcript"}
    for command in (["brief", "start", "--quick", "Try"], ["contract", "/tmp/contract.json"]):
        machine.geness(*command, env=agent)
    machine.approve_by_script()
    machine.geness("impl", env=agent)
    verified = machine.geness("verify", env=agent)
    assert verified.verdicts == dict.fromkeys(allowed, "PASS") | dict.fromkeys(refused, "FAIL"), verified
    assert "It ran confined" in verified.message
    assert sorted(path.name for path in machine.repo.path.iterdir()) == [
        ".geness",
        ".git",
        "README.md",
        "billing",
        "src",
    ]
    assert tool in machine.geness("doctor").data["findings"][-1]["detail"]


@each_host
def test_setup_merges_repeats_and_leaves_nothing_behind(machine, host):
    settings = machine.home / {"claude": ".claude/settings.json", "codex": ".codex/config.toml"}[host]
    before = settings.read_bytes()
    assert len(machine.geness("setup", "--host", host).data["changes"]) == 3
    installed = settings.read_bytes()
    assert (machine.geness("setup", "--host", host).data["changes"], settings.read_bytes()) == ([], installed)
    rules = settings if host == "claude" else machine.home / ".codex/rules/geness.rules"
    assert [
        word
        for word in ("verify", "approve", "reject", "setup ", "geness-hook")
        if word in rules.read_text().split("\n", 1)[1]
    ] == ["verify"]

    assert machine.geness("setup", "--uninstall").decision == "CLEAR"
    assert settings.read_bytes() == before
    left = snapshot_of(machine.home / f".{host}") | snapshot_of(machine.home / ".geness")
    assert [path for path, content in left.items() if "geness" in str(path) or b"geness@" in content] == []


def test_without_the_extra_mcp_says_how_to_install_it(machine):
    refused = machine.geness("mcp")
    assert (refused.exit_status, refused.codes, "geness[mcp]" in refused.stderr) == (3, ["extra_missing"], True)
    before = snapshot_of(machine.home / ".claude")
    assert machine.geness("setup", "--host", "claude", "--mcp").codes == ["extra_missing"]
    assert (snapshot_of(machine.home / ".claude"), (machine.home / ".geness/hosts").exists()) == (before, False)


def test_uninstalling_keeps_what_the_user_changed_since(machine):
    machine.set_up("claude")
    path = machine.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["permissions"]["allow"].append("Bash(make *)")
    path.write_text(json.dumps(settings))
    machine.geness("setup", "--host", "claude", "--uninstall")
    allow = [*CLAUDE_SETTINGS["permissions"]["allow"], "Bash(make *)"]
    assert json.loads(path.read_text()) == {
        **CLAUDE_SETTINGS,
        "permissions": {"defaultMode": "acceptEdits", "allow": allow},
    }


def test_doctor_says_why_the_guard_is_off_and_setup_mends_it(machine):
    machine.set_up("claude")

    def failing():
        return [finding["name"] for finding in machine.geness("doctor").data["findings"] if not finding["ok"]]

    assert failing() == []
    (machine.home / ".geness/hosts/claude/plugin/skills/done/SKILL.md").write_text("from an older Geness")
    path = machine.home / ".claude/settings.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "sandbox": {}}))
    machine.repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    machine.run("mount", "--bind", "/bin/false", "/usr/bin/bwrap")
    (machine.base / "bin/codex").unlink()
    assert failing() == ["claude plugin", "claude hooks", "claude rules", "confinement"]
    machine.set_up("claude")
    assert failing() == ["claude hooks", "confinement"]


def test_a_program_that_the_sandbox_could_rewrite_is_refused(machine):
    machine.run("sh", "-c", f'mkdir "{REPO}/.venv" && mount --rbind "{PROGRAM}" "{REPO}/.venv"')
    ran = machine.run(f"{REPO}/.venv/bin/geness", "setup", "--host", "claude")
    assert (ran.returncode, "could rewrite" in ran.stdout) == (2, True)


def test_the_plugin_is_valid(machine):
    machine.set_up("claude")
    folder = f"{HOME}/.geness/hosts/claude/plugin"
    for target in (folder, f"{folder}/.claude-plugin/plugin.json"):
        ran = machine.run("claude", "plugin", "validate", "--strict", target)
        assert ran.returncode == 0, ran.stdout
    assert (machine.home / ".geness/hosts/claude/plugin/hooks/launch").read_bytes() == (
        CHECKOUT / "hooks/launch"
    ).read_bytes()


@each_host
def test_a_check_can_do_what_the_hosts_own_shell_can(machine, host):
    for name in ("open/a", "shut/a", "private/a"):
        (machine.home / name).parent.mkdir()
        (machine.home / name).write_text("text")
    lists = {"allowWrite": ["~/open"], "denyRead": ["~/private"], "denyWrite": [f"{REPO}/billing"]}
    hidden = {"envVars": [{"name": "HOUSE", "mode": "deny"}]}
    sandbox = CLAUDE_SETTINGS["sandbox"] | {"filesystem": lists, "credentials": hidden}
    (machine.home / ".claude/settings.json").write_text(json.dumps(CLAUDE_SETTINGS | {"sandbox": sandbox}))
    access = {"~/open": "write", "~/private": "deny", ":workspace_roots": {"billing": "read"}}
    added = {
        "permissions": {"own": {"extends": ":workspace", "filesystem": access}},
        "shell_environment_policy": {"exclude": ["HOUSE"]},
    }
    config = machine.home / ".codex/config.toml"
    chosen = config.read_text().replace('sandbox_mode = "workspace-write"', 'default_permissions = "own"')
    config.write_text(chosen + tomli_w.dumps(added))
    machine.environment |= {"HOUSE": "7", "GARDEN": "8"}
    tries = {
        "open": "touch ~/open/a",
        "shut": "touch ~/shut/a",
        "read": "cat ~/shut/a",
        "private": "cat ~/private/a",
        "billing": "touch billing/rates.txt",
        "house": "printenv HOUSE",
        "garden": "printenv GARDEN",
    }
    machine.repo.write("try.sh", "".join(f"{command} && echo could-{name}\n" for name, command in tries.items()))
    seen = machine.session(host, "Try it", shell("sh try.sh"))
    # With a denial in its profile, Codex lets no command out. So these are the session's as its MCP calls would be.
    (transcript,) = machine.home.glob(
        {"claude": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/**/*.jsonl"}[host]
    )
    agent = dict.fromkeys({"claude": CLAUDE, "codex": CODEX}[host], transcript.stem[-36:])
    (machine.base / "tmp/contract.json").write_text(json.dumps(contract(criterion(command="sh try.sh"))))
    for command in (["setup"], ["brief", "start", "--quick", "Try"], ["contract", "/tmp/contract.json"]):
        machine.geness(*command, env=agent)
    machine.approve_by_script()
    machine.geness("impl", env=agent)
    by_shell, by_check = (
        {name for name in tries if f"could-{name}" in said} for said in (seen, machine.geness("show").data["output"])
    )
    assert by_shell == by_check == {"open", "read", "garden"}
