"""What a check's command says of the runners that it starts."""

import re

from geness.model.runners.table import of_any_runner
from geness.model.spec.bash import simple_commands

_LAUNCHERS = r"(?:(?:uv|poetry|pdm|hatch|pipenv) run(?: -\S+)* |npx(?: -\S+)* |(?:pnpm|yarn) exec )?"
_RUNS_TO_THE_END = rf"{_LAUNCHERS}(?:\S*/)?(?:{of_any_runner(lambda runner: runner.runs_to_the_end)})(?: .*)?"
_OTHER_RUNNERS = r"\b(?:make|just|mvnw?|gradlew?|dotnet|mix|swift|deno|bun|run|rake|sbt)(?: \S+)* \S*test\b"
_STARTS_TESTS = of_any_runner(lambda runner: runner.started_by, "tox|nox|rspec|phpunit|ctest|bats|nextest")
_PREPARATIONS = ("cd", "source", ".", "export", "set", "unset")


def is_one_program(command: str) -> bool:
    """Whether a command runs only one program, so that a failure of it keeps nothing else from running."""
    return len(_programs(command)) == 1


def is_one_runner(command: str) -> bool:
    """Whether it is just one runner, so that a failed test keeps nothing else from running."""
    return is_one_program(command) and bool(re.fullmatch(_RUNS_TO_THE_END, _programs(command)[0]))


def may_start_tests(command: str) -> bool:
    pattern = rf"(?:^|[ /])(?:{_STARTS_TESTS})(?: |$)|{_OTHER_RUNNERS}"
    return any(re.search(pattern, program) for program in _programs(command) if not _only_names_files(program))


def _only_names_files(program: str) -> bool:
    return program.partition(" ")[0] in ("grep", "rg", "git", "cat", "ls", "test", "echo")


def _programs(command: str) -> list[str]:
    return [words for words in simple_commands(command) if words.partition(" ")[0] not in _PREPARATIONS]


def picks_by_name(command: str) -> bool:
    """Whether a command or a runner's settings may choose some of a file's tests by their names."""
    options = r"\s(?:-[ktgf]|-run|--grep|--fgrep|--match|--test-?[nN]ame-?[pP]attern)\b"
    return bool(re.search(rf"::|{options}|cargo .*test.* \w|unittest .*\w\.\w", command))
