"""A user's machine in namespaces of its own: the real hosts, an installed Geness, a scripted model, and loopback only.

Everything is under /mnt, because the sandboxes let commands write all of /tmp, where pytest keeps its folders.
"""

import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import CHECKOUT, FILES, Outcome, Repo, skip_unless

HOSTS_FOLDER = CHECKOUT / ".hosts" / "node_modules"
# Spaces and Hangul are in the paths of the home, the program, the plugin and the repository.
HOME = "/mnt/My 프로젝트"
PROGRAM, REPO = f"{HOME}/program", f"{HOME}/repo"
PORT = 8099
each_host = pytest.mark.parametrize("host", ["claude", "codex"])
_CLAUDE_STATE = {
    "hasCompletedOnboarding": True,
    "theme": "dark",
    "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
    "projects": {REPO: {"hasTrustDialogAccepted": True}},
}
CLAUDE_SETTINGS = {
    "sandbox": {"enabled": True, "autoAllowBashIfSandboxed": True, "allowUnsandboxedCommands": False},
    "permissions": {"defaultMode": "acceptEdits", "allow": ["Write(//tmp/**)", "Edit(//tmp/**)"]},
}
GEMINI_SETTINGS = """{
  // The user's own settings.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-pro"},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "defaultApprovalMode": "auto_edit"}
}
"""
CODEX_CONFIG = f"""\
# The user's own settings.
model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{PORT}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects."{REPO}"]
trust_level = "trusted"
"""


def require_hosts():
    skip_unless(HOSTS_FOLDER.is_dir(), "the hosts are not installed; scripts/install-hosts does that")
    for tool in ("unshare", "nsenter", "ip", "bwrap", "socat", "tmux"):
        skip_unless(shutil.which(tool, path="/usr/bin:/bin:/usr/sbin:/sbin"), f"{tool} is not installed")
    skip_unless(subprocess.run(["unshare", "-rn", "true"]).returncode == 0, "namespaces are not allowed here")


def install_program(folder):
    """A regular install of this checkout, made to run from PROGRAM."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "--python", folder / "bin/python", "install", CHECKOUT], check=True
    )
    for script in folder.glob("bin/ge*"):
        body = script.read_text().partition("\n")[2]
        script.write_text(f"#!/bin/sh\n'''exec' \"{PROGRAM}/bin/python\" \"$0\" \"$@\"\n' '''\n{body}")


class Machine:
    def __init__(self, base, program):
        self.base, self.home = base, base / Path(HOME).name
        for folder in (
            "tmp",
            "turns",
            "hosts",
            "bin",
            *(f"{self.home}/{name}" for name in ("program", ".claude", ".codex", ".gemini")),
        ):
            (base / folder).mkdir(parents=True)
        self.repo = Repo(self.home / "repo", base)
        self.repo.path.mkdir()
        self.repo.git("init", "--quiet", "--initial-branch=main")
        for path, content in FILES.items():
            self.repo.write(path, content)
        self.repo.commit()
        (self.home / ".claude.json").write_text(json.dumps(_CLAUDE_STATE))
        (self.home / ".claude/settings.json").write_text(json.dumps(CLAUDE_SETTINGS))
        (self.home / ".codex/config.toml").write_text(CODEX_CONFIG)
        (self.home / ".gemini/settings.json").write_text(GEMINI_SETTINGS)
        (self.home / ".gemini/trustedFolders.json").write_text(json.dumps({REPO: "TRUST_FOLDER"}))
        (base / "bin/node").symlink_to(shutil.which("node"))
        for name, pattern in (
            ("claude", "@anthropic-ai/claude-code/bin/claude*"),
            ("codex", "@openai/*/vendor/*/bin/codex"),
            ("gemini", "@google/gemini-cli/bundle/gemini.js"),
        ):
            (base / "bin" / name).symlink_to("/mnt/hosts" / next(HOSTS_FOLDER.glob(pattern)).relative_to(HOSTS_FOLDER))
        # A login shell, which Codex uses, gets its PATH anew.
        path = f"{PROGRAM}/bin:/mnt/bin:/usr/bin:/bin:/usr/sbin:/sbin"
        (self.home / ".bash_profile").write_text(f"export PATH={shlex.quote(path)}\n")
        self.environment = {
            "PATH": path,
            "HOME": HOME,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "SCRIPTED_KEY": "dummy",
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{PORT}",
        }
        shutil.copy(Path(__file__).with_name("scripted_model.py"), base)
        boot = f"""
            ip link set lo up
            mount --bind "$1" "$0/hosts"
            mount --bind "$2" "$0/{self.home.name}/program"
            mount --rbind "$0" /mnt
            mount --bind /mnt/tmp /tmp
            exec "{PROGRAM}/bin/python" /mnt/scripted_model.py /mnt {PORT}"""
        namespaces = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
        arguments = [base, HOSTS_FOLDER.resolve(), program]
        self._init = subprocess.Popen(
            [*namespaces, "sh", "-ec", boot, *arguments], env=self.environment, stdout=subprocess.PIPE
        )
        assert self._init.stdout.readline() == b"ready\n"
        self._numbers = itertools.count()

    def power_off(self):
        """Everything that was started inside ends with the PID namespace."""
        self._init.kill()
        self._init.communicate()

    def run(self, *command, env=None):
        spaces = f"/proc/{self._init.pid}/ns"
        enter = [
            f"--user={spaces}/user",
            f"--net={spaces}/net",
            f"--mount={spaces}/mnt",
            f"--pid={spaces}/pid_for_children",
        ]
        inside = ["sh", "-c", 'cd "$0" && exec "$@"', REPO, *command]
        return subprocess.run(
            ["nsenter", *enter, "--preserve-credentials", *inside],
            env=self.environment | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def geness(self, *arguments, env=None):
        ran = self.run("geness", *arguments, env=env)
        return Outcome(ran.returncode, ran.stdout, ran.stderr)

    def set_up(self, *hosts):
        for host in hosts:
            outcome = self.geness("setup", "--host", host)
            assert outcome.decision == "CLEAR", outcome

    def trust_codex_hooks(self):
        """As the user does when Codex asks."""
        script = """if True:
            import os
            from geness.hosts.programs import ask_codex
            hooks = ask_codex(os.environ, "hooks/list", {"cwds": [os.getcwd()]})["data"][0]["hooks"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            ask_codex(os.environ, "config/batchWrite", {"edits": [edit]})"""
        assert self.run("python", "-c", script).returncode == 0

    def approve_by_script(self):
        (self.home / ".geness/config.toml").write_text("scripted_approvals = true\n")
        assert self.geness("approve", self.geness("status").code, "--scripted").decision == "CLEAR"

    def script(self, *turns):
        (self.base / "requests.jsonl").write_text("")
        for left in (self.base / "turns").iterdir():
            left.unlink()
        for turn in turns:
            (self.base / "turns" / f"{next(self._numbers):04}").write_text(json.dumps(turn))

    def seen_by_model(self):
        """The last request, which has the whole conversation."""
        last = (self.base / "requests.jsonl").read_text().splitlines()[-1]
        return json.dumps(json.loads(last), ensure_ascii=False).replace("\\", "")

    def session(self, host, prompt, *turns, flags=()):
        """One headless session, with the sandbox on where Geness supports one."""
        self.script(*turns)
        if host == "claude":
            ran = self.run("claude", "-p", prompt, "--output-format", "json", *flags)
        elif host == "gemini":
            ran = self.run("gemini", "--prompt", prompt, "--output-format", "json", *flags)
        else:
            ran = self.run("codex", "exec", "--json", "--dangerously-bypass-hook-trust", *flags, prompt)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert not list((self.base / "turns").iterdir()), "the session ended before its script did"
        return self.seen_by_model()

    def open_terminal(self, host):
        self.run("sh", "-c", f"tmux -u -S /mnt/tmux new-session -d -x 80 -y 24 {host} > /dev/null 2>&1")

    def keys(self, *keys):
        assert self.run("tmux", "-S", "/mnt/tmux", "send-keys", *keys).returncode == 0

    def type(self, text):
        self.keys("-l", text)
        self.wait_for_screen(re.escape(text.strip()))
        # An Enter that comes with the text is taken for part of a paste.
        time.sleep(1)
        self.keys("Enter")

    def wait_for_screen(self, pattern):
        deadline = time.monotonic() + float(os.environ.get("GENESS_TEST_PATIENCE", 120))
        while not re.search(pattern, screen := self.run("tmux", "-S", "/mnt/tmux", "capture-pane", "-p").stdout):
            assert time.monotonic() < deadline, f"the screen never showed {pattern}:\n{screen}"
            time.sleep(0.3)
        return screen
