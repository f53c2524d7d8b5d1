"""The probe for unittest's text runner, which Django's and many scripts use too."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from .report import STOPPED_EARLY, Report, chosen, is_chosen


def attach(module: Any) -> None:
    run = module.TextTestRunner.run

    def run_and_report(runner: Any, suite: Any) -> Any:
        if Report.is_open:
            return run(runner, suite)
        report, make_result = Report("unittest"), runner._makeResult
        runner._makeResult = lambda: _noting_outcomes(make_result(), report)
        if chosen():
            _keep_to(chosen(), suite)
        try:
            result = run(runner, suite)
        finally:
            del runner._makeResult
        failures = [*(test for test, _ in (*result.failures, *result.errors)), *result.unexpectedSuccesses]
        for test in failures:
            _add(report, test, "failed")
        if report.close(1 if failures else 0, STOPPED_EARLY if result.shouldStop else ""):
            result.failures, result.errors, result.unexpectedSuccesses = [], [], []
        return result

    module.TextTestRunner.run = run_and_report


def _keep_to(choice: dict[str, list[str]], test: Any) -> bool:
    """Takes the other tests out of a suite, and returns whether it is to stay."""
    if isinstance(getattr(test, "_tests", None), list):
        test._tests[:] = [inner for inner in test._tests if _keep_to(choice, inner)]
        return True
    if type(test).__name__ == "_FailedTest":
        return os.path.realpath(_file_of_unloaded(test._testMethodName)) in choice
    return not hasattr(test, "id") or is_chosen(choice, *_split(str(test.id())))


def _noting_outcomes(result: Any, report: Report) -> Any:
    def note(method: str, outcome: str) -> None:
        original = getattr(result, method)

        def noted(test: Any, *arguments: Any, **options: Any) -> Any:
            _add(report, test, outcome)
            return original(test, *arguments, **options)

        setattr(result, method, noted)

    note("addSuccess", "passed")
    note("addExpectedFailure", "passed")
    note("addSkip", "skipped")
    return result


def _add(report: Report, test: Any, outcome: str) -> None:
    # A subtest counts as its test.
    test = test.test_case if type(test).__name__ == "_SubTest" else test
    kind, dotted = type(test).__name__, str(test.id())
    if kind in ("_FailedTest", "ModuleSkipped"):
        file, name = _file_of_unloaded(test._testMethodName), ""
    else:
        fixture = re.fullmatch(r"(\w+) \((.*)\)", dotted) if kind == "_ErrorHolder" else None
        file, name = _split(f"{fixture[2]}.{fixture[1]}" if fixture else dotted)
    never_ran = outcome == "failed" and kind in ("_FailedTest", "_ErrorHolder")
    report.add(file, name, "broken" if never_ran else outcome, dotted)


def _split(dotted: str) -> tuple[str, str]:
    parts = dotted.split(".")
    for end in range(len(parts), 0, -1):
        file = getattr(sys.modules.get(".".join(parts[:end])), "__file__", None)
        if file:
            return os.path.abspath(file), "::".join(parts[end:])
    return "", "::".join(parts)


def _file_of_unloaded(module: str) -> str:
    path = module.replace(".", "/")
    files = (os.path.join(folder, path + ending) for folder in sys.path for ending in (".py", "/__init__.py"))
    return next((os.path.abspath(file) for file in files if os.path.isfile(file)), module)
