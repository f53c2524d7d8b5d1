"""Running one check, or another program: bounded in time and memory, and leaving no process behind."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from geness.model.codes import Code
from geness.model.contract import Mechanical
from geness.model.result import refusal
from geness.model.verdict import Run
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
    words = [*wrapper, _bash(), "-e", "-o", "pipefail", "-c", "--", check.command]
    ending = run_program(root, words, environment, check.timeout_seconds, capture.add, on_tick)
    return Run(*ending, capture.text(), capture.seen())


def run_program(
    root: Path,
    words: Sequence[str],
    environment: Mapping[str, str],
    timeout_seconds: int,
    on_output: Callable[[bytes], None],
    on_tick: Callable[[float], None],
    stdin: Path = Path(os.devnull),
) -> Ending:
    """`on_tick` is called often, with the seconds so far. If it raises, the program is ended."""
    marker, started = os.urandom(8).hex(), time.monotonic()
    process = _start(root, words, without_repository(environment) | {CHECK_VARIABLE: marker}, stdin)
    assert process.stdout
    pipe = process.stdout.fileno()
    watchdog = None
    with process.stdout:
        try:
            watchdog = _start_watchdog(process.pid)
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
            if watchdog:
                watchdog.kill()
                watchdog.communicate()
        drained_by = time.monotonic() + _TERMINATION_SECONDS
        while _read(pipe, on_output, 0) and time.monotonic() < drained_by:
            pass
    return Ending(process.returncode, timed_out, seconds)


def _start(root: Path, words: Sequence[str], environment: Mapping[str, str], stdin: Path) -> subprocess.Popen[bytes]:
    try:
        with stdin.open("rb") as given:
            return subprocess.Popen(
                words,
                cwd=root,
                env=environment,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
    except OSError as error:
        message = f"{words[0]} could not start ({error.strerror}). Install it, or shorten the command."
        raise refusal(Code.IO_FAILED, Path(words[0]).name, message) from error


def _bash() -> str:
    return trusted_program("bash") or "bash"


def _start_watchdog(group: int) -> subprocess.Popen[bytes]:
    """Ends the check's group if Geness itself is killed, which closes the pipe that it reads."""
    return subprocess.Popen(
        [_bash(), "-c", 'read -r _; kill -KILL -- "-$0"', str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _read(pipe: int, on_output: Callable[[bytes], None], seconds: float) -> int | None:
    """The number of bytes read, which is 0 at the end; None where none were ready."""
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
        give_up_at = time.monotonic() + _TERMINATION_SECONDS
        while (strays := _marked_processes(marker)) and time.monotonic() < give_up_at:
            for stray in strays:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(stray, signal.SIGKILL)


def _marked_processes(marker: str) -> list[int]:
    """Empty where there is no /proc, as on macOS."""
    found = []
    for environment in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"{CHECK_VARIABLE}={marker}".encode() in (environment / "environ").read_bytes():
                found.append(int(environment.name))
    return found
