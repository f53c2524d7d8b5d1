"""Running one headless session of a host, within its bounds, and noting what it took."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from geness.engine.task.changes import record
from geness.engine.workspace.context import Workspace
from geness.hosts import profiles
from geness.hosts.headless import HEADLESS, fresh_environment, launch
from geness.hosts.streams import Stream
from geness.model.codes import Code
from geness.model.result import Refusal, refusal
from geness.model.task import Task, Usage
from geness.model.wording import counted, phrase, shortened
from geness.store import home
from geness.worktree.runner import run_program
from geness.worktree.targets import trusted_folders, trusted_program


class Session(NamedTuple):
    host: str
    role: str
    stream: Stream
    seconds: float
    # Why it did not run to its end: as one word, and as a sentence.
    cause: str = ""
    detail: str = ""


class _OutOfTurnsError(Exception):
    pass


def hosts_for(workspace: Workspace, task: Task, profile: str, role: str) -> Sequence[str]:
    """Returns the hosts that can take the role, in the order in which to try them.

    A host that the agent profile names is returned even if it is not installed.
    """
    if named := profiles.named_host(profile, role):
        return [named]
    workers = [session.host for session in task.usage if session.role == "worker"]
    preferred = profiles.hosts_by_preference(role, workspace.environment, next(reversed(workers), None))
    return [host for host in preferred if host in HEADLESS and trusted_program(host)]


def run_session(
    workspace: Workspace,
    host: str,
    role: str,
    prompt: str,
    schema: Mapping[str, object],
    on_tick: Callable[[float], None],
    variables: Mapping[str, str] | None = None,
) -> Session:
    # The host runs outside the sandbox, so neither it nor what it looks up may be the agent's to replace.
    program, config = trusted_program(host), workspace.config
    if program is None:
        raise unavailable(
            host,
            phrase("`{host}` is not on PATH, outside the project and the temporary folders. Install it.", host=host),
        )
    path = dict.fromkeys([*trusted_folders(), *os.get_exec_path()])
    environment = fresh_environment(workspace.environment) | {"PATH": os.pathsep.join(path), **(variables or {})}
    seconds = config.worker_timeout_seconds if role == "worker" else config.verifier_timeout_seconds
    turns = config.worker_max_turns if role == "worker" else config.verifier_max_turns
    stream = Stream(
        host, lambda doing: workspace.progress(f"  {role}: {shortened(workspace.portable(doing), 160)}", False)
    )
    session, started = Session(host, role, stream, 0), time.monotonic()

    def tick(elapsed: float) -> None:
        on_tick(elapsed)
        # Codex has no bound of its own.
        if stream.actions > turns:
            raise _OutOfTurnsError

    with home.writing_in(task_folder := workspace.runtime.task_folder(workspace.task().id)):
        folder = Path(tempfile.mkdtemp(prefix="session-", dir=task_folder))
    try:
        hook = Path(sys.executable).with_name("geness-hook")
        hook = hook if hook.is_file() else Path(sys.argv[0]).absolute().with_name(hook.name)
        arguments, files = launch(host, role, schema, turns, folder, hook, workspace.environment)
        for name, content in (files | {"prompt": prompt}).items():
            home.write(folder / name, content.encode("utf-8", "replace"), durable=False)
        with workspace.tree_cache.changing():
            words = [program, *arguments]
            ending = run_program(workspace.root, words, environment, seconds, stream.add, tick, folder / "prompt")
    except _OutOfTurnsError:
        stream.is_out_of_turns, ending = True, None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    stream.add(b"\n")
    session = session._replace(seconds=round(time.monotonic() - started, 3))
    limit = "worker" if role == "worker" else "verifier"
    if ending is None or stream.is_out_of_turns:
        return session._replace(
            cause="turns",
            detail=phrase("It was stopped after {turns} turns (`{limit}_max_turns`).", turns=turns, limit=limit),
        )
    if ending.timed_out:
        detail = phrase(
            "It was stopped after {own_count} (`{limit}_timeout_seconds`).",
            own_count=counted(seconds, "second"),
            limit=limit,
        )
        return session._replace(cause="timeout", detail=detail)
    if stream.error or not stream.has_ended:
        ended = (
            phrase("signal {number}", number=-ending.exit_status)
            if ending.exit_status < 0
            else phrase("status {number}", number=ending.exit_status)
        )
        said = stream.error or phrase(
            "It ended with {own_ending} before it answered. {noise}", own_ending=ended, noise=stream.noise
        )
        return session._replace(cause="outage", detail=shortened(workspace.portable(said), 500))
    return session


def record_usage(workspace: Workspace, session: Session, summary: str) -> None:
    stream, task = session.stream, workspace.task()
    usage = Usage(
        session.role, session.host, session.seconds, stream.input_tokens, stream.output_tokens, stream.cost_usd
    )
    record(workspace, evolve(task, usage=(*task.usage, usage)), session.role, summary)


def unavailable(host: str, cause: str) -> Refusal:
    return refusal(Code.HOST_UNAVAILABLE, host, cause)


def outage(session: Session) -> Refusal:
    cause = phrase(
        "`{host}` could not serve as the {own_role}: {own_detail}",
        host=session.host,
        own_role=session.role,
        own_detail=session.detail,
    )
    return unavailable(session.host, phrase("{own_cause} This cost no attempt.", own_cause=cause))
