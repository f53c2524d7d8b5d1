"""Running one check, or another program: bounded in time and memory, and leaving no process behind."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from geness.model.checks.verdict import Run
from geness.model.codes import Code
from geness.model.result import refusal
from geness.model.spec.contract import Mechanical
from geness.worktree import strays
from geness.worktree.capture import Capture
from geness.worktree.git import without_repository
from geness.worktree.targets import trusted_program

# Every process of a check inherits this, which finds those that left its process group.
CHECK_VARIABLE = "GENESS_CHECK"
_POLL_SECONDS = 0.05
_TERMINATION_SECONDS = 2.0
_CHUNK = 256 * 1024


class Ending(NamedTuple):
    exit_status: int
    timed_out: bool
    seconds: float


def run_command(
    root: Path,
    check: Mechanical,
    environment: Mapping[str, str],
    on_tick: Callable[[float], None],
    wrapper: Sequence[str],
) -> Run:
    capture = Capture((*check.expect.output_contains, *check.expect.output_lacks), environment)
    words = shell_words(check.command, wrapper)
    ending = run_program(root, words, environment, check.timeout_seconds, capture.add, on_tick)
    return Run(*ending, capture.text(), capture.seen())


def shell_words(command: str, wrapper: Sequence[str]) -> list[str]:
    return [*wrapper, _bash(), "-e", "-o", "pipefail", "-c", "--", _as_bash_needs_it(command)]


def run_program(
    root: Path,
    words: Sequence[str],
    environment: Mapping[str, str],
    timeout_seconds: int,
    on_output: Callable[[bytes], None],
    on_tick: Callable[[float], None],
    stdin: Path = Path(os.devnull),
    stderr: int = subprocess.STDOUT,
) -> Ending:
    """Runs a program until it ends or times out, ends what it left running, and returns how it ended.

    `on_tick` is called often, with the seconds so far. If it raises, the program is ended.
    """
    marker, started = os.urandom(8).hex(), time.monotonic()
    with _watchdog(marker) as watch, ExitStack() as opened:
        process = _start(root, words, without_repository(environment) | {CHECK_VARIABLE: marker}, stdin, stderr)
        assert process.stdout
        pipe = opened.enter_context(process.stdout).fileno()
        try:
            watch(process.pid)
            is_open = True
            while process.poll() is None and (elapsed := time.monotonic() - started) < timeout_seconds:
                on_tick(elapsed)
                if is_open:
                    is_open = _read(pipe, on_output, _POLL_SECONDS) != 0
                else:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
            timed_out, seconds = process.returncode is None, time.monotonic() - started
        finally:
            _end(process, marker)
        drained_by = time.monotonic() + _TERMINATION_SECONDS
        while _read(pipe, on_output, 0) and time.monotonic() < drained_by:
            pass
    return Ending(process.returncode, timed_out, seconds)


def _start(
    root: Path, words: Sequence[str], environment: Mapping[str, str], stdin: Path, stderr: int
) -> subprocess.Popen[bytes]:
    with _naming_a_failed_start(words[0]), stdin.open("rb") as given:
        return subprocess.Popen(
            words,
            cwd=root,
            env=environment,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )


@contextmanager
def _naming_a_failed_start(program: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{program} could not start ({error.strerror}). Install it, or shorten the command."
        raise refusal(Code.IO_FAILED, Path(program).name, message) from error


def _bash() -> str:
    return trusted_program("bash") or "bash"


def _as_bash_needs_it(command: str) -> str:
    """Returns the command as it is, unless bash is as old as the 3.2 that macOS ships."""
    if not (re.search(r"\[\[|\(", command) and _is_old(_bash())):
        return command
    from geness.model.spec.bash import for_old_bash

    return for_old_bash(command)


@cache
def _is_old(bash: str) -> bool:
    with _naming_a_failed_start(bash):
        said = subprocess.run([bash, "--version"], stdin=subprocess.DEVNULL, capture_output=True, env={}).stdout
    return bool(re.search(rb"version (?:[23]\.|4\.0\.)", said))


@contextmanager
def _watchdog(marker: str) -> Iterator[Callable[[int], object]]:
    """Starts a process that ends the program if Geness cannot, as when Geness is killed.

    Gives a function that tells the watchdog the program's process group. The watchdog is there before the program is,
    and acts when the pipe that it reads is closed.
    """
    script = 'read -r group && { read -r _; kill -KILL -- "-$group"; }; exec "$@"'
    ending = [sys.executable, "-I", "-S", strays.__file__, f"{CHECK_VARIABLE}={marker}"]
    words, quiet = [_bash(), "-c", script, "watchdog", *ending], subprocess.DEVNULL
    with _naming_a_failed_start(words[0]):
        process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    with process:
        assert process.stdin
        pipe = process.stdin.fileno()
        yield lambda group: os.write(pipe, b"%d\n" % group)
        process.kill()


def _read(pipe: int, on_output: Callable[[bytes], None], seconds: float) -> int | None:
    """Passes one chunk from the pipe to `on_output`, and returns its size: 0 at the end, None if none was ready."""
    if not select.select([pipe], [], [], seconds)[0]:
        return None
    chunk = os.read(pipe, _CHUNK)
    on_output(chunk)
    return len(chunk)


def _end(process: subprocess.Popen[bytes], marker: str) -> None:
    try:
        if process.poll() is None:
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(_TERMINATION_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        strays.end_strays(f"{CHECK_VARIABLE}={marker}")
