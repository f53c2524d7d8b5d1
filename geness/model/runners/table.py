"""The one table of test runners: how each is started, which files steer it, and how its output reads."""

from collections.abc import Callable
from typing import NamedTuple


class Runner(NamedTuple):
    """A test runner. Each text but its name is a regular expression, and an empty one does not apply.

    In those that are about output, `^` and `$` stand for the ends of a line.
    """

    name: str
    # Words of a script that start it.
    started_by: str = ""
    # How a command begins that is this runner alone, going on past a failed test.
    runs_to_the_end: str = ""
    # The names of its settings files, and whole paths of other files that steer it.
    settings_names: str = ""
    settings_paths: str = ""
    # Its key in package.json.
    package_key: str = ""
    # Whole paths of test files that it takes whatever their names, and of files that it loads unasked.
    collected_by_place: str = ""
    loaded_unasked: str = ""
    # Summaries: that no test ran, that some did, and one that counts tests which were all skipped.
    ran_none: str = ""
    ran_some: str = ""
    skipped_all: str = ""
    # How it, or what launches it, says that it is not installed. The last group is the cause.
    is_missing: str = ""
    # Lines that tell of a failure, and lines that are the same whatever failed.
    failing_line: str = ""
    passing_line: str = ""
    # What passing tests logged.
    passing_logs: str = ""
    # For each of its formats: how it names a failed test, and where it gives the messages.
    failures: tuple[tuple[str, str], ...] = ()


_SCRIPT_SETTINGS = r"\.(?:[\w-]+\.)?(?:config|conf|setup|workspace)\.\w+"
_ONLY_SKIPPED = r"^ *Tests:? +\d+ (?:skipped|todo)(?:, \d+ total| \(\d+\))$"

RUNNERS = (
    Runner(
        "pytest",
        started_by="pytest",
        runs_to_the_end=r"(?:python[\d.]* -m )?pytest",
        settings_names=r"\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini|(?:site|user)customize\.py",
        # In the root, this takes the runner's place under `python -m`.
        settings_paths=r"pytest(?:\.py|/.*)",
        ran_none=r"^=* ?no tests ran in |^=* ?(?:\d+ (?:skipped|deselected|warnings?),? )+in [\d.]+s",
        is_missing=r"^\S*python[\d.]*: (No module named \S+)$",
        failing_line=r"^E {2,}",
        passing_line=r"\bPASSED\b|\[ *\d+%\]$|^[.sxFE]{4,}$|^collected \d+ item",
        failures=((r"^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$", r"^E {2,}+(?!Use -v|\.\.\.Full output)(.*)"),),
    ),
    Runner(
        "unittest",
        started_by="-m unittest",
        runs_to_the_end=r"python[\d.]* -m unittest",
        settings_paths=r"unittest(?:\.py|/.*)",
        ran_none=r"^Ran 0 tests in ",
        ran_some=r"^Ran [1-9]\d* tests? in ",
        skipped_all=r"^Ran (?P<ran>\d+) tests? in .*\n\n(?:OK|NO TESTS RAN) \(skipped=(?P=ran)\)$",
        passing_line=r"^Ran \d+ tests? in ",
    ),
    Runner(
        "node:test",
        started_by="node --test",
        runs_to_the_end="node --test",
        settings_paths=r"node\.config\.json",
        ran_none=r"^[#\u2139] pass 0\n[#\u2139] fail 0$",
        ran_some=r"^[#\u2139] (?:pass|fail) [1-9]",
        passing_line=r"^\s*# Subtest:",
        # As TAP, and as the spec reporter prints it.
        failures=(
            (
                r"^ *not ok \d+ - (?!.* # TODO)(.*)",
                r"^( +)error: (?:[|>]-?((?:\n\1 .*|\n$)*+)|(?!'\d+ subtests? failed)(.*))",
            ),
            (r"^ *\u2716 (.*) \([\d.]+m?s\)$", r"^ +(\w*Error\b.*(?:\n(?! +at | *[\u2714\u2716\u2139]).*){0,40}+)"),
        ),
    ),
    Runner(
        "Jest",
        started_by="jest",
        runs_to_the_end="jest",
        settings_names=rf"jest{_SCRIPT_SETTINGS}|setupTests\.\w+",
        package_key="jest",
        loaded_unasked=r"(?s:__mocks__/.*)",
        ran_none=rf"^No tests found|{_ONLY_SKIPPED}",
    ),
    Runner(
        "Vitest",
        started_by="vitest",
        runs_to_the_end="vitest",
        settings_names=rf"vitest{_SCRIPT_SETTINGS}|vite\.config\.\w+",
        package_key="vitest",
        ran_none=rf"^No test files found|{_ONLY_SKIPPED}",
    ),
    Runner(
        "Mocha",
        started_by="mocha",
        runs_to_the_end="mocha",
        settings_names=r"\.mocharc\.\w+|mocha\.opts",
        package_key="mocha",
        collected_by_place=r"(?:.*/)?tests?/[^/]+\.[cm]?js",
        ran_none=r"^ +0 passing\b",
        ran_some=r"\b[1-9]\d* (?:passing|failing)\b",
    ),
    Runner(
        "go test",
        started_by="go test",
        runs_to_the_end="go test",
        ran_none=r"\[no tests? (?:to run|files)\]$",
        ran_some=r"^ok\s+\S+\s+\S+(?:\s+coverage:.*statements(?: in .*\S(?<!to run\]))?)?$|^(?:--- )?FAIL\b",
        failing_line=r"^\s+\S+_test\.go:\d+:",
        passing_line=r"^\s*(?:--- (?:PASS|SKIP)|=== [A-Z]+ )",
        passing_logs=r"^=== RUN +(?P<test>\S+)\n(?: {4}.*\n)++(?=--- (?:PASS|SKIP): (?P=test) )",
        failures=((r"^ *--- FAIL: (\S+)", r"^( +)(\S+\.go:\d+:.*(?:\n\1 {4}(?!--- ).*)*+)|^(panic: .*)"),),
    ),
    Runner(
        "cargo test",
        started_by="cargo test",
        runs_to_the_end="cargo test .*--no-fail-fast",
        settings_names=r"Cargo\.toml|nextest\.toml",
        settings_paths=r"(?:.*/)?\.cargo/config(?:\.toml)?",
        collected_by_place=r"(?:.*/)?tests?/[^/]+\.rs",
        ran_none=r"^test result: ok\. 0 passed",
        is_missing=r"^error: (no such (?:sub)?command: .*)$",
        failing_line=r"\bpanicked at\b|\.\.\. FAILED",
        passing_line=r"\.\.\. (?:ok|ignored)$|^running \d+ tests?$|^test result: ",
        failures=(
            (
                r"^---- (.+) stdout ----$",
                r"^thread .* panicked at (.*(?:\n(?!note: |stack backtrace:).+)*+)|^(Error: .*)",
            ),
        ),
    ),
    Runner(
        "a package's test script",
        started_by="(?:npm|yarn|pnpm) test",
        settings_names=r"package\.json",
        is_missing=r"^npm (?:error|ERR!) (Missing script: .*|could not determine exec.*)$",
    ),
    # Of these, Geness knows only the settings.
    Runner("AVA", settings_names=f"ava{_SCRIPT_SETTINGS}", package_key="ava"),
    Runner("tap", package_key="tap"),
    Runner("Karma", settings_names=f"karma{_SCRIPT_SETTINGS}"),
    Runner("Playwright", settings_names=f"playwright{_SCRIPT_SETTINGS}"),
    Runner("RSpec", settings_names=r"\.rspec"),
    Runner("PHPUnit", settings_names=r"phpunit\.xml(?:\.dist)?"),
)


def of_any_runner(pattern_of: Callable[[Runner], str], *common: str) -> str:
    """Returns one pattern that matches wherever a runner's own does, or one of the `common` ones."""
    return "|".join(dict.fromkeys(filter(None, (*common, *map(pattern_of, RUNNERS)))))
