"""What `status` and the hook may import. Each module makes them slower, so import another lazily before you list it."""

import json
import subprocess

import pytest
from chat import LAUNCHER, denial_in
from harness import GENESS
from loaded import TRACED, beyond, modules_in
from prepared import running_task

STATUS_LIBRARIES = """
    attrs cattrs click rfc8785
    array bisect contextvars fcntl fnmatch gc hashlib json pathlib shlex signal sqlite3 subprocess tomllib
    unicodedata zlib
""".split()
# The modules of each package.
STATUS_MODULES = {
    "engine.approvals": "pending",
    "engine.checks": "criteria",
    "engine.command": "decorator respond tab_completion",
    "engine.task": "away changed_tests history observe others shortcuts trees",
    "engine.workspace": "context language tree_cache writer",
    "entry": "cli completion envelope main progress",
    "hosts": "caller claude codex common gemini placeholders profiles registry",
    "model": """
        codes config guidance lease lifecycle limits redaction request result scope shell_words situation speech task
        values wording
    """,
    "model.approvals": "requests",
    "model.boundary": "manifest tree write_rule",
    "model.checks": "evidence keeping proof recovery",
    "model.formats": "blocks readers syntax text typed",
    "model.holds": """
        away bent_tests beyond_layout criteria documents gates guarantees hold shortcuts steps strays table unproven
    """,
    "model.runners": "table",
    "model.shortcuts": "signs",
    "model.spec": "card_lines contract digest fields ledger plan receipt",
    "model.strength": "outcome",
    "model.testguard": "changes check_scripts roles",
    "porcelain": "status",
    "store": """
        baselines comparisons connections database documents evidence files guards home migrations project runtime
        schema sealed stat_cache
    """,
    "worktree": "git hashing history ignore_rules membership nested originals outputs scan survey targets upstream",
}
HOOK_LIBRARIES = ["collections.abc", "enum", "functools", "json", "re"]
HOOK_MODULES = {
    "entry": "hook hook_context",
    "hosts": "caller claude codex common dialects gemini places registry",
    "model": "codes lifecycle scope wording",
    "model.boundary": "write_rule",
    "store": "guards",
    "worktree": "gits_view targets",
}


def allowed(modules):
    """With the packages that hold them."""
    paths = [f"geness.{package}.{name}".split(".") for package, names in modules.items() for name in names.split()]
    return {".".join(path[:length]) for path in paths for length in range(1, len(path) + 1)}


def test_status_imports_nothing_that_only_other_commands_need(running):
    modules = modules_in(running.clear("status", env=TRACED).stderr)
    assert "geness.porcelain.status" in modules
    assert sorted(beyond(STATUS_LIBRARIES, modules) - allowed(STATUS_MODULES)) == []


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_common_path_imports_only_the_standard_library_and_the_rule(tmp_path, host):
    repo = running_task(tmp_path, "s1")
    write = {
        "claude": {"tool_name": "Write", "tool_input": {"file_path": "/etc/x"}},
        "codex": {
            "tool_name": "apply_patch",
            "tool_input": {"command": "*** Begin Patch\n*** Add File: /etc/x\n+x\n*** End Patch\n"},
        },
    }[host]
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": "/", **write})
    environment = repo.environment | TRACED
    ran = subprocess.run([f"{GENESS}-hook", host], input=payload, env=environment, capture_output=True, text=True)
    assert denial_in(json.loads(ran.stdout))
    assert "geness.entry.hook" in (modules := modules_in(ran.stderr))
    assert sorted(beyond(HOOK_LIBRARIES, modules) - allowed(HOOK_MODULES)) == []
    assert LAUNCHER.stat().st_mode & 0o100
