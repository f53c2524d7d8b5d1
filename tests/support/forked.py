"""Geness with faults.c preloaded. Each command is forked from one process that has imported it all already.

Run as a script, this is that process: a line of JSON asks for a command, and another answers.
"""

import ctypes
import importlib
import json
import os
import pkgutil
import signal
import sys
import tempfile
import traceback
from contextlib import ExitStack


def serve():
    import geness

    for module in pkgutil.walk_packages(geness.__path__, "geness."):
        if not any(word in module.name for word in ("mcp", "__main__", "scratch_site", "comparison.")):
            importlib.import_module(module.name)
    importlib.import_module("filelock")
    for line in sys.stdin:
        # Not in the test's own folders, where the faults are.
        with ExitStack() as opened:
            streams = [opened.enter_context(tempfile.TemporaryFile(dir="/tmp")).fileno() for _ in range(3)]
            if (child := os.fork()) == 0:
                _run(*streams, **json.loads(line))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            print(json.dumps([status, *(os.pread(stream, 2**24, 0).decode() for stream in streams)]), flush=True)


def _run(stdout, stderr, trace, *, arguments, folder, environment, fault):
    from geness.entry.main import main

    try:
        for stream, number in ((os.open(os.devnull, os.O_RDONLY), 0), (stdout, 1), (stderr, 2)):
            os.dup2(stream, number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = environment["TMPDIR"]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.argv = ["geness", *arguments]
        if fault:
            below, kind, point = fault
            ctypes.CDLL(None).arm(below.encode(), kind.encode(), point, trace)
        main()
    except SystemExit as ended:
        sys.stdout.flush()
        os._exit(ended.code)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(99)


if __name__ == "__main__":
    serve()
