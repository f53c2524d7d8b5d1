"""Running checks as a sandboxed agent's, and the servers that they are to reach or not."""

import json
import shutil
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from harness import contract, criterion, skip_unless

# With no transcript to show the sandbox off, checks are confined.
CLAUDE = {"CLAUDE_CODE_SESSION_ID": "s1"}
CODEX = {"CODEX_SESSION_ID": "s1", "CODEX_THREAD_ID": "s1"}


@cache
def _can_confine():
    if sys.platform == "darwin":
        return True
    return shutil.which("bwrap") and subprocess.run(["unshare", "-rn", "true"]).returncode == 0


def require_backend():
    skip_unless(_can_confine(), "bubblewrap cannot run here")


def users_home(repo, files=None):
    home = Path(repo.environment["HOME"])
    home.mkdir(exist_ok=True)
    for name, content in (files or {}).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return home


def begin(repo, commands, env=CLAUDE, **mechanical):
    """Starts a task with one check that tries each command, by name, and prints those that succeeded."""
    require_backend()
    tries = (f"if ({command}); then echo could-{name}; fi" for name, command in commands.items())
    check = criterion(
        command="\n".join([*tries, "test -f src/app.txt"]), preflight=False, regression=True, **mechanical
    )
    repo.start(contract(check), env=env)


def what_it_could(repo, env=CLAUDE):
    repo.geness("verify", "--rerun", env=env)
    shown = repo.clear("show", "AC-1").data
    assert (shown["evidence"]["confined"], shown["evidence"]["verdict"]) == (True, "PASS"), shown
    return {line.removeprefix("could-") for line in shown["output"].split("\n") if line.startswith("could-")}


def asks(port):
    """A command that succeeds if `echo_server` answers on the port."""
    return f'exec 3<>/dev/tcp/127.0.0.1/{port} && echo hello >&3 && read -r said <&3 && test "$said" = hello'


@contextmanager
def serving(server):
    with server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class _Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while chunk := self.request.recv(65536):
            self.request.sendall(chunk)


def echo_server():
    return serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Echo))
