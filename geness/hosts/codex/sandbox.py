"""Reads whether Codex's sandbox is on, and what it allows. Only the session's transcript shows what its flags set."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import reduce
from glob import escape
from pathlib import Path
from typing import Any

from geness.hosts.codex import CODEX
from geness.hosts.codex.install import parse_settings, settings_path
from geness.hosts.common import user_home
from geness.model.confinement.limits import is_within
from geness.model.confinement.rules import (
    DENY_READ,
    DENY_WRITE,
    HIDE,
    NETWORK,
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

SYSTEM_FOLDER = Path("/etc/codex")
_PROJECT = (":workspace_roots", ":project_roots")
_SECRET_NAMES = ("*KEY*", "*SECRET*", "*TOKEN*")
# Its login shell has these whatever the policy says.
_ALWAYS_THERE = "PATH HOME SHELL USER LOGNAME USERNAME TMPDIR TMP TEMP LANG LC_* TERM PWD".split()
_Table = dict[str, Any]


def is_off(environment: Mapping[str, str]) -> bool:
    return setting_at(_last_turn(environment), "sandbox_policy.type") == "danger-full-access"


def sources(environment: Mapping[str, str], project: str) -> Iterator[Source]:
    users, projects, home = settings_path(environment), Path(project, ".codex/config.toml"), user_home(environment)
    below = [_read(SYSTEM_FOLDER / "config.toml"), _read(users)]
    imposed, required = _read(SYSTEM_FOLDER / "managed_config.toml"), _read(SYSTEM_FOLDER / "requirements.toml")
    own, with_project = _settled(*below, imposed), _settled(*below, in_project := _read(projects), imposed)
    from_own, from_all = (
        {*_rules(config, home, project), *_hidden(config, environment)} for config in (own, with_project)
    )
    turn: _Table = {}
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        turn = _last_turn(environment)
    is_trusted = setting_at(_table(own, "projects").get(project), "trust_level") == "trusted"
    in_force = set(_session_rules(turn, project)) if turn else from_all if is_trusted else from_own & from_all
    # The transcript calls the network enabled also where a proxy lets only some domains through.
    if turn.get("network") or any(map(_lists_domains, (own, with_project, required))):
        in_force.discard(Rule(NETWORK))
    # The transcript does not say where an opening came from, so the project's file answers for any that it may have.
    from_project = in_force - from_own if in_project else set()
    kept_back = (
        Rule(DENY_READ, _absolute(path, home, project))
        for path in texts_at(required, "permissions.filesystem.deny_read")
    )
    yield Source(str(users), [*(in_force - from_project), *denials(from_own), *kept_back])
    yield Source(str(projects), [*from_project, *denials(from_all - from_own)])


def _last_turn(environment: Mapping[str, str]) -> _Table:
    name, turn = escape(environment["CODEX_THREAD_ID"]), {}
    for transcript in Path(CODEX.home(environment)).glob(f"sessions/**/*{name}*") if name else ():
        with transcript.open("rb") as rows:
            for row in map(json.loads, (row for row in rows if b'"turn_context"' in row)):
                if row["type"] == "turn_context":
                    turn = _table(row, "payload")
        break
    return turn


def _session_rules(turn: _Table, project: str) -> Iterator[Rule]:
    entries = []
    for entry in items_at(turn, "permission_profile.file_system.entries"):
        path, pattern = setting_at(entry, "path.path"), setting_at(entry, "path.pattern")
        is_skipped = setting_at(entry, "missing_path_behavior") == "skip" and not os.path.lexists(str(path))
        if is_text(path or pattern) and not is_skipped:
            whole = os.path.join(project, str(path or pattern))
            entries.append((whole, as_pattern(whole) if path else whole, setting_at(entry, "access")))
    yield from _entry_rules(entries, project)
    if setting_at(turn, "sandbox_policy.type") == "workspace-write":
        yield from (Rule(WRITE, path) for path in texts_at(turn, "sandbox_policy.writable_roots") if path[0] == "/")
    if setting_at(turn, "sandbox_policy.network_access") is True:
        yield Rule(NETWORK)


def _rules(config: _Table, home: str, project: str) -> Iterator[Rule]:
    if "sandbox_mode" in config or not (profile := _profile(config)):
        if config.get("sandbox_mode", "workspace-write") == "workspace-write":
            roots = texts_at(config, "sandbox_workspace_write.writable_roots")
            yield from (Rule(WRITE, _absolute(path, home, project, is_pattern=False)) for path in roots)
            yield from [Rule(NETWORK)] if setting_at(config, "sandbox_workspace_write.network_access") is True else []
        return
    entries = []
    for key, given in _table(profile, "filesystem").items():
        for below, access in given.items() if isinstance(given, dict) else [(".", given)]:
            path = os.path.join("." if key in _PROJECT else key, below)
            if is_text(path) and not path.startswith(":"):
                whole = _absolute(path, home, project, is_pattern=False)
                entries.append(
                    (
                        whole,
                        _absolute(path, home, project),
                        None if access == "write" and has_wildcard(path) else access,
                    )
                )
    yield from _entry_rules(entries, project)
    yield from [Rule(NETWORK)] if setting_at(profile, "network.enabled") is True else []


def _entry_rules(entries: list[tuple[str, str, object]], project: str) -> Iterator[Rule]:
    """Yields the rules for a permission profile's file entries.

    Each entry is a path, that path as a pattern, and its access. In Codex, the nearest entry above a path decides.
    """
    written = [path for path, _, access in entries if access == "write"]
    yield from (Rule(WRITE, path) for path in written)
    for path, pattern, access in entries:
        if access in ("deny", "none"):
            yield Rule(DENY_READ, pattern)
        elif access == "read":
            is_carved_out = is_within(path, (*written, project)) and path != project
            yield Rule(DENY_WRITE if is_carved_out else READ, pattern)


def _hidden(config: _Table, environment: Mapping[str, str]) -> Iterator[Rule]:
    policy = _table(config, "shell_environment_policy")
    filters = _table(policy, "filters")
    excluded = [*texts_at(policy, "exclude"), *(name for name in filters if filters[name] == "exclude")]
    excluded += _SECRET_NAMES if policy.get("ignore_default_excludes") is False else ()
    excluded += ["*"] if policy.get("inherit") in ("core", "none") else []
    included = [*texts_at(policy, "include_only"), *(name for name in filters if filters[name] == "include")]
    for name, value in environment.items():
        is_excluded = _is_among(name, excluded) and _table(policy, "set").get(name) != value
        if (is_excluded or (included and not _is_among(name, included))) and not _is_among(name, _ALWAYS_THERE):
            yield Rule(HIDE, name)


def _lists_domains(config: _Table) -> bool:
    proxy = setting_at(config, "features.network_proxy")
    has_proxy = proxy is True or setting_at(proxy, "enabled") is True or _table(config, "experimental_network")
    networks = (_table(profile, "network") for profile in _table(config, "permissions").values())
    return bool(has_proxy) or any("domains" in key for network in networks for key in network)


def _profile(config: _Table) -> _Table:
    """Returns the chosen permission profile, with those that it extends."""
    profiles, name, chain = _table(config, "permissions"), config.get("default_permissions"), []
    while isinstance(name, str) and isinstance(profiles.get(name), dict) and profiles[name] not in chain:
        chain.append(profiles[name])
        name = profiles[name].get("extends")
    return reduce(_merged, reversed(chain), {})


def _settled(*layers: _Table) -> _Table:
    config = reduce(_merged, layers)
    return _merged(config, _table(_table(config, "profiles").get(str(config.get("profile"))), None))


def _merged(below: _Table, above: _Table) -> _Table:
    tables = (key for key in above if isinstance(above[key], dict) and isinstance(below.get(key), dict))
    return below | above | {key: _merged(below[key], above[key]) for key in tables}


def _read(path: Path) -> _Table:
    return parse_settings(path.read_bytes(), str(path)) if path.is_file() else {}


def _table(settings: object, key: str | None) -> _Table:
    found = setting_at(settings, key) if key else settings
    return found if isinstance(found, dict) else {}


def _absolute(path: str, home: str, project: str, *, is_pattern: bool = True) -> str:
    start, rest = (home, f".{path[1:]}") if path == "~" or path.startswith("~/") else (project, path)
    return os.path.normpath(os.path.join(as_pattern(start) if is_pattern else start, rest))


def _is_among(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.upper(), pattern.upper()) for pattern in patterns)
