"""The probe for pytest: a plugin that no option names, so that pytest runs just as well without it."""

from __future__ import annotations

import os
import sys
from typing import Any

from .report import STOPPED_EARLY, Report, chosen, is_chosen

_NO_TESTS = 5
_ORDINARY_STATUSES = (0, 1, _NO_TESTS)


def attach(module: Any) -> None:
    get_config = module.get_config

    def with_the_plugin(*arguments: Any, **options: Any) -> Any:
        config = get_config(*arguments, **options)
        if not Report.is_open:
            config.pluginmanager.register(_Plugin(), "geness-probe")
            if chosen():
                config.pluginmanager.register(_Chooser(), "geness-chooser")
        return config

    module.get_config = with_the_plugin


class _Chooser:
    def __init__(self) -> None:
        self._choice = chosen()

    def pytest_configure(self, config: Any) -> None:
        # The workers of xdist have no probe, and take longer to start than a few tests to run.
        if hasattr(config.option, "numprocesses"):
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
        # The hook's argument has had two names.
        is_recent = hasattr(sys.modules.get("pytest"), "Stash")
        ignore = (
            (lambda collection_path: self._ignores(collection_path)) if is_recent else lambda path: self._ignores(path)
        )
        config.pluginmanager.register(type("Ignorer", (), {"pytest_ignore_collect": staticmethod(ignore)})())

    def _ignores(self, path: object) -> bool | None:
        real = os.path.realpath(str(path))
        return (os.path.isfile(real) and real not in self._choice and not real.endswith("/__init__.py")) or None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if is_chosen(self._choice, _file_of(item), item.nodeid.partition("::")[2])]

    def pytest_sessionfinish(self, session: Any) -> None:
        # The chosen tests may be those of a later runner in the command.
        if session.exitstatus == _NO_TESTS:
            session.exitstatus = 0


def _file_of(item: Any) -> str:
    return str(getattr(item, "path", None) or item.fspath)


class _Plugin:
    def __init__(self) -> None:
        self._report: Report | None = None
        self._files: dict[str, str] = {}
        self._failures = 0

    def pytest_sessionstart(self, session: Any) -> None:
        self._session, self._report = session, Report("pytest")

    def pytest_itemcollected(self, item: Any) -> None:
        self._files[item.nodeid] = _file_of(item)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._add(report, "broken" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._add(report, "broken" if report.when == "setup" else "failed")
        elif report.skipped:
            # A test that ran and failed as it is marked to has done what it should.
            self._add(report, "passed" if report.when == "call" and hasattr(report, "wasxfail") else "skipped")
        elif report.passed and report.when == "call":
            self._add(report, "passed")

    def pytest_unconfigure(self) -> None:
        if self._report and self._report.close(int(self._session.exitstatus), self._trouble()):
            self._session.exitstatus = 0

    def _add(self, report: Any, outcome: str) -> None:
        self._failures += report.failed
        if self._report:
            file, _, name = report.nodeid.partition("::")
            config = self._session.config
            root = str(getattr(config, "rootpath", None) or config.rootdir)
            self._report.add(self._files.get(report.nodeid) or os.path.join(root, file), name, outcome, report.nodeid)

    def _trouble(self) -> str:
        session = self._session
        if session.shouldfail or session.shouldstop or session.exitstatus not in _ORDINARY_STATUSES:
            return STOPPED_EARLY
        # This is how pytest-cov fails a run.
        return "also failed for another cause, such as coverage" if session.testsfailed > self._failures else ""
