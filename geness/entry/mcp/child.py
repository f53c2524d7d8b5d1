"""The process of one call: a job as a line of JSON on stdin, progress on stderr, and the result on stdout.

Its stdin then stays open as a lifeline. However the call or the server ends, that closes, and the command unwinds
as it does for Ctrl-C.
"""

import gc
import io
import json
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from geness.engine.command.respond import Report, respond
from geness.engine.workspace.context import Workspace
from geness.entry import cli
from geness.entry.envelope import envelope
from geness.entry.progress import StderrProgress


def main() -> None:
    gc.set_threshold(500_000)
    cli.prepare_process()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not (line := sys.stdin.buffer.readline()).endswith(b"\n"):
        return
    job = json.loads(line)
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdin = io.TextIOWrapper(io.BytesIO(job.get("stdin", "").encode()))
    try:
        threading.Thread(target=_interrupt_at_the_end_of, args=(lifeline,), daemon=True).start()
        report = _answer(job) if "answers" in job else _command(job)
    except (Exception, KeyboardInterrupt) as error:
        report = cli.failure(job["arguments"], error)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(BrokenPipeError):
        print(json.dumps(envelope(report)), flush=True)
    # Everything is closed by now, and nobody may be left to read what a shutdown would flush.
    os._exit(0)


def _command(job: Any) -> Report:
    report: Report = cli.geness.main(job["arguments"], "geness", standalone_mode=False, obj=StderrProgress())[0]
    return report


def _answer(job: Any) -> Report:
    from geness.entry.mcp.answers import FormAnswer, record_forms

    os.chdir(job["folder"] or ".")
    action = partial(record_forms, answers=[FormAnswer(*answer) for answer in job["answers"]])
    return respond(job["arguments"][0], Workspace(Path.cwd(), os.environ), action, changes=True)


def _interrupt_at_the_end_of(lifeline: int) -> None:
    os.read(lifeline, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
