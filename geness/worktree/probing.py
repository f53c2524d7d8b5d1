"""Learning which tests a check runs, through probes that its environment carries into each runner."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from geness.model.runners.reports import read_session
from geness.model.runners.results import Choice, Results
from geness.worktree.originals import present_bytes

_SOURCES = Path(__file__).with_name("probes")
_LARGEST_REPORT = 256 * 1024 * 1024
# Programs that take no probe from the environment, and the module that stands before each.
_RELAYED = {"go": "for_go", "cargo": "for_cargo"}
# Where one of these files sets a variable anew, launchers put the probes back in it.
_RESETS = {"NODE_OPTIONS": ("node",), "PYTHONPATH": ("python", "python3", "pytest")}
_SCRIPT_FILES = ("package.json", "Makefile")
# It leaves PATH first, so that it finds the real program, and so that a version manager does not find it in turn.
_LAUNCHER = """#!/bin/sh
own={bin}
PATH=:$PATH:
while case $PATH in *:"$own":*) true ;; *) false ;; esac; do PATH=${{PATH%%:"$own":*}}:${{PATH#*:"$own":}}; done
PATH=${{PATH#:}}
PATH=${{PATH%:}}
{action}
exec {program} "$@"
"""


class Probes(NamedTuple):
    """The probes of one run. With no folder there are none, and the check runs as it would without Geness."""

    folder: Path | None = None
    # What to add to the check's environment.
    variables: Mapping[str, str] = {}

    def kept_in(self, command: str) -> str:
        """Returns the command with the probes put before any value that it gives their variables."""
        if self.folder is None or not any(f"{name}=" in command for name in _RESETS):
            return command
        from geness.model.spec.bash import with_prefixes

        return with_prefixes(command, {name: quote(prefix) for name, prefix in _prefixes(self.folder).items()})

    def results(self, root: Path) -> Results:
        if self.folder is None:
            return Results()
        roots = [str(root), os.path.realpath(root)]
        sessions = (read_session(report, roots) for report in _reports(self.folder / "reports"))
        return Results(tuple(sorted(filter(None, sessions), key=lambda session: (session.runner, session.tests[:1]))))


@contextmanager
def probes_for(
    root: Path, environment: Mapping[str, str], *, carry_on: bool = False, choice: Choice | None = None
) -> Iterator[Probes]:
    """Gives the probes for one run of a check, in a temporary folder that is removed afterwards.

    With `carry_on`, a runner exits with 0 where only tests failed, so that the rest of the command runs. With a
    `choice`, each runner leaves out as many of the other tests as it can. It never runs more for it.
    """
    folder, probes = None, Probes()
    try:
        with suppress(OSError):
            folder = Path(tempfile.mkdtemp(prefix="geness-probes-")).resolve()
            # A variable could not carry such a path.
            if not set(str(folder)) & set(':"\\'):
                probes = _installed(folder, root, environment, carry_on=carry_on)
                if choice:
                    chosen = {os.path.realpath(root / path): names for path, names in choice.items()}
                    (folder / "chosen.json").write_text(json.dumps(chosen))
        yield probes
    finally:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)


def _installed(folder: Path, root: Path, environment: Mapping[str, str], *, carry_on: bool) -> Probes:
    package = folder / "python/_geness_probes"
    for inner in (package, folder / "reports", folder / "bin"):
        inner.mkdir(parents=True)
    places = {"node.cjs": folder, "sitecustomize.py": package.parent}
    for source in filter(Path.is_file, _SOURCES.iterdir()):
        shutil.copyfile(source, places.get(source.name, package) / source.name)
    if carry_on:
        (folder / "carry-on").touch()
    path = environment.get("PATH", "")
    launchers = {program: action for program, action in _actions(folder, root) if shutil.which(program, path=path)}
    for program, action in launchers.items():
        launcher = folder / "bin" / program
        launcher.write_text(_LAUNCHER.format(bin=quote(str(launcher.parent)), action=action, program=program))
        launcher.chmod(0o700)
    variables = {
        name: prefix + environment[name] if environment.get(name) else prefix[:-1]
        for name, prefix in _prefixes(folder).items()
    }
    return Probes(folder, variables | ({"PATH": f"{folder}/bin:{path}"} if launchers else {}))


def _prefixes(folder: Path) -> dict[str, str]:
    """Returns the text to put at the start of each variable so that it loads the probes.

    Each ends with what separates it from the user's own value.
    """
    return {"PYTHONPATH": f"{folder}/python:", "NODE_OPTIONS": f'--require "{folder}/node.cjs" '}


def _actions(folder: Path, root: Path) -> Iterator[tuple[str, str]]:
    python = quote(sys.executable)
    for program, module in _RELAYED.items():
        code = (
            f"import sys; sys.path.append({str(folder / 'python')!r}); from _geness_probes.{module} import main; "
            "sys.exit(main(sys.argv[1], sys.argv[2:]))"
        )
        relay = f'[ -x {python} ] && exec {python} -I -S -c {quote(code)} {program} "$@"'
        yield program, f'case " $* " in *" test "* | *" t "*) {relay} ;; esac'
    scripts = b"".join(present_bytes(root, name) or b"" for name in _SCRIPT_FILES)
    for name, prefix in _prefixes(folder).items():
        restored = f'{quote(prefix[:-1])}"${{{name}:+{prefix[-1]}${name}}}"'
        action = f"case ${name} in *{quote(str(folder))}*) ;; *) export {name}={restored} ;; esac"
        yield from ((program, action) for program in _RESETS[name] if name.encode() in scripts)


def _reports(folder: Path) -> Iterator[str]:
    """Yields the text of each report in the folder. The check could write here, so only plain files are read."""
    with suppress(OSError):
        for entry in os.scandir(folder):
            if entry.is_file(follow_symlinks=False) and entry.stat().st_size <= _LARGEST_REPORT:
                yield Path(entry.path).read_text(encoding="utf-8", errors="replace")
