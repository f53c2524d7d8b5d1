"""`fork_server.py SOCKET` imports all of Geness once, then forks a process for each command that forks.py sends."""

import ctypes
import functools
import gc
import importlib
import io
import os
import pkgutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import chdir, redirect_stderr, redirect_stdout
from multiprocessing.connection import Connection

import geness
from geness.entry import cli
from geness.entry.main import main

# The first two run when they are imported, and the last would make each fork dearer.
_LEFT_OUT = {"__main__", "sitecustomize", "mcp"}
_PATIENCE_SECONDS = 300


def import_everything(package):
    for found in pkgutil.iter_modules(package.__path__):
        if found.name not in _LEFT_OUT:
            module = importlib.import_module(f"{package.__name__}.{found.name}")
            if found.ispkg:
                import_everything(module)


def rehearse(words, folder, environment):
    """Runs a command in the server itself, so that the forks find its libraries imported and its patterns compiled."""
    replace_environment(environment)
    with chdir(folder), redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()):
        return cli.run(words[1:]), stdout.getvalue().encode()


def forget_the_rehearsal():
    """What Geness remembers for the life of a process, such as where git is, must not reach the forks."""
    for found in gc.get_objects():
        if type(found) is functools._lru_cache_wrapper and found.__module__.startswith("geness."):
            found.cache_clear()
    tempfile.tempdir = None


def replace_environment(environment):
    os.environ.clear()
    os.environ.update(environment)


def serve(messages, channel):
    while streams := socket.recv_fds(channel, 1, 4)[1]:
        asked = messages.recv()
        if (child := os.fork()) == 0:
            messages.close()
            channel.close()
            become_command(streams, **asked)
        for stream in streams:
            os.close(stream)
        messages.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def become_command(streams, *, words, folder, environment, fault):
    try:
        for number, stream in enumerate(streams[:3]):
            os.dup2(stream, number)
            os.close(stream)
        # The server's own stream objects remember what kind of file they were opened on.
        sys.stdin, sys.stdout = (os.fdopen(n, "rw"[n], errors="surrogateescape", closefd=False) for n in (0, 1))
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        os.chdir(folder)
        replace_environment(environment)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.alarm(_PATIENCE_SECONDS)
        sys.argv = words
        if fault:
            below, kind, point = fault
            ctypes.CDLL(None).arm(below.encode(), kind.encode(), point, streams[3])
        main()
    except SystemExit as ended:
        sys.stdout.flush()
        os._exit(ended.code)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(99)


if __name__ == "__main__":
    messages = Connection(int(sys.argv[1]))
    import_everything(geness)
    while asked := messages.recv():
        messages.send(rehearse(*asked))
    forget_the_rehearsal()
    # A collection in a fork would copy every page that it looked at.
    gc.freeze()
    serve(messages, socket.socket(fileno=os.dup(messages.fileno())))
