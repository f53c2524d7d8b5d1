"""The probe for `go test`. It asks for `-json`, and prints what go would have printed without."""

from __future__ import annotations

import glob
import json
import os
import re
from itertools import takewhile
from typing import Any

from .relay import answer_of, hand_over, relay, show, source_of
from .report import STOPPED_EARLY, Report, chosen

_OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# With these, go does something other than run tests.
_OTHER_WORK = {"bench", "c", "fuzz", "h", "help", "n"}
_SWITCHES = "a asan benchmem cover failfast fullpath json msan race short trimpath v work x".split()
_FRAME = r"=== (?:RUN|PAUSE|CONT|NAME) |\s*--- (?:PASS|SKIP|FAIL): "


def main(go: str, arguments: list[str]) -> int:
    at = 2 if arguments[:1] == ["-C"] else 0
    flags, packages = _parsed(arguments[at + 1 :])
    flags |= _parsed(os.environ.get("GOFLAGS", "").split())[0]
    if arguments[at : at + 1] != ["test"] or flags & _OTHER_WORK:
        hand_over([go, *arguments])
    if chosen():
        arguments = [*arguments[: at + 1], *_kept_to(chosen(), [go, *arguments[:at]], arguments[at + 1 :])]
    report, events = Report("go test"), _Events(flags, streams=not packages)
    status = relay([go, *arguments[: at + 1], "-json", *arguments[at + 1 :]], events.read)
    show(events.ready(is_over=True))
    if status and packages and not events.has_last_word and "json" not in flags and events.packages:
        show("FAIL\n")
    folders = _folders([go, *arguments[:at]], list(events.packages), packages)
    trouble = STOPPED_EARLY if status and "failfast" in flags else ""
    for name, package in events.packages.items():
        trouble = package.report_to(report, folders.get(name, name)) or trouble
    if status and not report.has_failures:
        report.add("", "", "broken")
        trouble = "could not build the tests"
    return 0 if report.close(status, trouble) else status


def _parsed(arguments: list[str]) -> tuple[set[str], list[str]]:
    """Returns the names of the flags that are on, and the packages."""
    flags, packages, words = set(), [], iter(arguments)
    for word in words:
        name, has_value, value = word.lstrip("-").replace("test.", "", 1).partition("=")
        if not word.startswith("-"):
            packages.append(word)
        elif name == "args":
            break
        elif value != "false":
            flags.add(name)
            if not has_value and name not in _SWITCHES:
                next(words, "")
    return flags, packages


def _kept_to(choice: dict[str, list[str]], go: list[str], arguments: list[str]) -> list[str]:
    """Returns the arguments with only the packages that have chosen tests. A `-run` of the user's own stays."""
    flags, packages = _parsed(arguments)
    files = {file: names for file, names in choice.items() if file.endswith("_test.go")}
    names = [name for file, own in files.items() for name in own or re.findall(r"(?m)^func (\w+)\(", source_of(file))]
    is_plain = all(arguments.count(package) == 1 and not package.endswith(".go") for package in packages)
    if packages and is_plain:
        folders = {os.path.dirname(file) for file in files}
        kept = [name for name, folder in _folders(go, packages, []).items() if os.path.realpath(folder) in folders]
        if kept:
            first = arguments.index(packages[0])
            arguments = [*arguments[:first], *kept, *(word for word in arguments[first:] if word not in packages)]
    has_own = "run" in flags | _parsed(os.environ.get("GOFLAGS", "").split())[0]
    return arguments if has_own else [f"-run=^({'|'.join(names)})$", *arguments]


def _folders(go: list[str], names: list[str], packages: list[str]) -> dict[str, str]:
    listed = answer_of([*go, "list", "-e", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}", *names]) if names else ""
    folders = {name: folder for name, _, folder in (row.partition("\t") for row in listed.split("\n")) if folder}
    if packages and packages[0].endswith(".go"):
        folders["command-line-arguments"] = os.path.dirname(os.path.abspath(packages[0]))
    return folders


class _Package:
    def __init__(self) -> None:
        self.outcome = ""
        # Each test's name and outcome. One that never ended has failed.
        self.tests: dict[str, str] = {}
        self.failed: set[str] = set()
        # Each line, with the test that printed it.
        self.lines: list[tuple[str, str]] = []

    def report_to(self, report: Report, folder: str) -> str:
        """Adds the package's tests to the report. Returns STOPPED_EARLY if its run was cut short, and else ""."""
        files = {
            name: path
            for path in (glob.glob(f"{glob.escape(folder)}/*_test.go") if self.tests else ())
            for name in re.findall(r"(?m)^func (\w+)\(", source_of(path))
        }
        parents = {name[: cut.start()] for name in self.tests for cut in re.finditer("/", name)}
        failing = {name[: cut.start()] for name in self.failed for cut in re.finditer("/", name)}
        for name, outcome in self.tests.items():
            outcome = "failed" if name in self.failed else outcome
            # A test stands for its subtests only where it failed by itself.
            if name not in parents or (outcome == "failed" and name not in failing):
                report.add(files.get(name.partition("/")[0], folder), name, outcome)
        if self.outcome in ("passed", "skipped"):
            return ""
        if "failed" not in self.tests.values() and not self.failed:
            report.add(folder, "", "broken")
            return ""
        # A test binary prints this last, unless a test panicked or exited.
        return "" if any(line == "FAIL\n" for _, line in self.lines) else STOPPED_EARLY

    def quiet_lines(self) -> list[str]:
        """Returns what go prints without `-v`, where it names only the failed tests, each before what it logged."""
        logs: dict[str, list[str]] = {name: [] for name in self.tests if name in self.failed}
        order: list[str | list[str]] = []
        for test, line in self.lines:
            indent = "    " * sum(test.startswith(f"{other}/") for other in logs)
            if test in logs and line.lstrip().startswith("--- FAIL: "):
                logs[test].insert(0, indent + line.lstrip())
                if not indent:
                    order += (logs[name] for name in logs if f"{name}/".startswith(f"{test}/"))
            elif test in logs and line.startswith("    "):
                logs[test].append(indent + line)
            elif not re.match(_FRAME, line) and not (
                line.startswith("    ") and self.tests.get(test, "failed") != "failed"
            ):
                order.append(line)
        return ["".join(part) for part in order]


class _Events:
    def __init__(self, flags: set[str], *, streams: bool) -> None:
        self.packages: dict[str, _Package] = {}
        self.has_last_word = False
        self._printed = 0
        self._flags, self._streams = flags, streams

    def read(self, line: str, stream: int) -> str:
        try:
            event = json.loads(line)
            shown = self._note(event["Action"], event)
        except (ValueError, TypeError, KeyError):
            # Before Go 1.24, a failed build is no event.
            unbuilt = re.match(r"FAIL\s+(\S+) \[\w+ failed\]", line)
            if unbuilt:
                self.packages.setdefault(unbuilt[1], _Package()).outcome = "failed"
            self.has_last_word = line == "FAIL\n"
            return line
        return line if "json" in self._flags else shown

    def ready(self, *, is_over: bool = False) -> str:
        """Returns what is due to be printed. Go keeps packages in the order in which they began."""
        due = list(takewhile(lambda package: is_over or package.outcome, list(self.packages.values())[self._printed :]))
        self._printed += len(due)
        return "".join(map(self._shown, due))

    def _shown(self, package: _Package) -> str:
        if self._flags & {"json", "v", "list"}:
            return "" if "json" in self._flags else "".join(line for _, line in package.lines)
        lines = package.quiet_lines()
        return "".join(lines if self._streams or package.outcome not in ("passed", "skipped") else lines[-1:])

    def _note(self, action: str, event: Any) -> str:
        if action.startswith("build-"):
            return str(event.get("Output", ""))
        package = self.packages.setdefault(event.get("Package", "command-line-arguments"), _Package())
        test = event.get("Test", "")
        if action == "output":
            # A long line comes in pieces.
            is_continued = package.lines and not package.lines[-1][1].endswith("\n") and package.lines[-1][0] == test
            package.lines.append((test, (package.lines.pop()[1] if is_continued else "") + event["Output"]))
        elif test and action in ("run", *_OUTCOMES):
            package.tests[test] = _OUTCOMES.get(action, "failed")
            package.failed.update([test] if action == "fail" else [])
        elif action in _OUTCOMES:
            package.outcome = _OUTCOMES[action]
            return self.ready()
        return ""
