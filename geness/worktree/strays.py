"""Ending the processes that a check left, by a variable that they inherit. It also runs as a script, on its own."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

_PATIENCE_SECONDS = 2.0


def end_strays(assignment: str) -> None:
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while (strays := _processes_with(assignment)) and time.monotonic() < give_up_at:
        for stray in strays:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(stray, signal.SIGKILL)


def _processes_with(assignment: str) -> list[int]:
    """Returns the ids of the processes whose environment has this assignment.

    The list is empty where there is no /proc, as on macOS.
    """
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if assignment.encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return found


if __name__ == "__main__":
    end_strays(sys.argv[1])
