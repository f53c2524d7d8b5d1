"""The probe for `cargo test`. Stable Rust has no machine-readable report, so it reads the line of each test."""

from __future__ import annotations

import json
import os
import re
from functools import cache

from .relay import answer_of, hand_over, relay, source_of
from .report import STOPPED_EARLY, Report, carries_on, chosen

_OUTCOMES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_COLOURS = r"\x1b(?:\[[0-9;]*m|\(B)"
_DOTS_IN_A_ROW = 87
_TARGETS = r"--(?:lib|bins?|tests?|examples?|bench(?:es)?|doc|all-targets)(?:=|$)"
_VALUED = r"-[pjFZ]|--(?:package|exclude|features|test|profile|target\S*|manifest-path|color|test-threads|skip)"


def main(cargo: str, arguments: list[str]) -> int:
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    passed_on = arguments[len(own) + 1 :]
    command = next((word for word in own if not word.startswith(("-", "+"))), "")
    if command not in ("test", "t") or {"-h", "--help"} & set(arguments):
        hand_over([cargo, *arguments])
    if chosen():
        own, passed_on = _kept_to(chosen(), own, passed_on)
    # Dots name no test, so it asks for the lines, and prints the dots itself.
    has_own_format = any(re.match(r"--format|--no-?capture", word) for word in passed_on)
    as_dots = bool({"-q", "--quiet"} & set(arguments)) and not has_own_format
    own = [*own, "--no-fail-fast"] if carries_on() and "--no-fail-fast" not in own else own
    passed_on += ["--format", "pretty"] if as_dots else []
    report, lines = Report("cargo test"), _Lines(as_dots)
    status = relay([cargo, *own, *(["--", *passed_on] if passed_on else [])], lines.read)
    crates = _Crates(cargo, own) if lines.suites else None
    for suite in lines.suites:
        for name, outcome in suite.tests:
            assert crates
            report.add(*crates.locate(suite.target, name), outcome)
    trouble = ""
    if lines.depth:
        trouble = STOPPED_EARLY
    elif lines.failed_targets > sum(suite.has_failed for suite in lines.suites):
        trouble = "also ran a program that failed and named no test"
    elif status and (lines.is_unbuilt or not report.has_failures):
        report.add("", "", "broken")
        trouble = "could not build the tests"
    # A target with a harness of its own runs tests that no line names.
    is_whole = not lines.depth and lines.targets <= len(lines.suites)
    return 0 if report.close(status, trouble, is_whole=is_whole) else status


def _kept_to(choice: dict[str, list[str]], own: list[str], passed_on: list[str]) -> tuple[list[str], list[str]]:
    """Returns cargo's arguments and the harness's, with targets and filters that narrow the run to the chosen tests.

    It adds no target or filter where the command has some already: more of either would run more.
    """
    files = {file: names for file, names in choice.items() if file.endswith(".rs")}
    if files and not any(re.match(_TARGETS, word) for word in own):
        targets = [re.fullmatch(rf"{re.escape(os.getcwd())}/tests/([\w-]+)\.rs", file) for file in files]
        # Another target may take the file in as a module, and a manifest may name its targets itself.
        is_plain = all(targets) and not re.search(r"\[\[test|autotests|\[workspace", source_of("Cargo.toml"))
        own = [*own, *([f"--test={target[1]}" for target in targets if target] if is_plain else ["--tests"])]
    words = [*own, *passed_on, ""]
    plain = [word for at, word in enumerate(words) if word[:1] not in "-+" and not re.fullmatch(_VALUED, words[at - 1])]
    # The first is the subcommand.
    if len(plain) == 1 and all(files.values()) and "--exact" not in passed_on:
        passed_on = [*passed_on, *(name for names in files.values() for name in names)]
    return own, passed_on


class _Suite:
    def __init__(self, target: str, size: int) -> None:
        self.target, self.size = target, size
        self.tests: list[tuple[str, str]] = []
        self.failures: list[str] | None = None
        self.has_failed = False

    def end(self, passed: int, failed: int) -> None:
        """Corrects the suite's tests by the counts in its summary.

        The summary is reliable, while a test's own output can break that test's line.
        """
        self.has_failed = bool(failed)
        failures = (self.failures or [])[-failed:] if failed else []
        self.tests = [test for test in self.tests if test[1] != "failed" and test[0] not in failures]
        self.tests += [(name, "failed") for name in failures + [""] * (failed - len(failures))]
        self.tests += [("", "passed")] * (passed - sum(outcome == "passed" for _, outcome in self.tests))


class _Lines:
    def __init__(self, as_dots: bool) -> None:
        self.suites: list[_Suite] = []
        # Above 1, the lines are those of a runner that a test started.
        self.depth = self.targets = self.failed_targets = self._column = 0
        self.is_unbuilt = False
        self._target, self._as_dots = "", as_dots

    def read(self, line: str, stream: int) -> str:
        text = re.sub(_COLOURS, "", line).rstrip()
        start = re.fullmatch(r"running (\d+) tests?", text)
        end = re.match(r"test result: \w+\. (\d+) passed; (\d+) failed", text)
        if start:
            self.suites += [] if self.depth else [_Suite(self._target, int(start[1]))]
            self.depth, self._column = self.depth + 1, 0
        elif end and self.depth:
            self.depth -= 1
            if not self.depth:
                self.suites[-1].end(int(end[1]), int(end[2]))
        elif self.depth == 1:
            return self._read_in_suite(self.suites[-1], text, line)
        elif not self.depth:
            if re.match(r" +(?:Running|Doc-tests) (?!`)", text):
                self._target, self.targets = text, self.targets + 1
            self.failed_targets += bool(re.match(r"error: (?:doc)?test failed", text))
            self.is_unbuilt |= text.startswith("error: could not compile")
        return line

    def _read_in_suite(self, suite: _Suite, text: str, line: str) -> str:
        test = re.fullmatch(
            r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, .*)?", text
        )
        if text == "failures:":
            suite.failures = []
        elif suite.failures is not None:
            suite.failures += [text.strip()] if text.startswith("    ") else []
        elif test:
            suite.tests.append((test[1], _OUTCOMES[test[2]]))
            return self._dot(suite) if self._as_dots else line
        return line

    def _dot(self, suite: _Suite) -> str:
        (name, outcome), done = suite.tests[-1], len(suite.tests)
        if outcome == "failed":
            progress, self._column = f" {done - 1}/{suite.size}\n" if self._column else "", 0
            return f"{progress}{name} --- FAILED\n"
        self._column = (self._column + 1) % _DOTS_IN_A_ROW
        return ("." if outcome == "passed" else "i") + ("" if self._column else f" {done}/{suite.size}\n")


class _Crates:
    def __init__(self, cargo: str, arguments: list[str]) -> None:
        toolchain = [word for word in arguments[:1] if word.startswith("+")]
        manifest = re.search(r"--manifest-path[=\0]([^\0]+)", "\0".join(arguments))
        where = ["--manifest-path", manifest[1]] if manifest else []
        said = answer_of([cargo, *toolchain, "metadata", "--no-deps", "--offline", "--format-version=1", *where])
        try:
            metadata = json.loads(said)
        except ValueError:
            metadata = {}
        self._root = metadata.get("workspace_root", os.getcwd())
        self._targets = [
            (target["name"].replace("-", "_"), target["src_path"])
            for package in metadata.get("packages", ())
            for target in package["targets"]
        ]

    def locate(self, heading: str, name: str) -> tuple[str, str]:
        """Returns a test's file and name. `heading` is the line that announced its target, unless cargo was quiet."""
        doctest = re.fullmatch(r"(.+?) - (.*?) ?\(line \d+\).*", name)
        if doctest:
            return os.path.normpath(os.path.join(self._root, doctest[1])), doctest[2] or "doctest"
        said = re.search(r"Running (?:unittests )?(.+) \(.*/(\w+)-\w+\)", heading)
        roots = [path for crate, path in self._targets if not said or (crate == said[2] and path.endswith(said[1]))]
        *modules, function = name.split("::")
        files = {_module_file(root, tuple(modules)) for root in roots}
        files = {file for file in files if function in _functions(file)} if len(files) > 1 else files
        return files.pop() if len(files) == 1 and name else "", name


@cache
def _module_file(root: str, modules: tuple[str, ...]) -> str:
    file, folder = root, os.path.dirname(root)
    for module in modules:
        folder = f"{folder}/{module}"
        file = next(filter(os.path.isfile, (f"{folder}.rs", f"{folder}/mod.rs")), file)
    return file


@cache
def _functions(file: str) -> frozenset[str]:
    return frozenset(re.findall(r"\bfn (\w+)", source_of(file)))
