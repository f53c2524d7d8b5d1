"""Commands that cost no start of Python. A warm process runs each with its own streams, folder and environment."""

import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

LOCALE = {"LANG": "C.UTF-8"}
# The loader, the C library or Python reads these only as a process starts.
_READ_AT_START = ("DYLD_", "LANG", "LC_", "LD_", "PYTHON", "TZ")


def can_fork(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)} == LOCALE


class ForkServer:
    """Runs one command at a time. Processes that must overlap come from `Repo.launch`."""

    def __init__(self, prefix=(sys.executable,), environment=None):
        self._channel, theirs = socket.socketpair()
        self._messages = Connection(os.dup(self._channel.fileno()))
        with theirs:
            self._process = subprocess.Popen(
                [*prefix, Path(__file__).with_name("fork_server.py"), str(theirs.fileno())],
                env=LOCALE | (environment or {}),
                cwd="/",
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
            )
        self._threads, self._turn = ThreadPoolExecutor(2), threading.Lock()

    def rehearse(self, words, folder, environment):
        """Runs a command in the server itself, which leaves less for each fork to do."""
        self._messages.send((words, folder, environment))
        return subprocess.CompletedProcess(words, *self._messages.recv(), b"")

    def end_rehearsal(self):
        self._messages.send(None)

    def run(self, words, folder, environment, stdin=None, fault=None, trace=None):
        """As `subprocess.run` does. `fault` is for faults.c, which lists the points that it reaches in `trace`."""
        asked = {"words": list(map(os.fspath, words)), "folder": os.fspath(folder), "environment": environment}
        assert self._turn.acquire(blocking=False), "the last command never ended, or another thread is running one"
        (source, feed), (stdout, their_stdout), (stderr, their_stderr) = self._input(stdin), os.pipe(), os.pipe()
        theirs = [source, their_stdout, their_stderr]
        socket.send_fds(self._channel, [b"."], theirs + ([trace.fileno()] if trace else []))
        self._messages.send(asked | {"fault": fault})
        for stream in theirs:
            os.close(stream)
        if stdin is not None:
            self._threads.submit(_write, feed, stdin)
        errors = self._threads.submit(_read, stderr)
        output = _read(stdout)
        ran = subprocess.CompletedProcess(words, self._messages.recv(), output, errors.result())
        self._turn.release()
        return ran

    @staticmethod
    def _input(stdin):
        return (os.open(os.devnull, os.O_RDONLY), None) if stdin is None else os.pipe()

    def close(self):
        self._messages.close()
        self._channel.close()
        self._process.wait()
        self._threads.shutdown()


def _read(descriptor):
    with open(descriptor, "rb") as stream:
        return stream.read()


def _write(descriptor, content):
    with open(descriptor, "wb") as stream:
        stream.write(content)
