"""Running the real `go` or `cargo` from its launcher, and passing its output on."""

from __future__ import annotations

import os
import select
import signal
import subprocess
from collections.abc import Callable, Sequence
from typing import NoReturn


def relay(words: Sequence[str], on_line: Callable[[str, int], str]) -> int:
    """Returns the exit status. `on_line` gets each line and its stream's number, and returns what to print there."""
    for number in (signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    # Two streams that lead to one place share a pipe, which keeps their lines in order.
    errors = subprocess.STDOUT if os.path.sameopenfile(1, 2) else subprocess.PIPE
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors, close_fds=False)
    streams = {pipe.fileno(): number for pipe, number in ((process.stderr, 2), (process.stdout, 1)) if pipe}
    unfinished = dict.fromkeys(streams, b"")
    while streams:
        has_ended = process.poll() is not None
        ready = select.select(list(streams), [], [], 0 if has_ended else 0.1)[0]
        # A server that a test left running may hold the pipe open.
        for pipe in list(streams) if has_ended and not ready else ready:
            chunk = os.read(pipe, 65536) if ready else b""
            *lines, rest = (unfinished[pipe] + chunk).split(b"\n")
            lines, unfinished[pipe] = [line + b"\n" for line in lines] + ([rest] if rest and not chunk else []), rest
            show(
                "".join(on_line(line.decode(errors="surrogateescape"), streams[pipe]) for line in lines), streams[pipe]
            )
            if not chunk:
                del streams[pipe]
    status = process.wait()
    return status if status >= 0 else 128 - status


def hand_over(words: Sequence[str]) -> NoReturn:
    """Becomes the real program, for work that runs no tests."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(words[0], list(words))


def show(text: str, stream: int = 1) -> None:
    with open(stream, "wb", closefd=False) as out:
        out.write(text.encode(errors="surrogateescape"))


def answer_of(words: Sequence[str]) -> str:
    return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True).stdout.decode(errors="replace")


def source_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
