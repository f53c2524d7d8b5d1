"""Tests that a backend really confines on this machine, each time before it is trusted."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from geness.hosts.confinement.inside import script
from geness.model.confinement.limits import Access, Limits
from geness.model.wording import phrase, shortened

_PATIENCE_SECONDS = 60


class CannotConfine(Exception):
    """The error of a backend that cannot confine a check. Its text is the cause."""


def self_test(wrap: Callable[[Limits], AbstractContextManager[list[str]]], environment: Mapping[str, str]) -> None:
    """Runs a probe in the backend, and raises CannotConfine unless the limits held.

    Everything that the probe tries is the test's own, and would succeed without confinement.
    """
    with tempfile.TemporaryDirectory(prefix="geness-self-test-") as made, socket.socket() as listener:
        folder = Path(made).resolve()
        root, guarded, denied = folder / "project", folder / "project/guarded", folder / "denied"
        guarded.mkdir(parents=True)
        denied.write_text("denied")
        port = _listen(listener)
        access = {"/": Access.READ, str(denied): Access.NONE, str(root): Access.WRITE, str(guarded): Access.READ}
        with wrap(Limits(str(root), access)) as wrapper:
            writes = (str(place / "made") for place in (root, guarded, folder))
            said = _run([*wrapper, *script("probe"), *writes, str(denied), str(port)], str(root), environment).split()
        faults = {
            phrase("A check could not write its own folder."): not (root / "made").exists() or "ended" not in said,
            phrase("A check wrote outside its folder."): (folder / "made").exists(),
            phrase("A check wrote a protected folder."): (guarded / "made").exists(),
            phrase("A check read a denied file."): "read" in said,
            phrase("A check reached a server outside."): "connected" in said,
        }
    if found := [fault for fault, is_found in faults.items() if is_found]:
        raise CannotConfine(" ".join([phrase("it failed its self-test."), *found]))


def require_start(wrapper: Sequence[str], root: str, environment: Mapping[str, str]) -> None:
    """Raises CannotConfine unless the wrapper can run a command that does nothing.

    This is tried first because a wrapper that cannot start exits with 1, just as a failed check does.
    """
    _run([*wrapper, "/bin/sh", "-c", ":"], root, environment)


def _listen(listener: socket.socket) -> int:
    try:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
    except OSError as error:
        raise CannotConfine(
            phrase("its self-test cannot listen on loopback ({strerror})", strerror=error.strerror)
        ) from error
    return int(listener.getsockname()[1])


def _run(words: Sequence[str], root: str, environment: Mapping[str, str]) -> str:
    try:
        ran = subprocess.run(
            words, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise CannotConfine(
            phrase("it did not start within {patience_seconds} seconds", patience_seconds=_PATIENCE_SECONDS)
        ) from error
    except OSError as error:
        raise CannotConfine(error.strerror or phrase("it did not start")) from error
    if ran.returncode:
        said = ran.stderr.decode(errors="replace").strip().split("\n")[-1].removeprefix("bwrap: ")
        raise CannotConfine(shortened(said, 300) or f"exit {ran.returncode}")
    return os.fsdecode(ran.stdout)
