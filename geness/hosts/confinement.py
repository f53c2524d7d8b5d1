"""Confining a check that a command outside the sandbox starts, so that the opening frees none of the agent's code.

It may write the project and the temporary folders, reads no credentials, and reaches no network.
"""

import json
import os
import stat
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from geness.hosts import places
from geness.hosts.common import user_home
from geness.hosts.registry import KNOWN
from geness.model.codes import Code
from geness.model.result import Next, refusal

# What a later, unconfined program would obey.
_PROJECT_FOLDERS = (".git", ".geness", *(folder for host in KNOWN for folder in host.project_folders))
_PROJECT_FILES = tuple(file for host in KNOWN for file in host.project_files)


class Bounds(NamedTuple):
    root: Path
    temporary: Sequence[str]
    # Read-only even where they lie in the project or a temporary folder.
    protected: Sequence[Path]
    trusted_path: str


@contextmanager
def confined(bounds: Bounds, environment: Mapping[str, str], find: Callable[[str], str | None]) -> Iterator[list[str]]:
    """The words to put before a command. bubblewrap comes first, since a check's own loopback works in it."""
    absent = [path for name in (*_PROJECT_FOLDERS, *_PROJECT_FILES) if not os.path.lexists(path := bounds.root / name)]
    # The wrapper may itself look a program up, as npm's `codex` does `node`.
    outside, inside = (["/usr/bin/env", f"PATH={path}"] for path in (bounds.trusted_path, environment.get("PATH", "")))
    causes = []
    try:
        for name, arguments in (("bwrap", _bubblewrap), ("codex", _codex_sandbox)):
            program = find(name)
            wrapper = [*outside, program, *arguments(bounds, environment), "--", *inside] if program else []
            # A wrapper that cannot start exits with 1, just as a failed check does.
            cause = _failure_to_start(wrapper, bounds.root, environment) if wrapper else "it is not installed"
            if cause is None:
                yield wrapper
                return
            causes.append(f"{name}: {cause}")
    finally:
        for path in absent:
            _remove_stand_in(path)
    message = (
        f"Checks must run confined here, and cannot ({'; '.join(causes)}). Install bubblewrap (on macOS, Codex), "
        "run `geness verify` in a terminal of your own, or approve `unconfined = true` for the check."
    )
    raise refusal(Code.CONFINEMENT_UNAVAILABLE, "confinement", message, Next("user", "geness doctor", message))


def _bubblewrap(bounds: Bounds, environment: Mapping[str, str]) -> Iterator[str]:
    root = bounds.root
    yield from ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    # Later mounts cover earlier ones.
    mounts = [
        *(("--bind-try", folder) for folder in bounds.temporary),
        ("--ro-bind-try", user_home(environment)),
        *(("--bind-try", folder) for folder in bounds.temporary if Path(folder).is_relative_to(user_home(environment))),
        ("--bind", str(root)),
        *(("--ro-bind-try", path) for path in _read_only(bounds, environment)),
    ]
    for option, path in mounts:
        yield from (option, path, path)
    for name in _PROJECT_FOLDERS:
        if not (root / name).exists():
            yield from ("--tmpfs", str(root / name), "--remount-ro", str(root / name))
    absent = (str(root / name) for name in _PROJECT_FILES if not (root / name).exists())
    for path in (*absent, *filter(os.path.exists, places.credentials(environment)), *_listening_sockets()):
        yield from ("--tmpfs", path) if os.path.isdir(path) else ("--ro-bind", "/dev/null", path)
    yield from ("--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL")
    yield from ("--die-with-parent", "--new-session", "--chdir", str(root))


def _codex_sandbox(bounds: Bounds, environment: Mapping[str, str]) -> Iterator[str]:
    access = {
        ":root": "read",
        **dict.fromkeys((*filter(os.path.isdir, bounds.temporary), str(bounds.root)), "write"),
        **dict.fromkeys(
            (
                path
                for path in _read_only(bounds, environment)
                if os.path.exists(path) or path.startswith(f"{bounds.root}/")
            ),
            "read",
        ),
        **dict.fromkeys(filter(os.path.exists, places.credentials(environment)), "deny"),
    }
    table = ", ".join(f'{json.dumps(path, ensure_ascii=False)} = "{right}"' for path, right in access.items())
    yield from ("sandbox", "-c", f"permissions.geness.filesystem={{{table}}}", "-P", "geness", "-C", str(bounds.root))


def _read_only(bounds: Bounds, environment: Mapping[str, str]) -> list[str]:
    in_project = (bounds.root / name for name in (*_PROJECT_FOLDERS, *_PROJECT_FILES))
    hosts = (host.home(environment) for host in KNOWN)
    return list(dict.fromkeys(os.path.realpath(str(path)) for path in (*bounds.protected, *in_project, *hosts)))


def _listening_sockets() -> set[str]:
    """Such as Docker's or tmux's: a read-only mount does not stop a connection, and each is a way out."""
    sockets = set()
    with suppress(OSError):
        for row in Path("/proc/net/unix").read_text(errors="replace").splitlines():
            path = row.split(None, 7)[-1]
            with suppress(OSError):
                if path.startswith("/") and not path.startswith("/dev/") and stat.S_ISSOCK(os.stat(path).st_mode):
                    sockets.add(os.path.realpath(path))
    return sockets


def _failure_to_start(wrapper: Sequence[str], root: Path, environment: Mapping[str, str]) -> str | None:
    try:
        command = [*wrapper, "/bin/sh", "-c", ":"]
        ran = subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return type(error).__name__
    said = ran.stderr.decode(errors="replace").strip().split("\n")[-1]
    return (said or f"exit {ran.returncode}") if ran.returncode else None


def _remove_stand_in(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        elif path.stat().st_size == 0:
            path.unlink()
