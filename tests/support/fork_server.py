"""`fork_server.py SOCKET` imports all of Geness once, then runs the commands that forks.py sends.

One forked process runs them in turn, and is replaced if it dies. A command that is to meet a fault gets its own fork.
"""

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


@functools.cache
def caches():
    found = (item for item in gc.get_objects() if type(item) is functools._lru_cache_wrapper)
    return [cache for cache in found if cache.__module__.startswith("geness.")]


def forget_the_last_command():
    """What Geness remembers for the life of a process, such as where git is, must not reach the next command."""
    for cache in caches():
        cache.cache_clear()
    tempfile.tempdir = None


def replace_environment(environment):
    os.environ.clear()
    os.environ.update(environment)


def serve(messages, channel):
    """Tells the end of a process that a command did not survive as that command's exit status."""
    while True:
        if (resident := os.fork()) == 0:
            run_commands(messages, channel)
            os._exit(0)
        if not (status := ending_of(resident)):
            return
        messages.send(status)


def ending_of(process):
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])


def run_commands(messages, channel):
    gc.set_threshold(50_000)
    while streams := socket.recv_fds(channel, 1, 4)[1]:
        asked = messages.recv()
        fault = asked.pop("fault")
        if not fault:
            status = run_here(streams, **asked)
        elif (child := os.fork()) == 0:
            messages.close()
            channel.close()
            become_command(streams, fault, **asked)
        else:
            for stream in streams:
                os.close(stream)
            status = ending_of(child)
        messages.send(status)


def run_here(streams, **asked):
    own = [os.dup(number) for number in range(3)]
    try:
        take_on(streams, **asked)
        cli.prepare_process()
        return cli.run(sys.argv[1:])
    except BaseException:
        traceback.print_exc()
        return 99
    finally:
        signal.alarm(0)
        sys.stdout.flush()
        use_streams(own)
        for stream in streams[3:]:
            os.close(stream)
        os.chdir("/")
        forget_the_last_command()


def use_streams(streams):
    for number, stream in enumerate(streams[:3]):
        os.dup2(stream, number)
        os.close(stream)


def take_on(streams, *, words, folder, environment):
    use_streams(streams)
    # The server's own stream objects remember what kind of file they were opened on.
    sys.stdin, sys.stdout = (os.fdopen(n, "rw"[n], errors="surrogateescape", closefd=False) for n in (0, 1))
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    replace_environment(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(_PATIENCE_SECONDS)
    sys.argv = words


def become_command(streams, fault, **asked):
    try:
        take_on(streams, **asked)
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
    forget_the_last_command()
    # A collection in a fork would copy every page that it looked at.
    gc.freeze()
    serve(messages, socket.socket(fileno=os.dup(messages.fileno())))
