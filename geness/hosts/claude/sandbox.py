"""Reads what Claude Code's sandbox allows, and whether it is on. No variable tells that, only the transcript."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from glob import escape
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from geness.hosts.claude import CLAUDE_CODE
from geness.hosts.claude.install import TESTED_VERSION, parse_settings, settings_path
from geness.hosts.claude.managed import FOLDER, managed_settings
from geness.hosts.common import user_home
from geness.model.confinement.rules import (
    DENY_READ,
    DENY_WRITE,
    HIDE,
    READ,
    WRITE,
    Rule,
    Source,
    as_pattern,
    denials,
    has_wildcard,
    is_text,
    items_at,
    setting_at,
    texts_at,
)

_PATH_LISTS = {
    "sandbox.filesystem.allowWrite": WRITE,
    "sandbox.filesystem.allowRead": READ,
    "sandbox.filesystem.denyWrite": DENY_WRITE,
    "sandbox.filesystem.denyRead": DENY_READ,
}
_PERMISSIONS = {("allow", "Edit"): WRITE, ("deny", "Edit"): DENY_WRITE, ("deny", "Read"): DENY_READ}
# What it guards with no setting, beyond what Geness guards under every host.
_HIDDEN_IN_HOME = ".okta .vault-token .terraformrc .terraform.d/credentials.tfrc.json".split()
_HIDDEN_IN_OWN = ".device-keys.json ide daemon file-history seed-admin bridge-spawn remote/run".split()
_KEPT_IN_PROJECT = ".vscode .idea .gitmodules .gitconfig .ripgreprc .profile .bashrc .bash_profile .zshrc".split()
_USERS_FOLDERS = ("/home", "/Users", "/Volumes")


class _File(NamedTuple):
    level: str
    path: Path
    settings: Mapping[str, Any]


def is_off(environment: Mapping[str, str]) -> bool:
    name = escape(environment[CLAUDE_CODE.session_variable])
    for transcript in Path(CLAUDE_CODE.home(environment)).glob(f"projects/*/{name}.jsonl"):
        with transcript.open("rb") as lines:
            rows = [json.loads(line) for line in lines if re.search(rb'"type": ?"(?:user|\w*sandbox\w*)"', line)]
        if any("sandbox" in f"{row['type']} {setting_at(row, 'attachment.type')}" for row in rows):
            return False
        # The marker's absence means something only in a format that is known to have it. Its settings must agree.
        prompts = [row for row in rows if row["type"] == "user"]
        if not prompts or not all(map(_has_known_format, prompts)):
            return False
        said = (setting_at(file.settings, "sandbox.enabled") for file in _files(environment, prompts[0]["cwd"]))
        return not [False, *(enabled for enabled in said if enabled is not None)][-1]
    return False


def sources(environment: Mapping[str, str], project: str) -> Iterator[Source]:
    """Yields each settings file with its sandbox rules, and then the rules that Claude Code has with no setting.

    Network settings are not read: domains need its proxy, and the others would open every local server.
    """
    files = list(_files(environment, project))

    def is_set(key: str, *levels: str, to: bool = True) -> bool:
        return any(setting_at(file.settings, key) is to for file in files if file.level in levels or not levels)

    blocks_reads = is_set("permissions.blockReadsOutsideWorkingDirectories")
    is_required = is_set("sandbox.allowUnsandboxedCommands", "managed", "flag", to=False)
    locks_project = blocks_reads or is_required or is_set("sandbox.network.allowManagedDomainsOnly", "managed")
    locks_reads = is_set("sandbox.filesystem.allowManagedReadPathsOnly", "managed")
    for file in files:
        rules = list(_rules(file, environment, project))
        if file.level == "flag" or (file.level == "project" and locks_project):
            rules = denials(rules)
        if locks_reads and file.level != "managed":
            rules = [rule for rule in rules if rule.kind != READ]
        yield Source(str(file.path), rules)
    yield Source(str(settings_path(environment)), list(_own_rules(environment, project)))


def _has_known_format(prompt: Mapping[str, Any]) -> bool:
    is_of_the_series = str(prompt.get("version")).startswith(f"{TESTED_VERSION.rpartition('.')[0]}.")
    return is_of_the_series and all(key in prompt for key in ("message", "sessionId", "cwd"))


def _files(environment: Mapping[str, str], project: str) -> Iterator[_File]:
    """Yields each settings file that applies to the project. A later one overrides an earlier one."""
    in_project = (("project", Path(project, name)) for name in CLAUDE_CODE.project_settings)
    for level, path in (("user", settings_path(environment)), *in_project):
        if path.is_file():
            yield _File(level, path, parse_settings(path.read_bytes(), str(path)))
    yield from _given_as_flags(environment)
    yield from (_File("managed", *found) for found in managed_settings(environment))


def _given_as_flags(environment: Mapping[str, str]) -> Iterator[_File]:
    """Yields the settings that were given with `--settings`, where the system shows the session's command line."""
    process = Path("/proc", environment.get("CLAUDE_PID") or "none")
    with suppress(OSError):
        words = os.fsdecode((process / "cmdline").read_bytes()).replace("\0--settings=", "\0--settings\0").split("\0")
        for given in (value for flag, value in pairwise(words) if flag == "--settings"):
            is_inline = given.lstrip().startswith("{")
            path = (process / "cwd").resolve() / ("--settings" if is_inline else given)
            if is_inline or path.is_file():
                yield _File("flag", path, parse_settings(os.fsencode(given) if is_inline else path.read_bytes(), given))


def _rules(file: _File, environment: Mapping[str, str], project: str) -> Iterator[Rule]:
    settings, home = file.settings, user_home(environment)
    base = project if file.level == "project" else str(file.path.parent)

    def rule(kind: str, path: str, start: str) -> Iterator[Rule]:
        if path == "~" or path.startswith("~/"):
            start, path = home, f".{path[1:]}"
        path = re.sub(r"(?:^|(?<=/))\*\*$", "", path)
        whole = os.path.normpath(os.path.join(start if kind == WRITE else as_pattern(start), re.sub("^/+", "/", path)))
        if kind != WRITE or not has_wildcard(path):
            yield Rule(kind, whole)

    for key, kind in _PATH_LISTS.items():
        for path in texts_at(settings, key):
            yield from rule(kind, path, base)
    for path in texts_at(settings, "permissions.additionalDirectories"):
        yield from rule(WRITE, path, project)
    for (answer, tool), kind in _PERMISSIONS.items():
        for found in filter(
            None, (re.fullmatch(rf"{tool}\((.+)\)", it) for it in texts_at(settings, f"permissions.{answer}"))
        ):
            # These follow gitignore, and only `//` starts at the top of the disk.
            path = found[1]
            if re.match("/(?!/)", path):
                yield from rule(kind, f".{path}", base)
            else:
                is_anywhere = kind != WRITE and path != "~" and "/" not in path.removeprefix("./").rstrip("/")
                yield from rule(kind, f"**/{path.removeprefix('./')}" if is_anywhere else path, project)
    # A masked credential works only through its proxy, so a check gets none at all.
    for entry in items_at(settings, "sandbox.credentials.files"):
        if is_text(secret := setting_at(entry, "path")):
            yield from rule(DENY_READ, str(secret), base)
    names = (setting_at(entry, "name") for entry in items_at(settings, "sandbox.credentials.envVars"))
    yield from (Rule(HIDE, str(name)) for name in names if is_text(name))
    if setting_at(settings, "permissions.blockReadsOutsideWorkingDirectories") is True:
        yield from (Rule(DENY_READ, as_pattern(folder)) for folder in (home, *_USERS_FOLDERS))


def _own_rules(environment: Mapping[str, str], project: str) -> Iterator[Rule]:
    home, own = user_home(environment), CLAUDE_CODE.home(environment)
    hidden = (*(f"{home}/{name}" for name in _HIDDEN_IN_HOME), *(f"{own}/{name}" for name in _HIDDEN_IN_OWN))
    yield from (Rule(DENY_READ, as_pattern(path)) for path in hidden)
    kept = (f"{home}/.claude.json", str(FOLDER), *(f"{project}/{name}" for name in _KEPT_IN_PROJECT))
    yield from (Rule(DENY_WRITE, as_pattern(path)) for path in kept if os.path.exists(path))
