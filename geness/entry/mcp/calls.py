"""Running a call in a process of its own, as a shell would, with its progress passed on."""

import json
import sys
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.text import TextReceiveStream

from geness.model.codes import Code
from geness.model.result import Next, refusal

# The number only has to grow: how much is left is never known.
Progress = Callable[[float, float | None, str], Awaitable[None]]

# -P keeps the project's own files from standing in for Geness's modules.
_CHILD = (sys.executable, "-P", "-X", "utf8", "-c", "from geness.entry.mcp.child import main; main()")
_HEARTBEAT_SECONDS = 2
_UNWINDING_SECONDS = 15


async def run_job(job: Mapping[str, Any], environment: Mapping[str, str], progress: Progress) -> dict[str, Any]:
    try:
        # In a session of its own, it outlives a signal to the server's group for long enough to end its check.
        process = await anyio.open_process(_CHILD, env=environment, start_new_session=True)
    except OSError as error:
        raise refusal(Code.IO_FAILED, sys.executable, f"Geness could not start ({error}). Restart the host.") from None
    assert process.stdin
    assert process.stdout
    relay = _Relay(progress)
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(relay.pass_on, process)
            tasks.start_soon(relay.beat)
            with suppress(anyio.BrokenResourceError, OSError):
                await process.stdin.send(json.dumps(job).encode() + b"\n")
            output = b"".join([chunk async for chunk in process.stdout])
            with anyio.move_on_after(1):
                await relay.drained.wait()
            tasks.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await _end(process)
    try:
        result: dict[str, Any] = json.loads(output)
    except ValueError:
        message = f"The command ended with status {process.returncode} and no result. {relay.line}".strip()
        raise refusal(Code.INTERRUPTED, job["arguments"][0], message, Next("agent", "geness status")) from None
    return result


async def _end(process: Process) -> None:
    assert process.stdin
    with suppress(anyio.BrokenResourceError, OSError):
        await process.stdin.aclose()
    with anyio.move_on_after(_UNWINDING_SECONDS):
        await process.wait()
    if process.returncode is None:
        with suppress(ProcessLookupError):
            process.kill()
    await process.aclose()


class _Relay:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._numbers = count(1)
        self._since = time.monotonic()
        self.line = ""
        self.drained = anyio.Event()

    async def pass_on(self, process: Process) -> None:
        assert process.stderr
        rest = ""
        async for text in TextReceiveStream(process.stderr, errors="replace"):
            *lines, rest = (rest + text).split("\n")
            for line in filter(None, lines):
                self.line, self._since = line, time.monotonic()
                await self._progress(next(self._numbers), None, line)
        self.drained.set()

    async def beat(self) -> None:
        """Sends progress every few seconds, since a client may give up on a call that stays silent."""
        while True:
            await anyio.sleep(_HEARTBEAT_SECONDS)
            seconds = time.monotonic() - self._since
            await self._progress(next(self._numbers), None, f"{self.line or 'Working'} ({seconds:.0f} s)")
