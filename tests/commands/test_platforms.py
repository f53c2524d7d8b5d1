"""Windows, macOS, and the terminal of an editor."""

import fcntl
import os
import pty
import shutil
import subprocess
import sys

import pytest
from harness import CHECKOUT, skip_unless

from geness.store import files

VS_CODE = {"CLAUDECODE": "1", "TERM_PROGRAM": "vscode", "CLAUDE_CODE_SSE_PORT": "40000"}


def approve_at_a_terminal(repo, variables):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"y\n")
        return repo.finish(repo.launch("approve", stdin=terminal, env=variables))
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.parametrize("variables", [VS_CODE, {"CLAUDECODE": "1", "TERMINAL_EMULATOR": "JetBrains-JediTerm"}])
def test_the_user_approves_in_an_editors_terminal(drafted, variables):
    drafted.propose()
    assert approve_at_a_terminal(drafted, variables).state == "SPEC_APPROVED"


def test_in_doubt_it_is_the_agents_shell(drafted):
    asked = drafted.propose()
    signs = ("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "TMUX", "CODEX_THREAD_ID")
    for variables in ({"CLAUDECODE": "1"}, *(VS_CODE | {sign: "1"} for sign in signs)):
        assert approve_at_a_terminal(drafted, variables).codes == ["user_required"], variables
    assert drafted.geness("approve", asked.code, "--scripted", env=VS_CODE).codes == ["user_required"]


def test_windows_gets_one_line_that_points_to_wsl(folder):
    script = "import sys; sys.platform = 'win32'; sys.modules['fcntl'] = None; import geness.__main__"
    ran = subprocess.run([sys.executable, "-c", script, "status"], env=folder.environment, capture_output=True)
    assert (ran.returncode, ran.stdout, ran.stderr.count(b"\n"), b"WSL" in ran.stderr) == (3, b"", 1, True)


@pytest.mark.parametrize("has_it", [True, False])
def test_a_durable_write_empties_the_drives_cache_where_the_system_can(monkeypatch, tmp_path, has_it):
    calls = []

    def full_sync(_, request):
        calls.append(request)
        if not has_it:
            raise OSError

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    files.replace(tmp_path / "file", b"kept")
    # Once for the file, and once for its folder.
    assert calls == ([51] if has_it else [51, "fsync"]) * 2


def test_actionlint_passes_the_projects_own_workflow(folder):
    program = shutil.which("actionlint", path=folder.environment["PATH"])
    skip_unless(program, "actionlint is not installed; scripts/install-actionlint gets it")
    linted = subprocess.run([program, CHECKOUT / ".github/workflows/tests.yml"], capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
