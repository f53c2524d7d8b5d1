"""One runner's report, in the form that `model/runners/reports.py` reads."""

from __future__ import annotations

import json
import os
from contextlib import suppress

FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
STOPPED_EARLY = "stopped before it had run every test"
_PRELOAD = f'--require "{FOLDER}/node.cjs"'
_SEVERITY = ("skipped", "passed", "broken", "failed")


def carries_on() -> bool:
    """Whether failed tests are to leave the runner's exit status at 0, so that the rest of the command runs."""
    return os.path.exists(f"{FOLDER}/carry-on")


def chosen() -> dict[str, list[str]]:
    """Returns the tests that the run is to keep to, or nothing for a whole run.

    Each key is a file's real path. Its value has the names of its chosen tests, or is empty for all of them.
    """
    try:
        with open(f"{FOLDER}/chosen.json", encoding="ascii") as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return {}


def is_chosen(choice: dict[str, list[str]], file: str, name: str) -> bool:
    names = choice.get(os.path.realpath(file))
    return names is not None and (not names or not set(names).isdisjoint(name.partition("[")[0].split("::")))


class Report:
    """The results of one runner, which it writes to a file for Geness.

    While one is open, the probes are out of the environment: a runner that a test starts is not the project's.
    """

    is_open = False

    def __init__(self, runner: str) -> None:
        self._path = f"{FOLDER}/reports/{os.urandom(8).hex()}"
        self._tests: dict[object, list[str]] = {}
        self._hidden = _hide_probes()
        Report.is_open = True
        self._write({"runner": runner})

    @property
    def has_failures(self) -> bool:
        return any(test[2] in ("broken", "failed") for test in self._tests.values())

    def add(self, file: str, name: str, outcome: str, key: object = None) -> None:
        """Records a test's outcome. Of several outcomes under one `key`, as with a test's phases, the worst counts."""
        key = object() if key is None else key
        if key not in self._tests or _SEVERITY.index(outcome) > _SEVERITY.index(self._tests[key][2]):
            self._tests[key] = [file, name, outcome]

    def close(self, status: int, trouble: str = "", *, is_whole: bool = True) -> bool:
        """Writes the results, and returns whether the runner is to exit with 0 although tests failed.

        `trouble` is what else went wrong, in words that follow "it".
        """
        self._write({"tests": list(self._tests.values()), "status": status, "trouble": trouble, "whole": is_whole})
        os.environ.update(self._hidden)
        Report.is_open = False
        return self.has_failures and not trouble and carries_on()

    def _write(self, record: dict[str, object]) -> None:
        with suppress(OSError), open(self._path, "a", encoding="ascii") as file:
            file.write(json.dumps(record) + "\n")


def _hide_probes() -> dict[str, str]:
    before = {name: os.environ.get(name, "") for name in ("PATH", "PYTHONPATH", "NODE_OPTIONS")}
    hidden = {name: value for name, value in before.items() if FOLDER in value}
    for name, value in hidden.items():
        if name == "NODE_OPTIONS":
            os.environ[name] = value.replace(_PRELOAD, "").strip()
        else:
            os.environ[name] = ":".join(entry for entry in value.split(":") if not entry.startswith(FOLDER))
        if not os.environ[name]:
            del os.environ[name]
    return hidden
