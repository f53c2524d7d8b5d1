"""The one table of lint and type tools: how each is started, silenced and configured."""

import re
from collections.abc import Callable
from typing import NamedTuple

from geness.model.runners.table import of_any_runner
from geness.model.spec.contract import Contract


class Linter(NamedTuple):
    # Patterns: its name in a command, a suppression, and one of all rules in a whole file.
    command: str
    suppression: str
    blanket: str
    # Its own settings files, and the name of its part of a file that it shares.
    files: str
    section: str = "(?!)"


LINTERS = (
    Linter(
        r"ruff|flake8|pyflakes",
        r"(?i:\bnoqa\b)|ruff: *disable",
        r"(?:ruff|flake8): *noqa(?!:)",
        r"\.?ruff\.toml|\.flake8|\.ignore",
        "ruff|flake8",
    ),
    Linter(
        "pylint",
        r"pylint: *(?:disable|skip-file)",
        r"pylint: *(?:skip-file|disable *= *all)",
        r"\.?pylintrc(?:\.toml)?",
        "pylint",
    ),
    Linter(
        r"d?mypy|(?:based)?pyright|ty|pyrefly",
        r"\b(?:type|pyright|ty|pyrefly): *ignore|\bmypy: *(?:ignore|disable|allow)"
        r"|pyright: *(?:basic|\w+ *= *false)|no_type_check$",
        r"\bmypy: *ignore-errors",
        r"\.?mypy\.ini|pyrightconfig\.json|ty\.toml",
        r"mypy|(?:based)?pyright|ty\b|pyrefly",
    ),
    Linter(
        r"eslint|oxlint|xo|standard|next lint",
        r"[eo][sx]lint-disable|eslint +[\w/@-]+: *\W?(?:off|0)",
        r"/\* *[eo][sx]lint-disable *\*/",
        r"\.eslint(?:rc(?:\.\w+)?|ignore)|eslint\.config\.\w+|\.oxlintrc\.json",
        r"eslintConfig|eslintIgnore",
    ),
    Linter("biome", "biome-ignore", "biome-ignore-all", r"biome\.jsonc?"),
    Linter(
        r"(?:vue-)?tsc|tsgo|svelte-check", r"@ts-(?:ignore|expect-error|nocheck)", "@ts-nocheck", r"[tj]sconfig.*\.json"
    ),
    Linter(
        r"golangci-lint|staticcheck|revive|gosec|go vet",
        r"// *(?:nolint|lint:(?:file-)?ignore|revive:disable|#nosec)|//go:build ignore",
        "(?!)",
        r"\.golangci\.\w+|staticcheck\.conf|revive\.toml",
    ),
    Linter(
        r"clippy|cargo (?:check|build)",
        r"#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(",
        r"#!\[allow\((?:warnings|clippy::all)\b",
        r"\.?clippy\.toml",
        r"(?:workspace\.)?lints",
    ),
    Linter("shellcheck", r"shellcheck +disable", "(?!)", r"\.shellcheckrc"),
    Linter("rubocop", r"rubocop: *(?:disable|todo)", r"rubocop: *disable +all", r"\.rubocop(?:_todo)?\.yml"),
    Linter(r"--cov-fail-under|coverage report", r"pragma: *no *cover", "(?!)", r"\.coveragerc", "coverage"),
)
_SAYS_LINT = r"lint|type-?check|\btypes\b|pre-commit"


def linters_of(
    contract: Contract, script_of: Callable[[str], str], *, has_new_tests: bool = True
) -> dict[Linter, bool]:
    """Returns each tool that a required check runs, and whether that check has to turn green.

    `script_of` gives the text of the scripts that a command runs. A lint command that names no tool stands for all.
    """
    found: dict[Linter, bool] = {}
    for check in filter(None, (criterion.mechanical for criterion in contract.required_criteria)):
        said = f"{check.command}\n{script_of(check.command)}"
        named = [linter for linter in LINTERS if re.search(rf"(?<![\w.-])(?:{linter.command})(?![\w.-])", said)]
        is_a_test_run = re.search(r"test|spec", re.sub(_SAYS_LINT, "", check.command).partition(" -")[0])
        if not named and re.search(_SAYS_LINT, check.command) and not is_a_test_run:
            named = list(LINTERS[:-1])
        # A suite that lints too turns green by the work's new tests, and its lint is expected to stay as it was.
        for linter in named:
            found[linter] = found.get(linter, False) or not (check.regression or (has_new_tests and _runs_tests(said)))
    return found


def _runs_tests(command: str) -> bool:
    return bool(re.search(rf"\b(?:{of_any_runner(lambda runner: runner.started_by)})\b", command))
