"""The rules of confinement: the hosts' settings, the table of paths, the advice, and the profile for macOS."""

import json
import re
import subprocess
import sys

import pytest

from geness.hosts.claude import managed
from geness.hosts.codex import sandbox as codex
from geness.hosts.confinement.inside import script
from geness.hosts.confinement.listeners import Listeners, read_netstat
from geness.hosts.confinement.paths import expanded
from geness.hosts.confinement.seatbelt import Profile
from geness.hosts.confinement.settings import callers_rules, exposed_rules
from geness.hosts.sandboxes import may_be_sandboxed
from geness.model.confinement.advice import Surroundings, advice_for
from geness.model.confinement.caches import OTHER
from geness.model.confinement.limits import Access, Limits, Places, access_in
from geness.model.confinement.rules import DENY_READ, DENY_WRITE, HIDE, NETWORK, READ, WRITE, Rule, values_of
from geness.model.spec.contract import Contract, Criterion, Mechanical, Needs
from geness.model.spec.contract_gate import contract_reasons

CLAUDE, CODEX = {"CLAUDE_CODE_SESSION_ID": "s1"}, {"CODEX_THREAD_ID": "s1"}
PLACES = Places("/u/p", "/u", ["/tmp"], protected=["/u/p/.git", "/u/.geness"], secret=["/u/.ssh"])


class Disk:
    def __init__(self, base):
        self.base, self.project = base, str(base / "project")

    def write(self, name, content=""):
        (path := self.base / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def environment(self, caller):
        return {"HOME": str(self.base / "home"), **caller}

    def noted(self, caller):
        return list(exposed_rules(self.environment(caller), self.project, []))

    def rules(self, caller, at_start=None):
        at_start = self.noted(caller) if at_start is None else at_start
        found = callers_rules(self.environment(caller), [self.project], [], at_start)
        return {Rule(kind, value.replace(str(self.base), "")) for kind, value in found}


@pytest.fixture
def disk(tmp_path, monkeypatch):
    monkeypatch.setattr(managed, "FOLDER", tmp_path / "managed")
    monkeypatch.setattr(codex, "SYSTEM_FOLDER", tmp_path / "etc")
    return Disk(tmp_path)


def filesystem(**lists):
    return {"sandbox": {"filesystem": lists}}


@pytest.mark.parametrize(
    ("file", "settings", "rule"),
    [
        ("home/.claude/settings.json", filesystem(allowWrite=["~/out/**"]), (WRITE, "/home/out")),
        ("home/.claude/settings.json", filesystem(denyRead=["./notes/"]), (DENY_READ, "/home/.claude/notes")),
        ("project/.claude/settings.json", filesystem(denyRead=["./notes"]), (DENY_READ, "/project/notes")),
        ("project/.claude/settings.local.json", filesystem(denyWrite=["//etc/a"]), (DENY_WRITE, "/etc/a")),
        ("managed/managed-settings.json", filesystem(allowRead=["/opt/*"]), (READ, "/opt/*")),
        ("managed/managed-settings.d/a.json", filesystem(denyRead=["~"]), (DENY_READ, "/home")),
        ("home/.claude/settings.json", {"permissions": {"deny": ["Read(*.pem)"]}}, (DENY_READ, "/project/**/*.pem")),
        ("home/.claude/settings.json", {"permissions": {"deny": ["Read(~/a/**)"]}}, (DENY_READ, "/home/a")),
        ("project/.claude/settings.json", {"permissions": {"deny": ["Edit(/a)"]}}, (DENY_WRITE, "/project/a")),
        ("home/.claude/settings.json", {"permissions": {"allow": ["Edit(//opt/a/**)"]}}, (WRITE, "/opt/a")),
        ("project/.claude/settings.json", {"permissions": {"additionalDirectories": ["../b"]}}, (WRITE, "/b")),
        (
            "home/.claude/settings.json",
            {"sandbox": {"credentials": {"files": [{"path": "~/t", "mode": "mask"}]}}},
            (DENY_READ, "/home/t"),
        ),
    ],
)
def test_claude_codes_settings_are_read_at_every_level(disk, file, settings, rule):
    before = disk.rules(CLAUDE)
    disk.write(file, settings)
    assert disk.rules(CLAUDE) - before == {rule}


@pytest.mark.parametrize(
    "settings",
    [
        {"sandbox": 3, "permissions": {"deny": [None, 3, "Read(", "Bash(rm *)"], "allow": ["Edit", "Read(//a)"]}},
        filesystem(allowWrite=["", "a\0b", {}, "~/*/out"], denyRead="~/a", disabled=True),
        {"sandbox": {"credentials": {"envVars": ["A", {"name": 3}], "files": [[]]}}},
    ],
)
def test_odd_settings_make_no_rule(disk, settings):
    before = disk.rules(CLAUDE)
    disk.write("managed/managed-settings.json", settings)
    assert disk.rules(CLAUDE) == before


@pytest.mark.parametrize(
    ("imposed", "left"),
    [
        ({}, {"/users", "/projects", "/read"}),
        (filesystem(allowManagedReadPathsOnly=True), {"/users", "/projects"}),
        ({"sandbox": {"allowUnsandboxedCommands": False}}, {"/users", "/read"}),
    ],
)
def test_an_administrators_locks_hold(disk, imposed, left):
    disk.write("managed/managed-settings.json", imposed)
    disk.write("home/.claude/settings.json", filesystem(allowWrite=["/users"], allowRead=["/read"]))
    disk.write("project/.claude/settings.json", filesystem(allowWrite=["/projects"]))
    assert {rule.value for rule in disk.rules(CLAUDE) if rule.opens} == left


def test_user_settings_that_are_a_link_into_the_project_are_within_reach(disk):
    disk.write("project/dotfiles/settings.json", filesystem(allowWrite=["/a"]))
    disk.write("home/.claude/other")
    (disk.base / "home/.claude/settings.json").symlink_to(disk.base / "project/dotfiles/settings.json")
    assert (values_of(disk.rules(CLAUDE), WRITE), values_of(disk.rules(CLAUDE, at_start=[]), WRITE)) == (["/a"], [])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's command line")
def test_settings_on_the_sessions_command_line_only_deny(disk):
    given = json.dumps(filesystem(denyRead=["/a"], allowWrite=["/b"]))
    words = ["sh", "-c", "echo; read -r _", "claude", "--settings", given]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as session:
        session.stdout.readline()
        assert disk.rules(CLAUDE | {"CLAUDE_PID": str(session.pid)}) - disk.rules(CLAUDE) == {(DENY_READ, "/a")}


def test_a_caller_gets_no_other_hosts_openings(disk):
    disk.write("home/.claude/settings.json", filesystem(allowWrite=["/a"], denyRead=["/b"]))
    for caller in (CLAUDE | CODEX, {"GENESS_MCP": "1"}):
        assert ((WRITE, "/a") in disk.rules(caller), (DENY_READ, "/b") in disk.rules(caller)) == (False, True)
    assert disk.rules(CODEX) == set()


def turn(disk, **policy):
    row = {"type": "turn_context", "payload": {"sandbox_policy": {"type": "workspace-write", **policy}}}
    disk.write("home/.codex/sessions/1/rollout-s1.jsonl", row)


def test_codexs_session_overrides_its_file(disk):
    disk.write(
        "home/.codex/config.toml", 'sandbox_workspace_write = { writable_roots = ["/a"], network_access = true }'
    )
    assert disk.rules(CODEX) == {(WRITE, "/a"), (NETWORK, "")}
    turn(disk, writable_roots=["/b"], network_access=False)
    assert disk.rules(CODEX) == {(WRITE, "/b")}


def test_a_new_codex_session_does_not_launder_the_projects_file(disk):
    disk.write("home/.codex/config.toml", 'sandbox_workspace_write.writable_roots = ["/a"]')
    at_start = disk.noted(CODEX)
    disk.write("project/.codex/config.toml", "sandbox_workspace_write.network_access = true")
    turn(disk, writable_roots=["/a"], network_access=True)
    assert (disk.rules(CODEX, at_start), disk.rules(CODEX)) == ({(WRITE, "/a")}, {(WRITE, "/a"), (NETWORK, "")})


@pytest.mark.parametrize(("more", "opened"), [("", {(NETWORK, "")}), ('domains."a.test" = "allow"', set())])
def test_a_codex_profile_is_read_and_its_domains_open_nothing(disk, more, opened):
    config = f"""
        default_permissions = "p"
        permissions.base.filesystem."~/secret" = "deny"
        [permissions.p]
        extends = "base"
        filesystem = {{ "~/out" = "write", ":workspace_roots" = {{ "**/.env" = "deny", docs = "read" }} }}
        [permissions.p.network]
        enabled = true
        {more}"""
    disk.write("home/.codex/config.toml", config)
    disk.write("etc/requirements.toml", 'permissions.filesystem.deny_read = ["/vault"]')
    denied = {(DENY_READ, path) for path in ("/home/secret", "/project/**/.env", "/vault")}
    assert disk.rules(CODEX) == {(WRITE, "/home/out"), (DENY_WRITE, "/project/docs"), *denied, *opened}


@pytest.mark.parametrize(
    ("policy", "hidden"),
    [
        ("", []),
        ("ignore_default_excludes = false", ["MY_KEY"]),
        ('include_only = ["MY_*", "CODEX_*"]', ["OTHER"]),
        ('filters = { "oth*" = "exclude" }', ["OTHER"]),
        ('inherit = "core"\nset = { OTHER = "2", CODEX_THREAD_ID = "s1" }', ["MY_KEY"]),
    ],
)
def test_codex_hides_variables(disk, policy, hidden):
    disk.write("home/.codex/config.toml", f"[shell_environment_policy]\n{policy}")
    assert values_of(disk.rules(CODEX | {"MY_KEY": "1", "OTHER": "2", "PATH": "/bin"}), HIDE) == hidden


PROMPT = {"type": "user", "version": "2.1.358", "message": {}, "sessionId": "s1", "cwd": "/nowhere"}


@pytest.mark.parametrize(
    ("rows", "settings", "is_off"),
    [
        ([PROMPT], {}, True),
        ([PROMPT | {"message": {"content": 'What is "type":"sandbox_instructions"?'}}], {}, True),
        ([PROMPT, {"type": "attachment", "attachment": {"type": "sandbox_instructions"}}], {}, False),
        ([PROMPT, {"type": "attachment", "attachment": {"type": "bash_sandbox_v2"}}], {}, False),
        ([PROMPT], {"sandbox": {"enabled": True}}, False),
        ([PROMPT | {"version": "3.0.0"}], {}, False),
        ([{"type": "user"}], {}, False),
        ([[PROMPT]], {}, False),
        ([], {}, False),
    ],
)
def test_only_a_known_transcript_shows_the_sandbox_off(disk, rows, settings, is_off):
    disk.write("home/.claude/settings.json", settings)
    disk.write("home/.claude/projects/p/s1.jsonl", "\n".join(map(json.dumps, rows)))
    assert may_be_sandboxed(disk.environment(CLAUDE)) is not is_off


@pytest.mark.parametrize(
    ("given", "path", "access"),
    [
        ({}, "/u/p/a", "write"),
        ({}, "/u/a", "read"),
        ({"users_home": "/tmp/u"}, "/tmp/u/a", "read"),
        ({"writable": ["/"]}, "/u/a", "write"),
        ({"writable": ["/"]}, "/u/.geness/a", "read"),
        ({"granted": ["/u/p/.git/hooks"]}, "/u/p/.git/hooks/a", "read"),
        ({"granted": ["/u/.ssh/a"], "readable": ["/u/.ssh/a"]}, "/u/.ssh/a", "none"),
        ({"caches": ["/u/.geness/caches/p"]}, "/u/.geness/caches/p/a", "write"),
        ({"unreadable": ["/u"]}, "/u/p/a", "write"),
        ({"unreadable": ["/u"]}, "/u/.geness/a", "none"),
        ({"unreadable": ["/u"], "granted": ["/u/.m2"]}, "/u/.m2/a", "write"),
        ({"unreadable": ["/u/a"], "granted": ["/u/a/b"]}, "/u/a/b", "none"),
        ({"unreadable": ["/u", "/u/a/b"], "readable": ["/u/a"]}, "/u/a/b", "none"),
        ({"read_only": ["/u/a"], "granted": ["/u/a/b"], "writable": ["/u/a/b"]}, "/u/a/b", "read"),
        ({"readable": ["/u/p/a"]}, "/u/p/a", "write"),
    ],
)
def test_the_nearest_rule_decides_and_denials_beat_grants(given, path, access):
    assert Limits("/u/p", access_in(PLACES._replace(**given))).access_at(path) == access


def test_patterns_match_what_is_there_and_follow_no_link(disk):
    for name in ("p/.env", "p/a/b/.env", "p/a/key.pem", "p/[id]/x", "other/.env"):
        disk.write(name)
    (disk.base / "p/link").symlink_to(disk.base / "other")
    patterns = [f"{disk.base}/p/{end}" for end in ("**/.env", "*/*.pem", "[[]id]/**", "absent", "*/absent/*")]
    found = {path.removeprefix(f"{disk.base}/p/") for path in expanded(patterns, [])}
    assert found == {".env", "a/b/.env", "a/key.pem", "[id]", "absent"}


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        ("Error: connect ECONNREFUSED ::1:6379", "`needs.ports = [6379]`"),
        ("dial tcp 127.0.0.1:6379: connect: connection refused", "`needs.ports = [6379]`"),
        ('connection to server at "localhost" (::1), port 6379 failed: Operation not permitted', "ports = [6379]"),
        ("connect(('db', 6379))\nConnectionRefusedError: [Errno 111] Connection refused", "`needs.ports = [6379]`"),
        ("ConnectionRefusedError: [Errno 111] Connection refused", "(port 22, 6379)"),
        ("curl: (7) Failed to connect to localhost port 81 after 0 ms", "If port 81 is for a server outside"),
        ('connection to server on socket "/run/postgresql/.s.PGSQL.5432" failed', "`localhost`. Add `needs.ports"),
        ("OSError: [Errno 30] Read-only file system: '/u/My Data/a.db'", '`needs.write = ["~/My Data"]`'),
        ("/bin/mkdir: cannot create directory \u2018/u/.m2\u2019: Read-only file system", 'write = ["~/.m2"]'),
        ("mkdir: /u/.m2: Operation not permitted", '`needs.write = ["~/.m2"]`'),
        ("touch: cannot touch '/u/p/.git/x': Read-only file system", "~/p/.git/x, which no grant opens"),
        ("cat: /u/.ssh/id: No such file or directory", "~/.ssh/id, which no grant opens"),
        ("Error: getaddrinfo EAI_AGAIN example.test", "`needs.network = true`"),
        ("FAILED tests/test_a.py::test_a - assert 1 == 2", ""),
        ("cat: /u/a: No such file or directory", ""),
        ("PermissionError: this user is not permitted to see /admin/page", ""),
    ],
)
def test_advice_names_the_grant(output, advice):
    given = advice_for(output, Surroundings(PLACES, Limits("/u/p", access_in(PLACES)), {22, 6379}))
    assert advice in given
    assert bool(given) == bool(advice)


@pytest.mark.parametrize("path", ["", "~/.m2/*", "$HOME/a", "~root/a", " /a", "a\nb"])
def test_the_gate_refuses_a_grant_that_would_open_nothing(path):
    check = Mechanical("make test", needs=Needs(write=("~/.m2", "../out", path)))
    reasons = contract_reasons(Contract(acceptance_criteria=(Criterion("AC-1", mechanical=check),)), [])
    assert sum("`needs.write`" in reason.message for reason in reasons) == 1


def test_a_mirror_follows_the_users_cache(disk):
    def mirror():
        jobs = {"mirrors": [(str(disk.base / "users"), str(disk.base / "own"), OTHER._asdict())], "packages": []}
        subprocess.run(script("mirror"), input=json.dumps(jobs).encode(), check=True)
        return sorted(path.name for path in disk.base.glob("own/a/*"))

    for name in ("users/a/old", "users/a/held.lock", "own/a/made"):
        disk.write(name)
    assert mirror() == ["made", "old"]
    (disk.base / "users/a/old").rename(disk.base / "users/a/new")
    assert mirror() == ["made", "new"]
    (disk.base / "users").rename(disk.base / "cleaned")
    assert mirror() == ["made"]


def decided(profile, operation, path):
    """Reads a profile as macOS does: the last rule that matches decides."""
    paths = {name: path for path, name in profile.parameters.items()}
    answer = "deny"
    for said, operations, reach, name in re.findall(r'\((\w+) ([\w* -]+) \((\w+) \(param "(\w+)"', profile.text):
        is_below = reach == "subpath" and path.startswith(paths[name].rstrip("/") + "/")
        if (is_below or path == paths[name]) and any(operation.startswith(it.rstrip("*")) for it in operations.split()):
            answer = said
    return answer


def test_the_profile_for_macos_has_the_same_limits():
    odd = '/u/a") (allow default) ("'
    places = PLACES._replace(granted=[odd], unreadable=["/u/n", "/u/p/deep/key"], readable=["/u/n/open"])
    limits = Limits("/u/p", access_in(places), ports=[5432])
    profile = Profile(limits, Listeners({5432, 6379}, {"/tmp/agent"}))
    for path in (f"{folder.rstrip('/')}/x" for folder in (*limits.access, "/u", "/u/.geness")):
        wanted = ["allow" if limits.access_at(path) in it else "deny" for it in ({"read", "write"}, {"write"})]
        assert [decided(profile, operation, path) for operation in ("file-read-data", "file-write-data")] == wanted
    assert decided(profile, "file-write-unlink", "/u/p/deep") == "deny"
    assert ("allow default" in profile.text, profile.text.count("(") - profile.text.count(")")) == (False, 0)
    assert re.findall(r'\((\w+) network-outbound \(remote (?:tcp|ip) "(.*?)"', profile.text) == [
        ("allow", "localhost:*"),
        ("deny", "localhost:5432"),
        ("deny", "localhost:6379"),
        ("allow", "localhost:5432"),
    ]
    assert limits.access_at(odd) is Access.WRITE


def test_the_servers_of_a_mac_are_read_from_netstat():
    table = """\
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
tcp6       0      0  ::1.50000              ::1.5432               ESTABLISHED
Address          Type   Recv-Q Send-Q            Inode             Conn             Refs          Nextref Addr
8f3a1c2e4b5d6f70 stream      0      0 8f3a1c2e4b5d6f71                0                0                0 /tmp/a b/agent
8f3a1c2e4b5d6f72 stream      0      0                0 8f3a1c2e4b5d6f70                0                0
"""
    assert read_netstat(table) == ({5432, 8080}, {"/tmp/a b/agent"})
