"""The rules of the calling host's sandbox, and which of them the agent could have written."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from geness.hosts.caller import calling_hosts
from geness.hosts.common import user_home
from geness.hosts.confinement.guarded import resolved
from geness.hosts.registry import HOSTS, host_named, parts_of
from geness.model.confinement.limits import is_within
from geness.model.confinement.rules import WRITE, Rule, common_rules, denials, rules_in_force, values_of
from geness.model.result import Refusal

# A host's name, and the kind and the value of one of its rules.
Noted = tuple[str, str, str]


def exposed_rules(environment: Mapping[str, str], project: str, temporary: Sequence[str]) -> Iterator[Noted]:
    """Yields what every host's files within the agent's reach say now. A task notes this as it begins."""
    for host in HOSTS:
        # A check refuses to run on settings that cannot be read; a task can begin.
        with suppress(Refusal, OSError):
            yield from ((host, *rule) for rule in _read(host, environment, project, temporary)[1])


def callers_rules(
    environment: Mapping[str, str], folders: Sequence[str], temporary: Sequence[str], at_start: Iterable[Noted]
) -> set[Rule]:
    """Returns the rules of the calling host's sandbox that apply to a check.

    The first of `folders` is the project. The session may have begun in one of the others, so their denials count too.
    """
    noted, callers, (project, *others) = list(at_start), calling_hosts(environment), dict.fromkeys(folders)
    of_hosts = []
    for host in callers or HOSTS:
        then = {Rule(kind, value) for name, kind, value in noted if name == host}
        rules = rules_in_force(*_read(host, environment, project, temporary), then)
        rules.update(*(denials(_read(host, environment, folder, temporary)[1]) for folder in others))
        of_hosts.append(rules if callers else set(denials(rules)))
    return common_rules(of_hosts)


def _read(
    host: str, environment: Mapping[str, str], project: str, temporary: Sequence[str]
) -> tuple[list[Rule], list[Rule]]:
    """Returns the rules from files that the agent cannot write, and those from files that it can."""
    sandbox = parts_of(host).sandbox
    sources = list(sandbox.sources(environment, project)) if sandbox else []
    opened = resolved(values_of((rule for source in sources for rule in source.rules), WRITE))
    own, home = host_named(host).home(environment), user_home(environment)
    safe: list[Rule] = []
    exposed: list[Rule] = []
    for source in sources:
        path = os.path.realpath(source.path)
        is_open = is_within(path, opened) or (is_within(path, temporary) and not is_within(path, [home]))
        # A host's sandbox and the hook both guard its own folder.
        is_in_project = is_within(path, [project]) or is_within(source.path, [project])
        (exposed if is_in_project or (is_open and not is_within(path, [own])) else safe).extend(source.rules)
    return safe, exposed
