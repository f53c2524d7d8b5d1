"""A real git repository with a home of its own, driven through the `geness` command."""

import atexit
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

import jsonschema
import pytest
import tomli_w
from forks import LOCALE, ForkServer, can_fork

CHECKOUT = Path(__file__).parents[2]
GENESS = str(Path(sys.executable).with_name("geness"))
SCHEMA = json.loads(resources.files("geness").joinpath("result.schema.json").read_text())
_VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
_EXIT_STATUSES = {"CLEAR": (0,), "HOLD": (1,), "ERROR": (2, 3)}

FILES = {"src/app.txt": "broken\n", "billing/rates.txt": "10\n", "README.md": "# App\n"}
CHECK = "grep fixed src/app.txt"


def criterion(name="AC-1", command=CHECK, *, required=True, artifacts=(), **mechanical):
    return {
        "id": name,
        "outcome": f"{name} holds.",
        "required": required,
        "mechanical": {"command": command, **mechanical},
        "artifacts": list(artifacts),
    }


def manual(name="AC-M", method="manual", **fields):
    return {"id": name, "outcome": "It looks right.", method: {"procedure": "Open the page."}, **fields}


def contract(*criteria, **execution):
    return {
        "goal": "The app is fixed.",
        "acceptance_criteria": list(criteria) or [criterion()],
        "execution": {"allowed_scope": ["src"], **execution},
    }


def step(name, *paths, **fields):
    return {"id": name, "outcome": f"{name} is done.", "ac_refs": ["AC-1"], "paths": list(paths), **fields}


def skip_unless(condition, reason):
    """What a user's machine may lack, CI must have."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Outcome:
    """One result. Every one that a test sees is held to the schema and to its exit status."""

    def __init__(self, exit_status, stdout, stderr=""):
        assert "Traceback" not in stderr, stderr
        self.exit_status, self.stdout, self.stderr = exit_status, stdout, stderr
        self.json = json.loads(stdout)
        _VALIDATOR.validate(self.json)
        self.decision, self.data, self.next = self.json["decision"], self.json["data"], self.json["next"]
        assert exit_status in _EXIT_STATUSES[self.decision]
        assert self.decision != "HOLD" or self.next, "a hold has a way forward"
        self.task = self.json["task"]
        self.state = self.task and self.task["state"]
        self.codes = [reason["code"] for reason in self.json["reasons"]]
        self.subjects = [reason["subject"] for reason in self.json["reasons"]]
        self.message = "\n".join(reason["message"] for reason in self.json["reasons"])
        self.notices = [notice["code"] for notice in self.json["notices"]]

    @property
    def card(self):
        return self.data["request"]["card"]

    @property
    def code(self):
        return self.data["request"]["code"]

    @property
    def verdicts(self):
        return {row["id"]: row["verdict"] for row in self.data["criteria"]}

    def __repr__(self):
        return self.stdout


class Repo:
    # Whether every command is a real start of the installed program, and not a fork.
    starts_afresh = bool(os.environ.get("GENESS_TEST_NO_FORKS"))

    def __init__(self, path, base):
        """`base` holds the home and scratch files, outside the repository."""
        self.path, self.base = Path(path), Path(base)
        self.home = self.base / "geness-home"
        self.environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.base / "user"),
            "GENESS_HOME": str(self.home),
            **LOCALE,
            "GIT_CONFIG_NOSYSTEM": "1",
            # A check that runs pytest has no use for the plugins of this suite, which take a second to load.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
        }
        self.commands = []
        self.dir = None

    @classmethod
    def create(cls, base, files=FILES, *, name="repo", commit=True, setup=True):
        repo = cls(Path(base) / name, base)
        repo.path.mkdir(parents=True, exist_ok=True)
        repo.configure()
        repo.git("init", "--quiet", "--initial-branch=main")
        for path, content in files.items():
            repo.write(path, content)
        if setup:
            repo.clear("setup")
        if commit:
            repo.commit("Begin")
        return repo

    def at(self, path):
        return Repo(path, self.base)

    def configure(self, settings=""):
        self.home.mkdir(exist_ok=True)
        # One wrong version takes the same path as three, at a third of the cost.
        few = "" if "wrong_versions" in settings else "wrong_versions = 1\n"
        (self.home / "config.toml").write_text(f"scripted_approvals = true\n{settings}\n{few}")

    def hide_hosts(self):
        """So that an acting criterion never starts an agent that the developer has installed."""
        tools = self.base / "no-hosts"
        tools.mkdir(exist_ok=True)
        for tool in ("git", "bash", "grep"):
            (tools / tool).symlink_to(shutil.which(tool))
        self.environment["PATH"] = str(tools)

    def write(self, path, content):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def scratch(self, name, content):
        """A file outside the repository. Anything but text is written as JSON."""
        file = self.base / name
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(file)

    def git(self, *arguments):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        ran = subprocess.run(command, cwd=self.path, env=self.environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", message)

    def environment_of(self, session=None, env=None):
        return self.environment | ({"GENESS_SESSION": session} if session else {}) | (env or {})

    def launch(self, *arguments, session=None, env=None, prefix=(), **options):
        """Starts the installed program, and does not wait for it."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        words = [*prefix, GENESS, *map(str, arguments)]
        return subprocess.Popen(words, cwd=self.path, env=self.environment_of(session, env), **streams)

    def finish(self, process):
        return self.outcome(_ended(process))

    def run(self, *arguments, stdin=None, session=None, env=None, prefix=(), **options):
        """Gives the ended process. It is a fork, unless something is asked for that only a real start would heed."""
        environment = self.environment_of(session, env)
        if self.starts_afresh or prefix or options or not can_fork(environment):
            piped = {} if stdin is None else {"stdin": subprocess.PIPE}
            return _ended(self.launch(*arguments, env=environment, prefix=prefix, **piped, **options), stdin)
        return _shared_server().run([GENESS, *map(str, arguments)], self.path, environment, stdin)

    def outcome(self, ran):
        outcome = Outcome(ran.returncode, ran.stdout.decode(), (ran.stderr or b"").decode())
        assert "internal_error" not in outcome.codes, outcome
        self.dir = outcome.task["dir"] if outcome.task else self.dir
        return outcome

    def geness(self, *arguments, **options):
        self.commands.append(arguments[0])
        return self.outcome(self.run(*arguments, **options))

    def text(self, *arguments):
        ran = self.run(*arguments, "--text")
        assert b"Traceback" not in ran.stderr, ran.stderr
        return ran.stdout.decode()

    def clear(self, *arguments, **options):
        outcome = self.geness(*arguments, **options)
        assert outcome.decision == "CLEAR", outcome
        return outcome

    def follow(self, outcome, **options):
        return self.geness(*shlex.split(outcome.next[0]["run"])[1:], **options)

    def approve(self, asked):
        return self.clear("approve", asked.code, "--scripted")

    def reject(self, asked, *arguments):
        return self.clear("reject", asked.code, "--scripted", *arguments)

    @property
    def spec(self):
        return f"{self.dir}/spec.md"

    def document(self, name):
        return self.read(f"{self.dir}/{name}")

    def write_spec(self, terms):
        self.write(self.spec, f"```toml geness:contract\n{tomli_w.dumps(terms)}```\n")

    def write_plan(self, *steps):
        self.write(f"{self.dir}/plan.md", f"```toml geness:plan\n{tomli_w.dumps({'steps': list(steps)})}```\n")

    def propose(self, terms=None, **options):
        return self.geness("contract", self.scratch("contract.json", terms or contract()), **options)

    def start(self, terms=None, steps=(), request="Fix the app", **options):
        """Takes a quick task to RUNNING."""
        self.clear("brief", "start", "--quick", request, **options)
        if steps:
            self.write_plan(*steps)
        self.approve(self.propose(terms, **options))
        return self.clear("impl", **options)

    def fix(self):
        self.write("src/app.txt", "fixed\n")

    def complete(self):
        self.clear("verify")
        assert self.clear("done").state == "COMPLETED"

    def stored(self, pattern):
        return sorted(self.home.glob(f"runtime/*/{pattern}"))


def warm_server(*arguments):
    """A fork server that has been through one task. The arguments are those of `ForkServer`."""
    server = ForkServer(*arguments)

    class Rehearsal(Repo):
        def run(self, *arguments):
            return server.rehearse([GENESS, *arguments], self.path, self.environment)

    # If an ordinary task is broken, the tests of it say so more clearly.
    with TemporaryDirectory() as base, suppress(AssertionError):
        repo = Rehearsal.create(Path(base).resolve())
        repo.start(steps=[step("S-1", "src")])
        repo.geness("verify")
        repo.fix()
        repo.clear("impl", "--finish", "S-1")
        repo.complete()
        for command in ("status", "doctor"):
            repo.geness(command)
    server.end_rehearsal()
    return server


@cache
def _shared_server():
    server = warm_server()
    atexit.register(server.close)
    return server


def _ended(process, stdin=None):
    stdout, stderr = process.communicate(stdin, timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def snapshot_of(folder):
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def saved(folder):
    """The mode and content of all that is below the folder, for `restore`. A folder's content is None."""
    return [
        (path.relative_to(folder), path.stat().st_mode, path.read_bytes() if path.is_file() else None)
        for path in sorted(folder.rglob("*"))
    ]


def restore(folder, entries):
    for name, mode, content in entries:
        path = folder / name
        path.mkdir() if content is None else path.write_bytes(content)
        path.chmod(mode)
