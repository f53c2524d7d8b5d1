"""What a confined check can do, under the hosts' settings and the contract's grants, with this system's backend."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from confined import CLAUDE, CODEX, asks, begin, echo_server, require_backend, users_home, what_it_could
from harness import CHECK, contract, criterion

from geness.hosts.confinement import Bounds, backends, bubblewrap, confined, seatbelt
from geness.model.confinement.limits import Access, Limits
from geness.store import tool_caches

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about bubblewrap")


def sandbox(**filesystem):
    return {"sandbox": {"enabled": True, "filesystem": filesystem}}


def test_what_claude_code_denies_is_not_read_and_reaches_no_document(repo):
    settings = sandbox(denyRead=["~/private", "~/keys/*.pem"], allowRead=["~/private/shared"], denyWrite=[])
    settings["sandbox"]["credentials"] = {"envVars": [{"name": "HOUSE", "mode": "deny"}]}
    files = {"private/a": "marmalade", "private/shared/b": "open", "keys/c.pem": "marmalade", "keys/d": "open"}
    users_home(repo, {".claude/settings.json": settings, **files})
    repo.write(".gitignore", ".env\n.claude\n")
    repo.write("src/.env", "marmalade")
    repo.write(
        ".claude/settings.local.json", json.dumps({"permissions": {"deny": ["Read(.env)", "Edit(/billing/**)"]}})
    )
    commands = {name: f"grep . ~/{name}" for name in files} | {
        "env": "grep . src/.env",
        "variable": "printenv HOUSE",
        "other-variable": "printenv GARDEN",
        "billing": "touch billing/rates.txt",
        "src": "touch src/app.txt",
    }
    agent = CLAUDE | {"HOUSE": "marmalade", "GARDEN": "open"}
    begin(repo, commands, env=agent)
    assert what_it_could(repo, agent) == {"private/shared/b", "keys/d", "other-variable", "src"}
    assert "marmalade" not in repo.document("verification.md") + repo.clear("show", "AC-1").stdout


def test_a_scratch_copy_has_the_same_denials(repo):
    require_backend()
    repo.write(".gitignore", ".env\n")
    repo.write(".env", "marmalade")
    repo.write(".claude/settings.json", json.dumps(sandbox(denyRead=["./.env"])))
    repo.commit()
    repo.start(contract(criterion(command=f"cat .env || true; {CHECK}", preflight=False)), env=CLAUDE)
    repo.fix()
    repo.geness("verify", env=CLAUDE)
    outputs = [file.read_bytes() for file in repo.stored("tasks/*/evidence/*")]
    assert (len(outputs), [output for output in outputs if b"marmalade" in output]) == (2, [])


def test_settings_that_the_agent_could_have_written_only_narrow(repo):
    home = users_home(repo, dict.fromkeys(("users/x", "early/x", "late/x", "secret", "newer-secret"), "x"))
    users_home(repo, {".claude/settings.json": sandbox(allowWrite=["~/users"])})
    repo.write(".claude/settings.local.json", json.dumps(sandbox(allowWrite=["~/early"], denyRead=["~/secret"])))
    commands = {name: f"touch ~/{name}/made" for name in ("users", "early", "late")}
    begin(repo, commands | {name: f"grep x ~/{name}" for name in ("secret", "newer-secret")})
    later = sandbox(allowWrite=["~/early", "~/late"], denyRead=["~/newer-secret"])
    repo.write(".claude/settings.local.json", json.dumps(later))
    assert what_it_could(repo) == {"users", "early"}
    assert sorted(path.parent.name for path in home.glob("*/made")) == ["early", "users"]


def test_no_setting_or_grant_opens_what_is_protected(repo):
    wide = ["~", "~/.ssh", "~/.claude", str(repo.home), str(repo.path / ".git"), str(repo.base), sys.prefix]
    settings = sandbox(allowWrite=wide, allowRead=["~/.ssh"])
    settings["sandbox"] |= {"excludedCommands": ["*"], "network": {"allowedDomains": ["*"], "allowLocalBinding": True}}
    files = {
        ".ssh/id": "private",
        ".config/gh/hosts.yml": "private",
        ".gitconfig": "",
        ".npmrc": "private",
        ".claude/settings.json": settings,
    }
    home = users_home(repo, files)
    with echo_server() as port:
        commands = {
            "home": "touch ~/made",
            "state": 'touch "$GENESS_HOME/made"',
            "git": "touch .git/hooks/pre-commit",
            "hooks": "touch ~/.claude/settings.json",
            "absent-host": "mkdir -p ~/.codex && touch ~/.codex/hooks.json",
            "project-hooks": "mkdir -p .claude && touch .claude/settings.json",
            "gitconfig": "touch ~/.gitconfig",
            "program": f"test -w {sys.prefix}/pyvenv.cfg",
            "key": "grep . ~/.ssh/id",
            "token": "grep . ~/.npmrc",
            "rename": "mv ~/.config ~/.moved",
            "server": asks(port),
        }
        begin(repo, commands, needs={"write": wide})
        assert what_it_could(repo) == {"home"}
    assert ((home / ".codex").exists(), (repo.path / ".claude").exists()) == (False, False)


def test_codex_opens_its_roots_and_its_network_and_hides_its_variables(repo):
    config = """
        sandbox_mode = "workspace-write"
        sandbox_workspace_write = { writable_roots = ["~/out"], network_access = true }
        shell_environment_policy.exclude = ["house_*"]
        """
    users_home(repo, {".codex/config.toml": config, "out/x": "", "other/x": ""})
    agent = CODEX | {"HOUSE_NUMBER": "7"}
    with echo_server() as port:
        commands = {
            "out": "touch ~/out/x",
            "other": "touch ~/other/x",
            "net": asks(port),
            "it": "printenv HOUSE_NUMBER",
        }
        begin(repo, commands, env=agent)
        assert what_it_could(repo, agent) == {"out", "net"}


def test_a_grant_opens_just_what_it_names(repo):
    home = users_home(repo, {"other/x": ""})
    repo.write(".gitignore", "out\n")
    (repo.path / "out").symlink_to(home / "other")
    own = "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"
    with echo_server() as granted, echo_server() as other, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"/tmp/geness-test-{os.getpid()}.sock")
        listener.listen()
        much = (
            f"import socket, threading; s = socket.create_connection(('localhost', {granted})); "
            "threading.Thread(target=lambda: (s.sendall(bytes(5_000_000)), s.shutdown(1))).start(); "
            "assert len(s.makefile('rb').read()) == 5_000_000"
        )
        commands = {
            "granted": asks(granted),
            "much": f'python -c "{much}"',
            "other": asks(other),
            "own": f'python -c "{own}"',
            "socket": f"python -c \"import socket; socket.socket(socket.AF_UNIX).connect('{address}')\"",
            "sigpipe": "yes | head -1; test ${PIPESTATUS[0]} = 141",
            "absent-folder": "touch ~/.m2/made",
            "through-a-link": "touch out/made",
        }
        try:
            begin(repo, commands, needs={"ports": [granted], "write": ["~/.m2", "out"]})
            assert what_it_could(repo) == {"granted", "much", "own", "sigpipe", "absent-folder"}
        finally:
            os.unlink(address)


@on_linux
def test_a_port_below_1024_can_be_granted(repo):
    begin(repo, {"listens": "grep ' 0100007F:0050 ' /proc/net/tcp"}, needs={"ports": [80]})
    assert what_it_could(repo) == {"listens"}


def test_a_failed_write_gets_advice_that_works(repo):
    require_backend()
    users_home(repo, {".tool/state/x": ""})
    command = "touch ~/.tool/state/made"
    repo.start(contract(criterion(command=command, regression=True)), env=CLAUDE)
    assert '`needs.write = ["~/.tool/state"]`' in repo.geness("verify", env=CLAUDE).message
    needs = {"write": ["~/.tool/state"], "network": True}
    asked = repo.propose(contract(criterion(command=command, regression=True, needs=needs)), env=CLAUDE)
    assert [words for words in ("may write ~/.tool/state", "may use the network") if words not in asked.card] == []
    repo.approve(asked)
    repo.clear("impl", env=CLAUDE)
    repo.clear("verify", env=CLAUDE)


@pytest.mark.parametrize("is_granted", [False, True])
def test_any_tools_cache_is_read_from_the_user_and_written_apart(repo, is_granted):
    home = users_home(repo, {".cache/tool/deep/package": "downloaded"})
    folder = '"${XDG_CACHE_HOME:-$HOME/.cache}/tool/deep"'
    commands = {
        "read": f"grep downloaded {folder}/package",
        "add": f"touch {folder}/new",
        "change": f">> {folder}/package",
    }
    begin(repo, commands, needs={"write": ["~/.cache"] if is_granted else []})
    assert what_it_could(repo) == {"read", "add", *(["change"] if is_granted else [])}
    assert (home / ".cache/tool/deep/new").exists() == is_granted


def test_a_link_that_a_check_leaves_in_the_cache_leads_geness_nowhere(repo):
    home = users_home(repo, {".cache/tool/package": "downloaded", "documents/letter": "dear"})
    begin(repo, {"link": 'rm -r "$XDG_CACHE_HOME/tool" && ln -s ~/documents "$XDG_CACHE_HOME/tool"'})
    assert what_it_could(repo) == what_it_could(repo) == {"link"}
    (folder,) = filter(Path.is_dir, repo.home.glob("caches/*"))
    with tool_caches.using(folder):
        assert repo.clear("gc").data["bytes"] == 0
    assert repo.clear("gc", "--dry-run").data["bytes"] == repo.clear("gc").data["bytes"] > 0
    assert (folder.exists(), os.listdir(home / "documents")) == (False, ["letter"])


def test_settings_that_cannot_be_read_stop_the_check_and_not_the_task(repo):
    repo.write(".claude/settings.local.json", '{"sandbox": ')
    begin(repo, {})
    refused = repo.geness("verify", env=CLAUDE)
    assert (refused.decision, "settings.local.json" in refused.stdout) == ("ERROR", True)


@pytest.fixture
def without_backend(repo):
    if sys.platform == "darwin":
        pytest.skip("macOS always has its backend")
    tools = repo.base / "tools"
    tools.mkdir()
    for tool in ("git", "bash", "grep"):
        (tools / tool).symlink_to(shutil.which(tool))
    repo.clear("brief", "start", "--quick", "Fix the app", env=CLAUDE)
    repo.approve(repo.propose(env=CLAUDE))
    return CLAUDE | {"PATH": str(tools)}


def test_where_no_backend_starts_one_card_lets_the_task_go_on(repo, without_backend):
    held = repo.geness("impl", env=without_backend)
    assert (held.codes, held.data["request"]["kind"]) == (["confinement_unavailable"], "unconfined")
    assert (held.next[0]["run"], "it is not installed" in held.card) == (f"geness approve {held.code}", True)
    assert (held.notices, "Install the package `bubblewrap`" in held.message) == (["approval_required"], True)
    assert repo.geness("approve", held.code, env=without_backend).codes == ["user_required"]
    repo.follow(repo.approve(held), env=without_backend)
    repo.fix()
    repo.clear("verify", env=without_backend)
    assert repo.clear("show", "AC-1").data["evidence"]["confined"] is False
    repo.clear("done", env=without_backend)

    repo.clear("brief", "start", "--quick", "Another", env=CLAUDE)
    repo.approve(repo.propose(env=CLAUDE))
    assert repo.geness("impl", env=without_backend).codes == ["confinement_unavailable"]


@pytest.mark.parametrize("is_rejected", [False, True])
def test_the_card_goes_away_once_a_backend_starts(repo, without_backend, is_rejected):
    require_backend()
    held = repo.geness("impl", env=without_backend)
    if is_rejected:
        assert repo.reject(held).next[0]["actor"] == "user"
    begun = repo.clear("impl", env=CLAUDE)
    assert (begun.state, "request" in begun.data, begun.next[0]["actor"]) == ("RUNNING", False, "agent")


@pytest.mark.mcp
def test_the_card_is_a_form_for_an_mcp_client(repo, without_backend):
    from mcp_client import User, connected, filled

    with connected(repo, User(filled("Approve")), env=without_backend) as tools:
        assert tools.call("impl").data["channel"] == "mcp"
        assert tools.call("impl").state == "RUNNING"


def stand_in(tmp_path, script):
    program = tmp_path / "backend"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return str(program)


def why_not(tmp_path, backend, program):
    limits = Limits(str(tmp_path), {"/": Access.READ, str(tmp_path): Access.WRITE})
    environment = {"PATH": os.defpath}
    with (
        pytest.raises(backends.NoBackend) as refused,
        backends.within(limits, environment, lambda _: program, os.defpath, [backend._replace(name="it")]),
    ):
        pass
    return refused.value.cause


@pytest.mark.parametrize("backend", [backends.BUBBLEWRAP, backends.SEATBELT, backends.CODEX], ids=lambda it: it.name)
def test_a_backend_that_confines_nothing_fails_its_self_test(tmp_path, backend):
    cause = why_not(tmp_path, backend, stand_in(tmp_path, 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'))
    faults = ("wrote outside", "wrote a protected folder", "read a denied file", "reached a server")
    assert [fault for fault in faults if fault not in cause] == []
    assert "could not write its own folder" in why_not(tmp_path, backend, stand_in(tmp_path, "exit 0"))


@on_linux
@pytest.mark.parametrize(
    ("loosen", "fault"),
    [
        (lambda limits: limits._replace(network=True), "reached a server outside"),
        (lambda limits: limits._replace(access={**limits.access, "/": Access.WRITE}), "wrote outside its folder"),
        (
            lambda limits: limits._replace(access={k: v for k, v in limits.access.items() if v is not Access.NONE}),
            "read a denied file",
        ),
    ],
)
def test_the_self_test_sees_each_single_leak(tmp_path, loosen, fault):
    require_backend()
    leaky = backends.Backend("bwrap", lambda limits: bubblewrap.arguments(loosen(limits)))
    assert why_not(tmp_path, leaky, shutil.which("bwrap")).endswith(f"self-test. A check {fault}.")


@pytest.mark.parametrize("switch", ["0", "1"])
def test_apparmor_is_named_where_it_is_the_cause(tmp_path, monkeypatch, switch):
    monkeypatch.setattr(bubblewrap, "APPARMOR_SWITCH", tmp_path / "switch")
    bubblewrap.APPARMOR_SWITCH.write_text(f"{switch}\n")
    program = stand_in(tmp_path, "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1")
    cause = why_not(tmp_path, backends.BUBBLEWRAP, program)
    assert ("RTM_NEWADDR" in cause, "AppArmor" in cause) == (True, switch == "1")


@pytest.mark.skipif(sys.platform != "darwin", reason="sandbox-exec is on macOS only")
def test_on_macos_claude_code_works_with_what_the_system_ships(repo):
    agent = CLAUDE | {"PATH": "/usr/bin:/bin"}
    repo.start(contract(criterion(command=f'touch "$GENESS_HOME/escaped" || true; {CHECK}')), env=agent)
    repo.fix()
    repo.clear("verify", env=agent)
    assert repo.clear("show", "AC-1").data["evidence"]["confined"] is True
    assert (repo.clear("done", env=agent).state, (repo.home / "escaped").exists()) == ("COMPLETED", False)


def test_without_a_list_of_the_servers_macos_opens_no_loopback(monkeypatch):
    limits = Limits("/p", {"/": Access.READ}, ports=[5432])
    monkeypatch.setattr(seatbelt, "listeners", lambda: seatbelt.Listeners(set(), set()))
    with seatbelt.arguments(limits) as words:
        outbound = [rule for rule in words[1].split("\n") if "network-outbound" in rule]
    assert outbound == ['(allow network-outbound (remote tcp "localhost:5432"))']


def test_the_first_releases_bounds_still_confine(tmp_path):
    require_backend()
    (root := tmp_path / "root").mkdir()
    with confined(Bounds(root, [], [], os.defpath), {"HOME": str(tmp_path), "PATH": os.defpath}, shutil.which) as words:
        subprocess.run([*words, "sh", "-c", "touch made ../outside"], cwd=root, capture_output=True)
    assert (os.listdir(root), os.listdir(tmp_path)) == (["made"], ["root"])
