"""The `geness` executable: what must be settled before anything else is imported."""

import gc
import os
import sys
from contextlib import suppress

_NOT_ON_WINDOWS = (
    "Geness does not run on Windows itself. Install WSL (`wsl --install`), and use it and your agent there."
)


def main() -> None:
    if sys.platform == "win32":
        print(_NOT_ON_WINDOWS, file=sys.stderr)
        sys.exit(3)
    # Paths are compared with the contract's text, so they must decode alike in every locale.
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A command is short-lived and builds large, acyclic tables; collecting as it goes only slows it.
    gc.set_threshold(500_000)
    from geness.entry import cli

    cli.prepare_process()
    status = cli.run(sys.argv[1:])
    # Everything is closed by now, and taking the interpreter apart would be a tenth of a short command.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)
