"""Decides whether a check runs confined, and within which bounds."""

import os
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import geness
from geness.engine.approvals.requests import ask_user
from geness.engine.workspace.context import Workspace
from geness.hosts.sandboxes import may_be_sandboxed
from geness.model.result import Refusal, Result
from geness.model.spec.contract import Mechanical, Needs
from geness.worktree.targets import temporary_folders, trusted_folders, trusted_program

if TYPE_CHECKING:
    from geness.hosts.confinement.backends import NoBackend, Started
    from geness.model.confinement.limits import Limits, Places
    from geness.model.confinement.rules import Rule


class Enclosure(NamedTuple):
    """The confinement and the environment in which one run of a check starts."""

    # The words to put before its command. Empty where it runs unconfined.
    wrapper: Sequence[str]
    environment: Mapping[str, str]
    # From the output of a run that did not pass: the grant that it lacked, as advice. Empty where it lacked none.
    advice: Callable[[str], str]


def unconfined(environment: Mapping[str, str]) -> Enclosure:
    return Enclosure([], environment, lambda _: "")


@contextmanager
def enclosure_for(workspace: Workspace, check: Mechanical, root: Path) -> Iterator[Enclosure]:
    """Yields the enclosure for one run of a check, which is confined if the caller may be in a sandbox.

    `root` is where the check runs: the project, or a scratch copy of it.
    """
    if check.unconfined or not may_be_sandboxed(workspace.environment):
        yield unconfined(workspace.environment)
        return
    from geness.hosts.confinement.backends import NoBackend
    from geness.model.confinement.rules import without_hidden

    rules = _hosts_rules(workspace)
    environment = without_hidden(workspace.environment, rules)
    with ExitStack() as held:
        try:
            enclosure = held.enter_context(_confined(workspace, check, root, rules, environment))
        except NoBackend as failure:
            _require_waiver(workspace, failure)
            enclosure = unconfined(environment)
        else:
            _withdraw_card(workspace)
        yield enclosure


@contextmanager
def without_grants(workspace: Workspace, check: Mechanical, root: Path) -> Iterator[Enclosure]:
    """Yields a confined enclosure with no grants, for a command that no card has shown.

    The command is confined whatever its own settings or the host's say.
    """
    from geness.model.confinement.rules import without_hidden

    rules, plain = _hosts_rules(workspace), Mechanical(check.command)
    with _confined(workspace, plain, root, rules, without_hidden(workspace.environment, rules)) as enclosure:
        yield enclosure


@contextmanager
def wrapper_for(workspace: Workspace, check: Mechanical, root: Path) -> Iterator[list[str]]:
    with enclosure_for(workspace, check, root) as enclosure:
        yield list(enclosure.wrapper)


@contextmanager
def confinement(workspace: Workspace, root: Path | None = None) -> Iterator[list[str]]:
    """Yields the words to put before a command to confine it with no grant, whether or not the caller is sandboxed."""
    with started_backend(workspace, root) as started:
        yield started.wrapper


def started_backend(workspace: Workspace, root: Path | None = None) -> AbstractContextManager["Started"]:
    from geness.model.confinement.limits import Limits, access_in

    places = _places(workspace, root or workspace.root, _hosts_rules(workspace), Needs())
    return _within(Limits(places.root, access_in(places)), workspace.environment)


@contextmanager
def _confined(
    workspace: Workspace, check: Mechanical, root: Path, rules: "Collection[Rule]", environment: Mapping[str, str]
) -> Iterator[Enclosure]:
    from geness.hosts.confinement.caches import ToolCaches
    from geness.hosts.confinement.listeners import listeners
    from geness.model.confinement.advice import Surroundings, advice_for
    from geness.model.confinement.limits import Limits, access_in
    from geness.model.confinement.rules import NETWORK, Rule
    from geness.store import tool_caches

    folder = tool_caches.caches_folder(workspace.home.resolve(), workspace.project.project_id)
    places = _places(workspace, root, rules, check.needs)._replace(caches=[str(folder)])
    for path in filter(places.can_be_granted, places.granted):
        # Only what is there can be opened.
        with suppress(OSError):
            os.makedirs(path)
    is_online = check.needs.network or Rule(NETWORK) in rules
    limits = Limits(places.root, access_in(places), sorted(set(check.needs.ports)), is_online)
    caches = ToolCaches(
        str(folder), places, str(workspace.root.resolve()), check.command, environment, online=is_online
    )

    def advice(output: str) -> str:
        told = " ".join([check.command, *environment.values()])
        return advice_for(caches.with_users_paths(output), Surroundings(places, limits, listeners().ports, told))

    with tool_caches.using(folder), _within(limits, environment) as started:
        caches.fill(started.wrapper)
        yield Enclosure(started.wrapper, caches.environment, advice)


def _hosts_rules(workspace: Workspace) -> "set[Rule]":
    from geness.hosts.confinement.settings import callers_rules

    task, repository = workspace.find_task(), workspace.repository
    folders = (workspace.root, workspace.folder, repository.common_dir.parent)
    at_start = task.host_rules if task else ()
    return callers_rules(workspace.environment, list(map(os.path.realpath, folders)), temporary_folders(), at_start)


def _places(workspace: Workspace, root: Path, rules: "Collection[Rule]", needs: Needs) -> "Places":
    from geness.hosts.confinement.guarded import guarded_places, resolved
    from geness.hosts.confinement.paths import with_rules

    project, repository = workspace.root.resolve(), workspace.repository
    interpreter = (sys.executable, sysconfig.get_path("stdlib"), sysconfig.get_config_var("LIBDIR") or sys.prefix)
    program = [Path(path) for path in resolved((sys.prefix, Path(geness.__file__).parent, *interpreter))]
    # Geness takes git, bash and the confining program from the trusted folders, and runs them unconfined.
    installed = (*program, *map(Path, resolved(filter(os.path.isdir, trusted_folders()))))
    apart = [path for path in installed if not (path.is_relative_to(project) or project.is_relative_to(path))]
    original = [] if root == workspace.root else [project]
    protected = (workspace.home, repository.git_dir, repository.common_dir, *apart, *original)
    places = guarded_places(root, temporary_folders(), protected, workspace.environment)
    places = places._replace(essential=resolved((*program, *original)))
    return with_rules(places, rules, needs.write, str(project))


def _within(limits: "Limits", environment: Mapping[str, str]) -> AbstractContextManager["Started"]:
    from geness.hosts.confinement.backends import within

    return within(limits, environment, trusted_program, ":".join(trusted_folders()))


def _require_waiver(workspace: Workspace, failure: "NoBackend") -> None:
    """Raises a card and holds the task, unless the user has already let this task's checks run unconfined."""
    if not workspace.task().may_run_unconfined:
        # The card is one way out of the hold, and mending the cause is the other.
        asked = ask_user(workspace, "unconfined", workspace.portable(failure.cause))
        raise Refusal(Result(None, failure.result.reasons, (asked,)))


def _withdraw_card(workspace: Workspace) -> None:
    """Drops any unapproved card that asks to run checks unconfined, since confinement works now."""
    task, runtime = workspace.find_task(), workspace.runtime
    for request in runtime.requests(task.id) if task else ():
        if task and request.kind == "unconfined" and request.answer != "approved":
            with workspace.transaction():
                runtime.drop_request(task.id, request.code)
