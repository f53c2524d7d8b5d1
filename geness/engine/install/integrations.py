"""Installing Geness into a host, taking it out again, and examining what is there."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import geness
from geness.engine.install.users_settings import UsersSettings
from geness.engine.workspace.context import Workspace
from geness.engine.workspace.extras import missing_mcp
from geness.hosts import plugin
from geness.hosts.common import PLUGIN_ID
from geness.hosts.headless import GUARDED_BY_SETTINGS
from geness.hosts.openings import program_words
from geness.hosts.places import host_home
from geness.hosts.programs import find_host, host_version
from geness.hosts.registry import HOSTS, parts_of
from geness.model.codes import Code
from geness.model.formats.typed import FORMAT_VERSION, unversioned
from geness.model.result import Next, Reason, Refusal, Result, refusal, unchanged
from geness.store import files, home
from geness.worktree.targets import is_temporary, is_within_reach

__all__ = ["HOSTS", "Integration"]


def installed_program() -> Path:
    """Returns the path of the `geness` program, by the name that it was started with where that has the hook too."""
    called = Path(os.path.abspath(sys.argv[0])).with_name("geness")
    return called if called.with_name("geness-hook").is_file() else Path(sys.executable).with_name("geness")


class Integration:
    """Geness's installation in one host.

    Its record in the home keeps the user's settings as they were, so that uninstalling can restore them.
    """

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.name = name
        self._workspace = workspace
        self._environment = workspace.environment
        self._host = parts_of(name).installer
        self._settings = UsersSettings(parts_of(name).settings, self._environment)
        self._plugin = workspace.home / "hosts" / name / "plugin"
        self._record = self._plugin.with_name("install.json")
        self._program = installed_program()
        # The rules name it by one of its paths, and this command may have come by another.
        if self.is_set_up and (recorded := self._recorded()[0]).resolve() == self._program.resolve():
            self._program = recorded
        self._has_mcp = self._recorded_mcp()

    @property
    def is_set_up(self) -> bool:
        return self._record.is_file()

    def install(self, *, mcp: bool | None = None) -> Result[tuple[str, ...]]:
        """Installs or updates the plugin and the rules in the host. The result's data says what changed.

        The MCP server stays as it was, unless `mcp` says otherwise.
        """
        host, before = self._host, self._settings.read()
        find_host(self.name, self._environment)
        if problem := self._program_problem():
            raise refusal(Code.INVALID_INPUT, str(self._program), problem)
        had_mcp = self._has_mcp
        self._has_mcp = had_mcp if mcp is None else mcp
        if self._has_mcp and not parts_of(self.name).mcp:
            message = f"{host.NAME} does not tell an MCP server which session calls. Set it up without --mcp."
            raise refusal(Code.INVALID_INPUT, "--mcp", message)
        if self._has_mcp:
            missing_mcp().require()
        former_program, original = self._recorded() if self.is_set_up else (self._program, before)
        record = {
            "schema_version": FORMAT_VERSION,
            "program": str(self._program),
            "mcp": self._has_mcp,
            "settings": None if original is None else original.decode("latin-1"),
        }
        home.write(self._record, json.dumps(record).encode())
        changes = []
        if not (plugin.holds_files(self._plugin, self._plugin_files()) and host.is_installed(self._environment)):
            plugin.write_plugin(self._plugin, self._plugin_files())
            host.add_plugin(self._plugin, self._environment)
            changes.append(f"Installed the plugin {PLUGIN_ID} in {host.NAME}, from {self._plugin}.")
        if self._has_mcp != had_mcp:
            changes.append(f"{'Registered' if self._has_mcp else 'Removed'} the MCP server in {host.NAME}.")
        is_outdated = former_program != self._program or (had_mcp and not self._has_mcp)
        outdated = (former_program, original) if is_outdated else None
        wanted = {
            **self._settings.with_rules(self._program, mcp=self._has_mcp, outdated=outdated),
            **host.own_files(self._environment, self._program),
        }
        for path, content in wanted.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            if files.replace_if_changed(path.resolve(), content):
                changes.append(f"Let the task commands of {self._program} {host.RULES_EFFECT}, in {path}.")
        notices = () if changes else (unchanged(self.name, f"Geness is set up in {host.NAME} already."),)
        return Result(tuple(changes), notices=notices, next=(Next("user", "geness doctor", host.AFTER_INSTALL),))

    def uninstall(self) -> Result[tuple[str, ...]]:
        host = self._host
        if not self.is_set_up:
            return Result((), notices=(unchanged(self.name, f"Geness is not set up in {host.NAME}."),))
        self._settings.read()
        program, original = self._recorded()
        host.remove_plugin(self._environment)
        self._settings.restore(program, original)
        own = list(host.own_files(self._environment, program))
        for path in own:
            path.unlink(missing_ok=True)
        shutil.rmtree(self._record.parent)
        for folder in (*(path.parent for path in own), self._record.parents[1]):
            with suppress(OSError):
                folder.rmdir()
        folder_of_host = host_home(self.name, self._environment)
        return Result((f"Removed the plugin {PLUGIN_ID} and Geness's rules from {folder_of_host}.",))

    def examine_version(self) -> Result[str]:
        version, tested = host_version(self.name, self._environment), self._host.TESTED_VERSION
        message = f"Geness was tested with {tested}, not {version}. If a card or a denial fails to show, install that."
        return Result(version, notices=() if version == tested else (Reason(Code.HOST_UNTESTED, self.name, message),))

    def examine_plugin(self) -> Result[str]:
        problems = []
        if not self._host.is_installed(self._environment):
            problems.append(f"The plugin is not enabled in {self._host.NAME}. {self._again}")
        if not plugin.holds_files(self._plugin, self._plugin_files()):
            problems.append(f"The plugin is not the one of this Geness ({geness.__version__}). {self._again}")
        detail = f"{PLUGIN_ID} {geness.__version__}{', with the MCP server' if self._has_mcp else ''}"
        missing = missing_mcp().reasons if self._has_mcp else ()
        return Result(detail, (*self._finding(detail, *problems).reasons, *missing))

    def examine_hooks(self) -> Result[str]:
        folder = self._workspace.find_root() or self._workspace.folder
        return self._finding("on", *self._host.hook_problems(self._environment, folder))

    def examine_rules(self) -> Result[str]:
        return self._finding(f"for {self._program}", *self._rule_problems())

    def _plugin_files(self) -> dict[str, bytes]:
        return self._host.arranged(plugin.plugin_files(self._program, self.name if self._has_mcp else None))

    @property
    def _again(self) -> str:
        return f"Run `geness setup --host {self.name}`."

    def _rule_problems(self) -> Iterator[str]:
        wanted = self._settings.with_rules(self._program, mcp=self._has_mcp)
        wanted |= self._host.own_files(self._environment, self._program)
        if any(content and not files.holds(path, content) for path, content in wanted.items()):
            yield f"The rules that let Geness {self._host.RULES_EFFECT} are missing. {self._again}"
        if any(map(is_within_reach, filter(None, self._environment.get("PYTHONPATH", "").split(":")))):
            yield "PYTHONPATH names a folder that the agent can write, so its code could run as Geness. Unset it."
        yield from filter(None, [self._program_problem()])

    def _finding(self, detail: str, *problems: str) -> Result[str]:
        return Result(detail, tuple(Reason(Code.GUARD_OFF, self.name, problem) for problem in problems))

    def _program_problem(self) -> str | None:
        """Returns why the host's rules must not, or cannot, let this program out of the sandbox, or None if they can.

        An agent that can rewrite the program could run anything outside its sandbox.
        """
        project = self._workspace.find_root() or self._workspace.enclosing_repository()
        for place in (
            self._program,
            self._program.resolve(),
            Path(sys.prefix).resolve(),
            Path(geness.__file__).resolve().parent,
        ):
            if is_temporary(str(place)) or (project and project != Path.home() and place.is_relative_to(project)):
                return (
                    f"A sandboxed agent could rewrite {place}. Install Geness outside your projects and the "
                    "temporary folders, for example with `pipx install`, and run this from there."
                )
        if program_words(self.name, str(self._program)) is None:
            return f"{self._host.NAME}'s rules cannot name {self._program}. Install Geness under a path without spaces."
        return None

    def _recorded_mcp(self) -> bool:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return json.loads(self._record.read_bytes())["mcp"] is True
        return False

    def _recorded(self) -> tuple[Path, bytes | None]:
        try:
            record = unversioned(json.loads(self._record.read_bytes()), str(self._record))
            return Path(record["program"]), None if record["settings"] is None else record["settings"].encode("latin-1")
        except (ValueError, KeyError, TypeError):
            return self._program, None


def unguarded_worker(workspace: Workspace, host: str) -> list[Reason]:
    """Returns a notice if the host's worker relies on the installed plugin's hooks, and those would not run."""
    if host in GUARDED_BY_SETTINGS:
        return []
    try:
        Integration(workspace, host).examine_hooks().require()
    except Refusal as refused:
        message = f"The worker's writes are judged only afterwards, by `verify`. {refused}"
        return [Reason(Code.GUARD_OFF, host, message)]
    return []
